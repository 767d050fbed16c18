"""Score the check, and each of its rules, on labelled replies.

    python benchmarks/accuracy.py FILE... [--against SCORE.PY] [--errors]

A file has one case a line, as `grounded-agent check` reads it, with `label`, `spans`,
`labelled_by` and `meta.group`. A third of the groups is put aside and scored apart: do not read
its errors. `--errors` prints those of the rest.

    passed    true (or unlabelled) replies with no failure
    doubted   true replies with a doubt
    caught    wrong replies with a failure, on the wrong words where those are marked; also by kind
    noticed   wrong replies with such a failure or doubt
"""

import argparse
import gzip
import hashlib
import json
import multiprocessing
import runpy
import statistics
import time
from collections import Counter, defaultdict
from datetime import date, datetime
from pathlib import Path

from grounded_agent import verify
from grounded_agent.check.evidence.document import cache
from grounded_agent.check.rules import RULES

FIGURES = ("passed", "doubted", "caught", "noticed")
FINDING_COLUMNS = ("stops true", "catches", "catches alone", "doubts true", "doubts wrong")
PASSING_COLUMNS = ("in true", "in wrong")
FEWEST_OF_A_KIND = 15


def read_cases(path):
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines if line.strip()]


def keywords(case):
    """Those of `verify`. No tool says whether it writes, as in most applications."""
    today, offered = case.get("today"), case.get("available_tools")
    return {
        "question": case.get("question", ""),
        "history": case.get("history"),
        "today": (datetime if "T" in today else date).fromisoformat(today) if today else None,
        "prompt": case.get("prompt") or "",
        "available_tools": [tool | {"writes": None} for tool in offered] if offered else None,
    }


def check(case):
    return verify(case["reply"], case["tools"], **keywords(case))


def is_put_aside(case):
    group = case.get("meta", {}).get("group")
    return group is not None and int(hashlib.sha256(str(group).encode()).hexdigest(), 16) % 3 == 0


def is_wrong(case):
    return case["label"] == "unfaithful"


def wrong_spans(case):
    """Those that a script planted or a model marked. Other sources' spans are too loose to use."""
    return case["spans"] if case["labelled_by"] in ("constructed", "model-labelled") else []


def hits(claims, case):
    """The claims that are on the wrong words, or all of them where those are not marked."""
    spans = wrong_spans(case)
    if not spans:
        return claims
    return [c for c in claims if any(c.start < s["end"] and s["start"] < c.end for s in spans)]


def outcomes(case, report):
    """By each figure that this case counts for, whether it adds to it."""
    if not is_wrong(case):
        return {"passed": report.ok, "doubted": bool(report.doubts)}
    caught = bool(hits(report.failures, case))
    kinds = {span["kind"]: caught for span in wrong_spans(case)[:1]}
    return {"caught": caught, "noticed": caught or bool(hits(report.doubts, case))} | kinds


def rules_by_column(case, report):
    passing = [claim for claim in report.claims if claim.ok]
    if is_wrong(case):
        caught = hits(report.failures, case)
        columns = {
            "catches": caught,
            "catches alone": caught if len({claim.rule for claim in caught}) == 1 else [],
            "doubts wrong": hits(report.doubts, case),
            "in wrong": hits(passing, case) if wrong_spans(case) else [],
        }
    else:
        columns = {"stops true": report.failures, "doubts true": report.doubts, "in true": passing}
    return {column: {claim.rule for claim in claims} for column, claims in columns.items()}


def run(cases, against, *, empty_cache=False):
    """Check each case once. Return the reports, and the median milliseconds of each checker."""
    checkers = {"ours": check}
    if against:
        checkers["figured"] = runpy.run_path(against)["figured"]
    for checker in checkers.values():
        checker(cases[0])  # loads what the first call of a process loads
    results, seconds = defaultdict(list), defaultdict(list)
    for case in cases:  # case by case, so that a busy machine slows both alike
        if empty_cache:
            cache.clear()
        for name, checker in checkers.items():
            start = time.perf_counter()
            results[name].append(checker(case))
            seconds[name].append(time.perf_counter() - start)
    return results["ours"], {name: 1000 * statistics.median(s) for name, s in seconds.items()}


