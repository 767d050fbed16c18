"""`grounded-agent check`: check recorded replies against their tool results.

`logs` reads the cases, `jobs` checks them, and `report` tells the outcome.
"""

import argparse
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing
from pathlib import Path

from grounded_agent.check import Checks
from grounded_agent.cli.decoding import text_lines
from grounded_agent.cli.jobs import Checked, check_all
from grounded_agent.cli.logs import Case, LogReader, Problem
from grounded_agent.cli.report.baseline import Baseline
from grounded_agent.cli.report.page import Page
from grounded_agent.cli.report.printers import JsonPrinter, ProgressBar, TextPrinter
from grounded_agent.cli.report.summary import Summary
from grounded_agent.cli.terminal import Terminal
from grounded_agent.errors import ConfigurationError

ALL_PASS, VALUE_FAILED, UNREADABLE = 0, 1, 2
MAX_PROMPT_BYTES = 1_000_000


def check(arguments: argparse.Namespace, terminal: Terminal) -> int:
    """Check every reply in the command's logs, and return the exit code."""
    if not arguments.files and arguments.db is None:
        raise ConfigurationError("Name a FILE to check, - for standard input, or --db URL.")
    if arguments.update_baseline and arguments.baseline is None:
        raise ConfigurationError("--update-baseline needs --baseline FILE.")
    checks = Checks() if arguments.checks is None else _load_checks(arguments.checks)
    baseline = None
    if arguments.baseline is not None:
        baseline = Baseline(Path(arguments.baseline), will_be_saved=arguments.update_baseline)
    logs = LogReader(arguments.files, arguments.db)
    prompt = "" if arguments.prompt is None else _read_prompt(arguments.prompt, terminal)
    bar = ProgressBar()
    printer = JsonPrinter() if arguments.json else TextPrinter(bar)
    with ExitStack() as stack:
        summary = Summary(checks, arguments.max_failure_rate, has_baseline=baseline is not None)
        stack.callback(summary.close)
        stack.callback(bar.clear)
        page = None
        if arguments.html is not None:
            page = stack.enter_context(closing(Page(Path(arguments.html), checks)))
        results = check_all(_with_prompt(logs, prompt), checks, arguments.judge, arguments.jobs)
        for result in stack.enter_context(closing(results)):
            if isinstance(result, Problem):
                bar.clear()
                _tell(result, terminal)
                summary.add_problem(result)
                continue
            result = _against(baseline, result)
            for output in filter(None, (summary, printer, page)):
                output.add(result)
            bar.show(summary.replies, logs.fraction)
        bar.clear()
        is_updated = arguments.update_baseline and not summary.errors
        if baseline and is_updated:
            baseline.save()
        if page:
            page.save(summary)
        printer.finish(summary)
    if arguments.update_baseline:
        note = "now has these failures" if is_updated else "is unchanged, as some input is unread"
        terminal.note(f"The baseline {arguments.baseline} {note}.")
    return UNREADABLE if summary.errors else ALL_PASS if is_updated or summary.ok else VALUE_FAILED


def _load_checks(file: str) -> Checks:
    sys.path.append(str(Path.cwd()))  # where the module of a `decide` function is likely to be
    return Checks.load(file)


def _read_prompt(file: str, terminal: Terminal) -> str:
    try:
        if Path(file).stat().st_size > MAX_PROMPT_BYTES:
            raise ConfigurationError(f"The prompt {file} has more than {MAX_PROMPT_BYTES:,} bytes.")
        with Path(file).open("rb") as stream:
            lines = list(text_lines(stream))
    except OSError as error:
        raise ConfigurationError(f"{file} cannot be read: {error.strerror}.") from error
    if any(line.fault == "damaged" for line in lines):
        raise ConfigurationError(f"{file} is damaged, or is no text. Save it as UTF-8.")
    if any(line.fault for line in lines):
        terminal.note(f"warning: {file} is not UTF-8, and is read as Windows-1252.")
    return "".join(line.text for line in lines)


def _with_prompt(entries: Iterable[Case | Problem], prompt: str) -> Iterator[Case | Problem]:
    for entry in entries:
        if prompt and isinstance(entry, Case):
            entry.options["prompt"] = f"{prompt}\n\n{entry.options.get('prompt', '')}".strip()
        yield entry


def _against(baseline: Baseline | None, result: Checked) -> Checked:
    return result._replace(known=baseline.known_failures(result)) if baseline else result


def _tell(problem: Problem, terminal: Terminal) -> None:
    if problem.is_warning:
        terminal.note(f"warning: {problem.location} {problem.text}")
    else:
        terminal.error(f"{problem.location} {problem.text}")
