"""Numbers and dates that state nothing: numbering, scales, format hints and turns of phrase."""

import re

from grounded_agent.check.language import Cue
from grounded_agent.check.reading.sentence import Sentence
from grounded_agent.check.reading.value import Value

_SCALES = (5, 10, 100)
_FORMATS = ("date", "time", "id", "email", "phone", "number")
_ASKS_FOR = re.compile(
    r"\b(?:format\w*|form|provide|give|enter|send|tell|share|type|looks?|need|geben|nennen|sieht"
    r"|indiquer?|indiquez|saisi\w+|donne\w+|indi[cq]\w+|introdu\w+|escrib\w+)\b"
    r"|\b(?:an?|eine?|une?|una) (?:\w+ )?(?:date|time|id|number|code|address|datum|fecha|hora|heure)\b"
)


def stated_values(sentence: Sentence) -> list[Value]:
    stated: list[Value] = []
    for value in sentence.values:
        before = stated[-1] if stated else None
        if not (
            _numbers_a_part(value, sentence)
            or _is_a_scale(value, before, sentence)
            or _shows_a_format(value, sentence)
            or _is_courtesy(value, sentence)
        ):
            stated.append(value)
    return stated


def _numbers_a_part(value: Value, sentence: Sentence) -> bool:
    """As in "Option 2", "(1)" and "**Flight 1:**"."""
    number = value.readings[0]
    if value.kind != "number" or not isinstance(number, int) or not 0 < number <= 20:
        return False
    text, passage = sentence.text, sentence.passage
    before, after = text[: value.start].rstrip(" #"), text[value.end :].lstrip(" ")
    if sentence.leads(Cue.NUMBERED, value.start) is not None and not before.endswith((":", ",", "no")):
        return True
    if text[value.start - 1 : value.start] == "#" or (before[-1:] in "(:,;" and after[:1] == ")" and before[-2:-1] in " :,;"):
        return not before.endswith("(") or sentence.word_before(value.start) in sentence.language.function_words or before[-3:-2] in ":,;"
    if passage.form == "row":
        return not before.strip("| ") and after[:1] == "|"
    is_label = len(sentence.between(0, value.start)) in (1, 2) and before[-1:].isalpha()
    return is_label and (after[:1] in ":(-—" or not after.strip()) and sentence.cased.lstrip()[0].isupper() and sentence.is_content(sentence.between(0, value.start)[-1]) and (passage.form != "line" or after[:1] == ":" or "**" in passage.text)


def _is_a_scale(value: Value, before: Value | None, sentence: Sentence) -> bool:
    """The 5 in "4.6 out of 5"."""
    if not (before and before.kind == value.kind == "number" and value.readings[0] in _SCALES):
        return False
    between = sentence.text[before.end : value.start]
    is_over = between.strip() == "/" or sentence.leads(Cue.SCALE, value.start) is not None
    return is_over and len(between) < 20 and before.readings[0] <= value.readings[0]


def _shows_a_format(value: Value, sentence: Sentence) -> bool:
    if value.kind not in _FORMATS or (cue := sentence.leads(Cue.FORMAT, value.start)) is None:
        return False
    return _ASKS_FOR.search(sentence.text, 0, value.start) is not None and cue >= 0


def _is_courtesy(value: Value, sentence: Sentence) -> bool:
    if value.kind == "date" and value.faint and value.spelled:  # "How can I help you today?"
        return sentence.asks or sentence.has(Cue.COURTESY)
    around = sentence.text[max(0, value.start - 3) : value.end + 2]
    return "24/7" in around
