"""The time and memory of `grounded-agent check` as a log grows, and how quickly its page opens.

    python benchmarks/logs.py [--replies 10000 100000] [--jobs 1 2] [--spans]

Each reply is short and has results of its own, and one in ten is wrong. The command also writes its
page. The memory is the peak of its largest process. The page is timed if Chromium is installed.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path


def turn(n):
    rows = [{"name": name, "price": 10 + n + at} for at, name in enumerate(("Halo", "Drift"))]
    return f"The Halo is €{10 + n + (0.5 if n % 10 == 0 else 0):.2f}.", json.dumps(rows)


def as_messages(n):
    reply, result = turn(n)
    call = {"id": "c", "type": "function", "function": {"name": "search", "arguments": "{}"}}
    return [
        {"role": "user", "content": "How much is the Halo?"},
        {"role": "assistant", "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "c", "content": result},
        {"role": "assistant", "content": reply},
    ]


def as_span(n):
    reply, result = turn(n)
    output = {"type": "tool_call_response", "id": "c", "name": "search", "response": result}
    answer = {"role": "assistant", "parts": [{"type": "text", "content": reply}]}
    values = {
        "gen_ai.operation.name": "chat",
        "gen_ai.input.messages": json.dumps([{"role": "tool", "parts": [output]}]),
        "gen_ai.output.messages": json.dumps([answer]),
    }
    attributes = [{"key": key, "value": {"stringValue": value}} for key, value in values.items()]
    span = {"traceId": f"{n:032x}", "spanId": f"{n:016x}", "attributes": attributes}
    return {"resourceSpans": [{"scopeSpans": [{"spans": [span]}]}]}


def run_command(log, page, replies, jobs):
    """Return the seconds on the clock, those of CPU, and the megabytes."""
    command = [sys.executable, "-m", "grounded_agent", "check", log, "--html", page]
    start = time.perf_counter()
    with (log.parent / "out").open("w+") as out:
        _, _, used = os.wait4(subprocess.Popen([*command, "--jobs", str(jobs)], stdout=out).pid, 0)
        seconds = time.perf_counter() - start
        out.seek(0)
        expected = f"{replies - len(range(0, replies, 10)):,} of {replies:,} replies passed."
        assert any(line.startswith(expected) for line in out), "The verdicts are wrong."
    megabytes = used.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return seconds, used.ru_utime + used.ru_stime, megabytes


def open_page(file):
    """Return the milliseconds until the first replies show, and for a search of all replies."""
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.goto(file.as_uri())
        page.wait_for_selector("article")
        opening = page.evaluate("performance.now()")
        search = page.evaluate("""async () => {
            const start = performance.now();
            byId("level").value = "all", byId("search").value = "€99";
            await filter();
            await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
            return performance.now() - start;
        }""")
        return opening, search


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--replies", nargs="+", type=int, default=[10_000, 100_000])
    parser.add_argument("--jobs", nargs="+", type=int, default=sorted({1, os.cpu_count()}))
    parser.add_argument("--spans", action="store_true", help="as OTLP JSON, not as messages")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        runs = [
            (n, Path(folder, f"{n}.jsonl"), Path(folder, f"{n}.html")) for n in arguments.replies
        ]
        for replies, log, page in runs:
            with log.open("w") as file:
                for n in range(replies):
                    print(json.dumps(as_span(n) if arguments.spans else as_messages(n)), file=file)
            for jobs in arguments.jobs:
                seconds, cpu, megabytes = run_command(log, page, replies, jobs)
                figures = f"{seconds:.1f} s, {cpu:.1f} s of CPU, {megabytes:.0f} MB"
                print(f"{replies:,} replies, --jobs {jobs}: {figures}", flush=True)
        # This comes last, because a command's peak starts at the size of the process that runs it.
        for replies, _, page in runs if shutil.which("chromium") else ():
            opening, search = open_page(page)
            size = page.stat().st_size / 2**20
            figures = f"{size:.1f} MB, opens in {opening:.0f} ms, a search takes {search:.0f} ms"
            print(f"The page of {replies:,} replies: {figures}")


if __name__ == "__main__":
    main()
