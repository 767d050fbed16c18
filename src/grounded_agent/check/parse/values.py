"""What a clause asserts with a number, a date or an id, and which of them state nothing."""

import re
from collections.abc import Sequence
from functools import cache

from grounded_agent.check.assertions import Compares, Count, Equals, Operation, Wording
from grounded_agent.check.evidence import Evidence
from grounded_agent.check.languages import DEFAULT, Cue
from grounded_agent.check.languages.en import ACRONYMS
from grounded_agent.check.parse.clauses import Clause
from grounded_agent.check.parse.sentence import Sentence
from grounded_agent.check.text.words import key_stems, read_key, unit_in_brackets, unit_names
from grounded_agent.check.values import DAY, MINUTE, NUMERIC, Day, Span, Value
from grounded_agent.types.claims import Kind

ARITHMETIC = Cue.SUM | Cue.DIFFERENCE | Cue.PRODUCT | Cue.MEAN

_OPERATIONS = {
    Cue.SUM: Operation.SUM,
    Cue.DIFFERENCE: Operation.DIFFERENCE,
    Cue.PRODUCT: Operation.PRODUCT,
    Cue.MEAN: Operation.MEAN,
    Cue.PERIOD: Operation.PER_PERIOD,
    Cue.NEXT_DAY: Operation.NEXT_DAY,
    Cue.NIGHTS: Operation.NIGHTS,
    Cue.MORE: Operation.RISE,
    Cue.LESS: Operation.FALL,
}
_KINDS: dict[str, Kind] = {"money": "money", "percent": "percent"}
_SCALES = (5, 10, 100)
_HIGHEST_NUMBERING = 20
_WORDS_BEFORE = 3
_MASKS = ("•", "...", "…", "xxx")
_SECTION = re.compile(r"\([a-z]\)")  # of a law, as in 401(k)
_PARTS = re.compile(r" \(\W?\d[^()]*\d[^()]* \W?\d")
_COLON = re.compile(r":(?!\d)")
_LETTERS_BEFORE = re.compile(r"\b([A-Z]{1,4}) $")


def stated_values(sentence: Sentence, outside: Sequence[Span], evidence: Evidence) -> list[Value]:
    """`outside` are the spans of names, whose numbers are a part of them."""
    stated: list[Value] = []
    for value in sentence.values:
        if not (
            any(start <= value.start and value.end <= end for start, end in outside)
            or (value.kind == "number" and _is_no_amount(value, stated, sentence))
            or (value.kind == "id" and value.readings[0] in ACRONYMS)
            or _shows_a_format(value, sentence)
            or is_a_basis(value, sentence)
            or (value.is_ambiguous and _is_a_word(value, sentence, evidence))
        ):
            stated.append(value)
    return stated


def is_a_basis(value: Value, sentence: Sentence) -> bool:
    """Whether it is the round amount that a rate is for, as in "per 100 g"."""
    is_round = value.kind == "quantity" and value.readings[0] in (100, 1000)
    return is_round and sentence.leads(Cue.PRODUCT, value.start) is not None


def as_spaced_id(value: Value, sentence: Sentence, evidence: Evidence) -> Value:
    """Make an id of "LK 412", if the data has LK412."""
    if value.kind == "number" and sentence.cased[value.start - 2 : value.start - 1].isupper():
        letters = _LETTERS_BEFORE.search(sentence.cased, max(0, value.start - 5), value.start)
        words = (letters[1].lower(), sentence.text[value.start : value.end]) if letters else ()
        if letters and any(words in result.labels for result in evidence.results):
            return Value("id", letters.start(), value.end, ("".join(words),))
    return value