def uncached_medians(path, against):
    return run(read_cases(path), against, empty_cache=True)[1]


def print_medians(title, medians):
    times = ", ".join(f"{name} {median:.3f}" for name, median in medians.items())
    ratio = f" ({medians['ours'] / medians['figured']:.2f} times)" if "figured" in medians else ""
    print(f"{title}: {times}{ratio}", flush=True)


def print_figures(name, cases, reports):
    parts = {part: defaultdict(list) for part in ("all", "read", "put aside")}
    for case, report in zip(cases, reports, strict=True):
        for figure, value in outcomes(case, report).items():
            parts["all"][figure].append(value)
            parts["put aside" if is_put_aside(case) else "read"][figure].append(value)
    kinds = [
        kind
        for kind, values in sorted(parts["all"].items())
        if kind not in FIGURES and len(values) >= FEWEST_OF_A_KIND
    ]
    for part, figures in parts.items():
        shares = [
            f"{figure} {100 * statistics.mean(values):.1f}% of {len(values)}"
            for figure in (*FIGURES, *kinds)
            if (values := figures.get(figure))
        ]
        print(f"{name}, {part}: {', '.join(shares) or 'no cases'}")


def print_errors(cases, reports):
    for case, report in zip(cases, reports, strict=True):
        is_right = outcomes(case, report)["caught" if is_wrong(case) else "passed"]
        if not is_right and not is_put_aside(case):
            reasons = [f"{claim.rule}: {claim.reason}" for claim in report.failures]
            print(case["id"], repr(case["reply"]), reasons, sep="\n  ")


def print_rules(replies):
    """`replies` counts them by column and rule."""
    levels = {rule.name: rule.level or "pass" for rule in RULES}

    def table(title, names, columns):
        print(f"\n{title}\n{'rule':24}{'level':6}" + "".join(f"{c:>15}" for c in columns))
        for name in names:
            counts = "".join(f"{replies[column][name]:15}" for column in columns)
            print(f"{name:24}{levels[name]:6}{counts}")

    finding = [name for level in ("fail", "doubt") for name in levels if levels[name] == level]
    table("Replies with a finding by each rule, in all the files", finding, FINDING_COLUMNS)
    passing = [
        name
        for name, level in levels.items()
        if (level == "pass" and name != "no_claim")  # which leaves nothing in a report to count
        or any(replies[column][name] for column in PASSING_COLUMNS)
    ]
    title = "Replies with a claim that each rule passes; in a wrong one, on the marked words"
    table(title, passing, PASSING_COLUMNS)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE")
    parser.add_argument("--against", metavar="SCORE.PY", help="also time this file's `figured`")
    parser.add_argument("--errors", action="store_true", help="list those that are not put aside")
    arguments = parser.parse_args()
    paths = [*arguments.files, *([Path(arguments.against)] if arguments.against else [])]
    if missing := [str(path) for path in paths if not path.is_file()]:
        parser.error(f"missing: {', '.join(missing)}")
    replies = defaultdict(Counter)
    for path in arguments.files:
        if not (cases := read_cases(path)):
            parser.error(f"no cases in {path}")
        reports, medians = run(cases, arguments.against)
        if arguments.errors:
            print_errors(cases, reports)
        print_figures(path.name, cases, reports)
        print_medians(f"{path.name}, median ms", medians)
        if arguments.against:
            # Cases share results, which the check indexes once. This pass gives the time without
            # that, in a process that has not seen the cases' words either.
            with multiprocessing.get_context("spawn").Pool(1) as pool:
                medians = pool.apply(uncached_medians, (path, arguments.against))
            print_medians(f"{path.name}, median ms with the cache emptied for each case", medians)
        for case, report in zip(cases, reports, strict=True):
            for column, rules in rules_by_column(case, report).items():
                replies[column].update(rules)
    print_rules(replies)


if __name__ == "__main__":
    main()
