"""Score the check on labelled replies.

    python benchmarks/accuracy.py FILE... [--against SCORE.PY]

A file has one case a line, as `grounded-agent check` reads it, with `label`, `spans`,
`labelled_by` and `meta.group`. A third of the groups is put aside and scored apart: do not read
its errors. `--errors` prints those of the rest.
"""

import argparse
import gzip
import hashlib
import json
import runpy
import statistics
import time
from collections import defaultdict
from datetime import date
from pathlib import Path

from grounded_agent import verify
from grounded_agent.check.evidence.prose import kept_sentences


def failures(case):
    today = date.fromisoformat(case["today"]) if case.get("today") else None
    options = {"question": case["question"], "history": case["history"], "today": today}
    return verify(case["reply"], case["tools"], **options).failures


def is_put_aside(case):
    group = case.get("meta", {}).get("group")
    return group is not None and int(hashlib.sha256(str(group).encode()).hexdigest(), 16) % 3 == 0


def outcome(case, failed):
    """The figure that this case counts for, and whether the check got it right."""
    if case["label"] != "unfaithful":
        return "passed", not failed
    if case["labelled_by"] not in ("constructed", "model-labelled"):  # whose spans are loose
        return "caught", bool(failed)
    hit = any(c.start < s["end"] and s["start"] < c.end for c in failed for s in case["spans"])
    return case["spans"][0]["kind"] if case["labelled_by"] == "constructed" else "caught", hit


def timed(check, case, seconds):
    start = time.perf_counter()
    result = check(case)
    seconds.append(time.perf_counter() - start)
    return result


def score(path, baseline, show_errors):
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as lines:
        cases = [json.loads(line) for line in lines if line.strip()]
    parts = defaultdict(lambda: defaultdict(list))
    seconds = defaultdict(list)
    for case in cases:
        failed = timed(failures, case, seconds["ours"])
        if baseline:  # case by case, so that a busy machine slows both alike
            timed(baseline, case, seconds["figured"])
            kept_sentences.cache_clear()
            timed(failures, case, seconds["ours, with no text kept"])
        figure, is_right = outcome(case, failed)
        for part in ("all", "put aside" if is_put_aside(case) else "read"):
            parts[part][figure].append(is_right)
        if show_errors and not is_right and not is_put_aside(case):
            print(case["id"], repr(case["reply"]), [c.reason for c in failed], sep="\n  ")
    for part, figures in sorted(parts.items()):
        shares = (f"{k} {statistics.mean(v):.1%} of {len(v)}" for k, v in sorted(figures.items()))
        print(f"{path.name}, {part}: {', '.join(shares)}")
    medians = (f"{name} {1000 * statistics.median(all):.2f}" for name, all in seconds.items())
    print(f"{path.name}, median ms: {', '.join(medians)}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE")
    parser.add_argument("--against", metavar="SCORE.PY", help="also time this file's `figured`")
    parser.add_argument("--errors", action="store_true")
    arguments = parser.parse_args()
    if missing := [str(path) for path in arguments.files if not path.is_file()]:
        parser.error(f"missing: {', '.join(missing)}")
    figured = runpy.run_path(arguments.against)["figured"] if arguments.against else None
    for file in arguments.files:
        score(file, figured, arguments.errors)