def _is_no_amount(value: Value, earlier: list[Value], sentence: Sentence) -> bool:
    """As in "Option 2", "(1)", a table's first column, the 5 in "4.6 out of 5", and "24/7"."""
    number, text = value.readings[0], sentence.text
    if number in _SCALES and earlier and earlier[-1].kind == "number":
        between = text[earlier[-1].end : value.start]
        is_over = between.strip() == "/" or sentence.leads(Cue.OUT_OF, value.start) is not None
        if is_over and len(between) < 20 and earlier[-1].readings[0] <= number:
            return True
    if "24/7" in text[max(0, value.start - 3) : value.end + 2] or _SECTION.match(text, value.end):
        return True
    if value.step != 1 or not 0 < number <= _HIGHEST_NUMBERING:
        return False
    passage = sentence.passage
    before, after = text[: value.start], text[value.end :].strip()
    opening = before.removesuffix("(").rstrip()
    is_listed = opening[-1:] in ":,;" or sentence.has(Cue.AND, len(opening) - 5, len(opening))
    if before.endswith("#") or (
        after.startswith(")")
        and is_listed
        and before.count("(") <= before.count(")") + before.endswith("(")
    ):
        return True
    if passage.form == "row" and not before.strip("| "):
        return after.startswith("|")
    if not before.rstrip()[-1:].isalpha():
        return False
    if sentence.leads(Cue.NUMBERED, value.start) is not None:
        return True
    label = sentence.between(0, value.start)
    if not label or len(label) > 2 or not sentence.cased[sentence.starts[label[-1]]].isupper():
        return False
    is_set_off = passage.form != "line" or "**" in passage.text
    names_a_field = not sentence.is_content(label[-1]) or read_key(sentence.words[label[-1]]).sort
    return not names_a_field and (after.startswith(":") or (is_set_off and after[:1] in "(-—"))


def _shows_a_format(value: Value, sentence: Sentence) -> bool:
    """As in "give me a date such as 2026-01-31", but not in "we have deals such as €20 off"."""
    if not sentence.cues & Cue.EXAMPLE or value.unit:
        return False
    examples = sentence.find(Cue.EXAMPLE, value.start - 40, value.start)
    is_example = any(
        sentence.leads(Cue.EXAMPLE, first.start) is not None
        for first in sentence.values
        if examples and examples[-1][1] <= first.start <= value.start and first.kind == value.kind
    )
    return is_example and (sentence.asks or sentence.has(Cue.REQUEST, 0, value.start))


def _is_a_word(value: Value, sentence: Sentence, evidence: Evidence) -> bool:
    """Whether "one", "first" or "today" is an ordinary word here, and so not a claim."""
    if value.kind == "date" and value.readings[0].day and value.readings[0].month:
        is_today = evidence.today and value.readings[0] == Day.of(evidence.today)
        return not is_today or sentence.asks or bool(sentence.cues & Cue.COURTESY)
    if value.kind == "date":
        day = value.readings[0]
        return not day.month and (day.weekday is None or not sentence.opens(value.start))
    if value.kind == "time" or (value.is_spelled and sentence.language is not DEFAULT):
        return True  # in most languages "one" is also "a"
    if value.unit:
        return value.unit.dimension == "duration" and value.unit.size in (1, MINUTE.size, DAY.size)
    nouns = {sentence.stems[at] for at in sentence.nouns_after(value.end)}
    fields = [field for noun in nouns for field in evidence.fields_by_stem.get(noun, ())]
    if value.is_ordinal:
        names_a_field = any(field.key.stems <= nouns for field in fields)
        return not names_a_field and (value.is_spelled or value.readings[0] <= 3)
    return not any(field.sort == "count" for field in fields)


