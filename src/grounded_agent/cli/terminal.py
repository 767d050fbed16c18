"""Terminal output. Replies go to standard output, and everything else to standard error."""

import io
import os
import re
import sys
from collections.abc import Sequence
from typing import TextIO

from grounded_agent.errors import GroundedAgentError
from grounded_agent.types import Claim, Event, Reply, Source, ToolCall
from grounded_agent.types.results import json_text

# Control characters could move the cursor or retitle the window, and these marks reorder text.
UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
BOLD, DIM, UNDERLINED, RED = "1", "2", "4", "31"
MAX_CALL_CHARS, MAX_SOURCES_SHOWN = 200, 4
OUTCOME_NOTES = {"repaired": "↻ repaired:", "fallback": "↯ fell back:", "flagged": "⚑ flagged:"}


def one_line(text: str) -> str:
    """Return the text on one line, without characters that could control the terminal."""
    return UNSAFE.sub("", " ".join(text.split()))


def styled(text: str, style: str, stream: TextIO) -> str:
    plain = os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb" or not stream.isatty()
    return text if plain else f"\x1b[{style}m{text}\x1b[0m"


def format_source(source: Source) -> str:
    origin = source.tool or ("feed" if source.origin == "tool" else source.origin)
    origin += " arguments" if source.origin == "call" else ""
    value = "" if source.value is None else f" = {json_text(source.value)[:MAX_CALL_CHARS]}"
    return f"{origin} {source.pointer}".strip() + value


def _format_arguments(call: ToolCall) -> str:
    return ", ".join(f"{key}={json_text(value)}" for key, value in call.arguments.items())


class Terminal:
    """A printer of turn events, notes and errors."""

    def __init__(self) -> None:
        self.shows_agent_names = False
        self._is_mid_line = False
        self._offset = 0
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="replace")

    def show(self, event: Event) -> None:
        if event.type == "text":
            self._write(event.text, event.claims)
            self._offset += len(event.text)
        elif event.type == "tool_call":
            arguments = _format_arguments(event.call)
            more = "…" if len(arguments) > MAX_CALL_CHARS else ""
            self.note(f"→ {event.call.name}({arguments[:MAX_CALL_CHARS]}{more})")
        elif event.type == "route" and self.shows_agent_names:
            self.note(f"» {event.agent_name}")
        elif event.type == "tool_result" and event.result.error is not None:
            why = {"refused": "was not approved", "unknown": "gave no result"}
            self.note(f"✗ {event.result.name} {why.get(event.result.state, 'failed')}")
        elif event.type == "widget":
            self.note(f"▣ widget {event.ui.resource_uri}")
        elif event.type == "done":
            self._end_turn(event.reply)

    def _end_turn(self, reply: Reply) -> None:
        self.end_line()
        is_undone = any(result.approval and result.error for result in reply.tools)
        if not is_undone and (note := OUTCOME_NOTES.get(reply.outcome)):
            claims = [*(claim for held in reply.rejected for claim in held.claims), *reply.claims]
            self.note(" ".join([note, *dict.fromkeys(c.reason for c in claims if c.reason)]))
        if reply.truncated:
            self.note("The reply was cut at the model's token limit.")

    def ask_approval(self, call: ToolCall) -> None:
        """Print a call that needs approval in full, escaping what a terminal would hide."""
        shown = "".join(c if c.isprintable() else ascii(c)[1:-1] for c in _format_arguments(call))
        self.end_line()
        line = f"? {call.name}({shown}) needs your approval"
        print(styled(line, BOLD, sys.stderr), file=sys.stderr, flush=True)
        for text in filter(None, [call.summary, call.warning]):
            self._print_status(text, BOLD)

    def report(self, paragraphs: Sequence[str]) -> None:
        """Print what came of a turn's writes, in the place of its reply."""
        for paragraph in paragraphs:
            self.end_line()
            self._write(f"{paragraph}\n")

    def begin_turn(self) -> None:
        self._offset = 0

    def why(
        self, claims: Sequence[Claim], doubts: Sequence[Claim], stopped: Sequence[Claim]
    ) -> None:
        """Show each value of a reply with its source, and each finding with its rule."""
        for claim in claims:
            sources = "; ".join(map(format_source, claim.sources[:MAX_SOURCES_SHOWN]))
            sources = f"{claim.working}, from {sources}" if claim.working and sources else sources
            verdict = claim.verdict if claim.ok else f"{claim.verdict}, {claim.rule}"
            self._write(one_line(f"{claim.text} ← {sources or 'nothing'} ({verdict})") + "\n")
        for label, findings in (("doubt", doubts), ("stopped", stopped)):
            for finding in findings:
                self._write(one_line(f"{label} ({finding.rule}): {finding.reason}") + "\n")
        if not (claims or doubts or stopped):
            self.note("The last reply has no checked values.")

    def note(self, text: str) -> None:
        self._print_status(text, DIM)

    def heard(self, words: str) -> None:
        self.end_line()
        self._write(f"you> {one_line(words)}\n")
        self.begin_turn()

    def failure(self, error: Exception) -> None:
        """Print an exception. Only ours are shown in full, as another's text may hold a secret."""
        if isinstance(error, GroundedAgentError):
            self.error(error)
        else:
            self.error(f"The application raised {type(error).__name__}. Add --verbose to see it.")

    def error(self, problem: object) -> None:
        self._print_status(f"error: {problem}", RED)

    def end_line(self) -> None:
        if self._is_mid_line:
            self._write("\n")

    def _write(self, text: str, claims: Sequence[Claim] = ()) -> None:
        """Print reply text, with passing claims underlined and failing ones in red."""
        marked, at = "", 0
        for claim in claims:
            start, end = claim.start - self._offset, claim.end - self._offset
            if start >= at:
                style = UNDERLINED if claim.ok else RED
                value = styled(UNSAFE.sub("", text[start:end]), style, sys.stdout)
                marked, at = marked + UNSAFE.sub("", text[at:start]) + value, end
        if marked := marked + UNSAFE.sub("", text[at:]):
            print(marked, end="", flush=True)
            self._is_mid_line = not marked.endswith("\n")

    def _print_status(self, text: str, style: str) -> None:
        self.end_line()
        print(styled(one_line(text), style, sys.stderr), file=sys.stderr, flush=True)
