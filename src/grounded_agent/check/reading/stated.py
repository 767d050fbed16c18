"""Numbers and dates that state nothing: numbering, scales, format hints and turns of phrase."""

import re
from collections.abc import Sequence

from grounded_agent.check.language import Cue
from grounded_agent.check.language.english import COMMON_ABBREVIATIONS
from grounded_agent.check.language.keys import read_key
from grounded_agent.check.reading.sentence import Sentence, Span
from grounded_agent.check.reading.value import Value

_SCALES = (5, 10, 100)
_HAVE_FORMATS = ("date", "time", "id", "email", "phone", "number")
_HIGHEST_NUMBERING = 20
_IN_LINE_NUMBER = re.compile(r"(?:[:,;]|\b(?:and|or|und|oder|et|ou|y|o)) \(?$")


def stated_values(sentence: Sentence, outside: Sequence[Span]) -> list[Value]:
    """`outside` are the spans of names, whose numbers are a part of them."""
    stated: list[Value] = []
    for value in sentence.values:
        if not (
            any(start <= value.start and value.end <= end for start, end in outside)
            or _is_numbering(value, sentence)
            or (stated and _is_a_scale(value, stated[-1], sentence))
            or _shows_a_format(value, sentence)
            or _is_a_phrase(value, sentence)
        ):
            stated.append(value)
    return stated


def _is_numbering(value: Value, sentence: Sentence) -> bool:
    """As in "Option 2", "(1)", a table's first column, and "**Flight 1:**"."""
    if value.kind != "number" or value.step != 1 or not 0 < value.readings[0] <= _HIGHEST_NUMBERING:
        return False
    passage = sentence.passage
    before, after = sentence.text[: value.start], sentence.text[value.end :].strip()
    if before.endswith("#") or (after.startswith(")") and _IN_LINE_NUMBER.search(before[-8:])):
        return True
    if passage.form == "row" and not before.strip("| "):
        return after.startswith("|")
    if not before.rstrip()[-1:].isalpha():
        return False
    if sentence.leads(Cue.NUMBERED, value.start) is not None:
        return True
    label = sentence.between(0, value.start)
    is_set_off = passage.form != "line" or "**" in passage.text
    ends_label = after.startswith(":") or (is_set_off and after[:1] in "(-—")
    is_capital = sentence.cased[sentence.starts[label[-1]]].isupper() if label else False
    return len(label) <= 2 and ends_label and is_capital and not _names_a_field(sentence, label[-1])


def _names_a_field(sentence: Sentence, at: int) -> bool:
    return not sentence.is_content(at) or read_key(sentence.words[at]).sort is not None


def _is_a_scale(value: Value, before: Value, sentence: Sentence) -> bool:
    """The 5 in "4.6 out of 5"."""
    if not (before.kind == value.kind == "number" and value.readings[0] in _SCALES):
        return False
    between = sentence.text[before.end : value.start]
    is_over = between.strip() == "/" or sentence.leads(Cue.SCALE, value.start) is not None
    return is_over and len(between) < 20 and before.readings[0] <= value.readings[0]


def _shows_a_format(value: Value, sentence: Sentence) -> bool:
    """As in "give me a date such as 2026-01-31", but not in "we have deals such as €20 off"."""
    if value.kind not in _HAVE_FORMATS or sentence.leads(Cue.FORMAT, value.start) is None:
        return False
    return sentence.has(Cue.REQUEST, 0, value.start)


def _is_a_phrase(value: Value, sentence: Sentence) -> bool:
    if value.kind == "date" and value.faint and value.spelled:  # "How can I help you today?"
        return sentence.asks or sentence.has(Cue.COURTESY)
    if value.kind == "id":
        return value.readings[0] in COMMON_ABBREVIATIONS
    return (
        value.kind == "number" and "24/7" in sentence.text[max(0, value.start - 3) : value.end + 2]
    )