def mark(value: Value, clause: Clause) -> None:
    """Note on a number what the words around it and its column's heading say of it."""
    sentence, heading = clause.sentence, clause.heading
    if value.kind not in NUMERIC:
        return
    value.is_rough = sentence.has(Cue.ABOUT, max(0, value.start - 22), value.start)
    value.is_unsigned = bool(sentence.cues & Cue.DOWN) or not sentence.is_understood
    if value.kind != "number":
        return
    if type(value.readings[0]) is int and 9 < value.readings[0] < 10**8:
        is_masked = sentence.text[: value.start].rstrip(" -").endswith(_MASKS)
        value.is_ending = is_masked or sentence.has(Cue.ENDING, value.start - 25, value.start)
    if heading and not sentence.text[clause.start : clause.end].strip("|+- 0123456789.,\n"):
        label = heading.sentence.text[heading.start :].split("|")[1:2] or [""]
    else:  # "Weight (kg): 2"
        before = sentence.text[: value.start].rstrip()
        label = [before[:-1]] if before.endswith((":", "|")) else [""]
    named = read_key(label[0]).unit if label[0] else None  # "Days late"
    named = named if named and named.dimension == "duration" else None
    if unit := unit_in_brackets(label[0], sentence.language) or named:
        value.unit = unit
        value.kind = _KINDS.get(unit.dimension, "quantity")


def wording_of(value: Value, clause: Clause, sentence_stems: frozenset[str]) -> Wording:
    sentence = clause.sentence
    last, until = None, clause.end
    for other in clause.values:
        if not other.is_ordinal and other.end <= value.start:
            last = other
        elif not other.is_ordinal and other.start >= value.end:
            until = min(until, other.start)
    since = last.end if last else clause.start
    if last and last.kind != "id" and not any(m.start == last.start for m in clause.names):
        theirs = sentence.nouns_after(since)  # the words right after an earlier value are its own
        if theirs and ":" not in sentence.text[since : value.start]:
            since = sentence.ends[theirs[-1]]
    named = {at for name in clause.names for at in sentence.between(name.start, name.end)}
    nouns = [at for at in sentence.nouns_after(value.end) if sentence.ends[at] <= until]
    after = {sentence.stems[at] for at in nouns}
    if sentence.cues & Cue.PRODUCT:  # "cost per click" names no clicks
        named.update(
            at for _, end in sentence.find(Cue.PRODUCT) for at in sentence.nouns_after(end)[:1]
        )
    words = [at for at in sentence.between(since, value.start) if at not in named]
    reach = _WORDS_BEFORE * (2 if sentence.language.is_unspaced else 1)
    before = [sentence.stems[at] for at in words if sentence.is_content(at)][-reach:]
    is_label = sentence.text[since : value.start].rstrip(' "').endswith(":")
    if heading := clause.heading:
        column = heading.sentence.text.find("|", heading.start + 1)
        before += heading.sentence.content(heading.start, column if column > 0 else heading.end)
        is_label = True
    for place in () if value.is_ordinal else clause.values:
        if place.is_ordinal and value.end <= place.start < until:  # "in the 3rd quarter"
            after |= {str(place.readings[0]), *sentence.content(place.end, until)[:1]}
    everywhere = frozenset([*sentence.content(clause.start, clause.end), *before, *after])
    return Wording(frozenset(before), frozenset(after), everywhere, sentence_stems, is_label)


@cache
def _operations(cues: int) -> Operation:
    found = Operation.NONE
    for cue, operation in _OPERATIONS.items():
        found |= operation if cues & cue else Operation.NONE
    return found


