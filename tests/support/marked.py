"""Replies with each claim marked: ‹passes›, «fails» or ⟨is in doubt⟩. The rest is no claim."""

import re
from datetime import date

from grounded_agent import verify

TODAY = date(2027, 3, 8)  # a Monday


def unmarked(reply):
    return re.sub("[‹›«»⟨⟩]", "", reply)


def report_on(reply, result, *, tool="look_up", call=None, earlier=(), **options):
    """`call` has the other keys of the call that gave `result`, and `earlier` the calls before."""
    tools = [*earlier, {"name": tool, "result": result} | (call or {})]
    return verify(unmarked(reply), tools, **{"today": TODAY} | options)


def marked(text, report):
    found = [(claim, "‹›" if claim.ok else "«»") for claim in report.claims]
    found += [(doubt, "⟨⟩") for doubt in report.doubts]
    for claim, (left, right) in sorted(found, key=lambda pair: -pair[0].start):
        text = f"{text[: claim.start]}{left}{claim.text}{right}{text[claim.end :]}"
    return text


def check(reply, result, **options):
    report = report_on(reply, result, **options)
    found = marked(unmarked(reply), report)
    assert found == reply, f"{found!r} {[(c.rule, c.reason) for c in report.failures]}"
    return report


def lines(text):
    """One reply a line, with ⏎ for a line break."""
    return [line.strip().replace("⏎", "\n") for line in text.strip().splitlines()]


def resolve(result, source):
    """What a source's pointer and span lead to."""
    for step in source.pointer.split("/")[1:]:
        key = step.replace("~1", "/").replace("~0", "~")
        result = result[int(key) if isinstance(result, list) else key]
    if source.span is None:
        return result
    assert 0 <= source.span[0] <= source.span[1] <= len(result)
    return result[slice(*source.span)]