def predicate_of(value: Value, clause: Clause, wording: Wording, announced: int) -> Equals:
    """`announced` are the cues of the heading or the lead-in above."""
    sentence, start, end = clause.sentence, value.start, value.end
    predicate = _limit(value, clause) or Equals(value)
    cues = (sentence.cues | announced) & (ARITHMETIC | Cue.NEXT_DAY | Cue.MORE | Cue.LESS)
    if value.kind == "percent" and not clause.has(Cue.MEAN):
        cues &= ~Cue.MEAN
    if heading := clause.heading:
        cues |= sum(cue for cue in _OPERATIONS if cue & ARITHMETIC and heading.has(cue))
    if value.kind in NUMERIC:
        # "€15 under", "5 points below"
        last = max((sentence.ends[at] for at in sentence.nouns_after(end)[:1]), default=end)
        cues |= Cue.DIFFERENCE * sentence.has(Cue.BELOW | Cue.ABOVE, end, last + 8)
        cues |= Cue.DIFFERENCE * _is_a_change(value, sentence)
        cues |= Cue.PERIOD * sentence.has(Cue.PERIOD, end, end + 14)
        cues |= Cue.NIGHTS * sentence.has(Cue.NIGHTS, end, end + 16)
        predicate.is_a_gap = sentence.trails(Cue.DIFFERENCE, end) and sentence.has(
            Cue.THAN, end, end + 22
        )
    near = sum(
        cue
        for cue in (Cue.SUM, Cue.DIFFERENCE)
        if clause.has(cue) or (heading and heading.has(cue))
    )
    is_the_first = not any(other.unit and other.end < start for other in sentence.values)
    if clause.names and clause.has(Cue.AND) and is_the_first:  # "the gap between A and B is €5"
        near |= Cue.DIFFERENCE * sentence.has(Cue.DIFFERENCE, clause.scope_start, start)
    endings = tuple(sentence.language.comparative_endings.split())
    if value.unit and any(
        sentence.words[at].endswith(endings) for at in sentence.nouns_after(end)[:1]
    ):
        near |= Cue.DIFFERENCE  # "7 degrees warmer"
    is_an_amount = value.kind in NUMERIC and (value.unit or value.readings[0] > _HIGHEST_NUMBERING)
    near |= Cue.DIFFERENCE * sentence.has(Cue.THAN, 0, start)
    if is_an_amount and (_COLON.search(sentence.text, end) or _PARTS.match(sentence.text, end)):
        near |= Cue.SUM  # its breakdown follows
    predicate.operations, predicate.near = _operations(cues | near), _operations(near)
    verb = sentence.stems[at] if (at := sentence.between(0, start).stop - 1) >= 0 else ""
    predicate.is_predicate = (
        verb in key_stems("money") or sentence.leads(Cue.COPULA, start) is not None
    )
    if clause.denied_from is not None and clause.start <= clause.denied_from < start:
        between = sentence.content(clause.denied_from + 3, start)
        denial = clause.denied_from
        predicate.is_predicate |= (
            sentence.has(Cue.COPULA, denial - 6, denial)
            or "'" in sentence.text[denial : denial + 6]
        )
        ends_the_clause = not sentence.between(end, clause.end)  # "it does not weigh 2 kg"
        predicate.is_predicate |= len(between) == 1 and ends_the_clause and between[0] == verb
        predicate.is_denied = len(sentence.between(clause.denied_from, start)) <= 3 and (
            not between or predicate.is_predicate
        )
    predicate.is_criterion = bool(sentence.cues & Cue.SEARCH) or (
        sentence.leads(Cue.PRODUCT | Cue.SOME, start) is not None
    )
    if value.kind == "number" and type(value.readings[0]) is int and value.readings[0] >= 0:
        _read_whole_number(predicate, clause, wording)
    if value.is_ambiguous and value.kind == "date" and not value.readings[0].day:
        predicate.is_optional = True
    if value.kind in ("date", "time"):
        predicate.is_a_deadline = sentence.has(Cue.UNTIL, start - 24, end + 3)
    if value.kind == "time":
        predicate.also = value.parts  # "you have 1:30 left"
    if value.kind == "date" and value.is_spelled and clause.mood == "supposed":
        predicate.is_optional = True  # "If it is not there by tomorrow, let us know."
    return predicate


def _is_a_change(value: Value, sentence: Sentence) -> bool:
    """Whether a number follows "by", as in "it fell by 5". Before a date, that word is a limit."""
    start = sentence.leads(Cue.BELOW, value.start)
    is_short = start is not None and value.start - start <= 3 and sentence.text[start].isalpha()
    return is_short and value.kind in NUMERIC and sentence.language is DEFAULT


def _limit(value: Value, clause: Clause) -> Compares | None:
    sentence = clause.sentence
    if sentence.cues & (Cue.BELOW | Cue.ABOVE):
        starts = {cue: sentence.leads(cue, value.start) for cue in (Cue.BELOW, Cue.ABOVE)}
        if found := [
            (start, cue == Cue.BELOW) for cue, start in starts.items() if start is not None
        ]:
            start, is_upper = min(found)  # "no more than" holds "more than"
            is_a_total = any(a < start < b for a, b in sentence.find(Cue.SUM))
            if not (_is_a_change(value, sentence) or is_a_total):  # "adds up to 5"
                is_a_cap = sentence.has(Cue.UP_TO, start, value.start)
                return Compares(value, is_upper=is_upper, is_a_cap=is_a_cap, start=start)
    if sentence.trails(Cue.AT_MOST, value.end):
        return Compares(value, is_upper=True, start=value.start)
    is_plus = value.kind == "number" and sentence.text.startswith("+", value.end)
    if is_plus or sentence.trails(Cue.AT_LEAST, value.end):
        return Compares(value, start=value.start)
    return None


def _read_whole_number(predicate: Equals, clause: Clause, wording: Wording) -> None:
    """Tell what it counts, and whether it may be an hour or a day."""
    sentence, value = clause.sentence, predicate.value
    number, start, end = value.readings[0], value.start, value.end
    nouns = sentence.nouns_after(end)
    last = sentence.ends[nouns[-1]] if nouns else end
    is_foreign = not sentence.is_understood
    is_at = not nouns and sentence.word_before(start) in sentence.language.calendar.at.split()
    if number <= 24 and (is_foreign or is_at):
        predicate.also = [Value("time", start, end, (number % 24 * 60, (number + 12) % 24 * 60))]
    is_a_day = is_foreign or value.is_ordinal or (not nouns and sentence.language is not DEFAULT)
    if 1 <= number <= 31 and is_a_day:
        predicate.also = [*predicate.also, Value("date", start, end, (Day(day=number),))]
    if number >= 10**6 and " " in sentence.text[start:end]:
        predicate.also = [Value("phone", start, end, (str(number),))]
    units = (
        unit_names(sentence.language).get(sentence.words[at])
        for at in sentence.between(end, end + 24)[1:2]
    )
    if (unit := next(units, None)) and unit.dimension == "duration":  # "10 more days"
        predicate.also = [
            Value("quantity", start, end, value.readings, unit, is_rough=value.is_rough)
        ]
    if value.is_ordinal:
        return
    is_found = sentence.has(Cue.FOUND, max(clause.start, start - 30), start)
    is_some = sentence.has(Cue.SOME, max(clause.start, start - 16), last) or sentence.trails(
        Cue.OF_THEM, end
    )
    is_of_any = sentence.has(Cue.RESULTS, end, last)
    is_of_a_record = clause.names or sentence.has(
        Cue.PRONOUN, clause.start, min(start, clause.start + 8)
    )
    is_of_others = is_of_any or is_found or is_some or clause.has(Cue.OTHER | Cue.OFFER)
    is_of_others = (
        is_of_others or sentence.leads(Cue.THE | Cue.OUT_OF | Cue.AMONG, start) is not None
    )
    is_a_property = sentence.leads(Cue.A, start) is not None or (
        bool(is_of_a_record)
        and clause.mood == "stated"
        and not is_of_others
        and sentence.language is DEFAULT
    )
    is_all = is_found and clause.mood != "supposed"
    predicate.count = Count(
        "some" if is_some else "all" if is_all else "unclear", is_of_any, is_a_property
    )
    opens_a_list = sentence.text.rstrip().endswith(":") and not (is_some or is_found)
    is_talk = sentence.has(Cue.TALK, end, last) or opens_a_list
    is_talk |= not nouns and sentence.leads(Cue.THE, start) is not None  # "the dearer of the two"
    predicate.is_optional = is_talk and value.is_spelled and number <= 10
