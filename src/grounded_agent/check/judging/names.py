"""Verdicts on names: those that the data lacks, and those that belong to another record."""

import re
from collections.abc import Iterator, Sequence

from grounded_agent.check.evidence import Evidence
from grounded_agent.check.judging.clauses import Clause, Clauses
from grounded_agent.check.judging.finding import Finding, described, stating
from grounded_agent.check.judging.subjects import Mention, Referent, Subject
from grounded_agent.check.language import GERMAN, Cue, calendar
from grounded_agent.check.language.units import unit_names
from grounded_agent.check.reading.sentence import Sentence

_ACRONYMS = frozenset(
    """
    ai am pm api asap atm cvv cvc diy dob eta etd faq gps hd iban bic id ids it lcd led na ok pc pdf
    pin qr rsvp sim sku sms tbd tv tvs url usb vat vip wi fi wifi ram cpu ps json csv usa us uk eu mwst tva iva
    mr mrs ms dr prof sr sra mme internet
    """.split()  # noqa: SIM905
)
_ORDINARY_ENDING = re.compile(r"...(?:tion|sion|ment|ity|ing|ed|ly|[ae]nce|ness|[ai]ble|ful|al)s?$")
_INNER_CAPITAL = re.compile(r"[a-z][A-Z]|^[A-Z]{2,}$")
_CODE_IN_BRACKETS = re.compile(r"[^()\d.;|]{0,30}\( *([A-Z]{2,5}) *[),]")
_AFTER_A_BREAK = re.compile(r"(?:[^\w ,&'/-]|[ ]-|^) *$")


def judge_stranger(
    sentence: Sentence, run: range, rest: list[int], evidence: Evidence, among_names: bool
) -> Finding | None:
    """A run of capitals is a name unless something else explains them.

    Args:
        rest: The words of the run that are not within a whole name of the data.
        among_names: It heads a list item, as names of the data did those before it.
    """
    words = sentence.words
    while run and words[run.start] in sentence.language.function_words:
        run = run[1:]
    others = rest
    rest = [at for at in rest if at in run and not _is_known(sentence, at, evidence)]
    if not rest or (sentence.cased.isupper() and len(words) > 2):
        return None
    start, end = sentence.starts[run.start], sentence.ends[run.stop - 1]
    from_names = [at for at in rest if words[at] in evidence.data.by_word]
    unknown = [at for at in rest if at not in from_names]
    if not unknown and evidence.data.with_words(words[at] for at in rest):
        return None
    if unknown and not from_names and rest[-1] < run[-1] and len(rest) == 1 and run[-1] not in others:
        return None  # a title before a name: "Director Ridley Scott"
    if not _is_name(sentence, run, unknown, from_names, among_names):
        return None
    if _spells_out_a_code(sentence, run, evidence):
        return None

    for index in (evidence.retold, evidence.said):
        if entries := index.with_words(words[at] for at in rest):
            verdict = "echoed" if index is evidence.said else "supported"
            cell = entries[0].cells[0]
            return Finding(start, end, "name", verdict, [cell.source()])  # type: ignore[arg-type]
    if unknown and all(
        words[at] in evidence.said.by_word or words[at] in evidence.retold.by_word for at in unknown
    ):
        return None
    return Finding(start, end, "name", "unsupported", why="is not in the data")


def _is_known(sentence: Sentence, at: int, evidence: Evidence) -> bool:
    word = sentence.words[at]
    if len(word) < 2 or word in sentence.language.function_words or word in _ACRONYMS:
        return True
    if sentence.stems[at] in evidence.key_stems or word in evidence.key_stems:
        return True
    if word.upper() in calendar.ZONES or word in unit_names():
        return True
    if word in calendar.months() or word.removesuffix("s") in calendar.weekdays():
        return True
    if word in calendar.weekdays("abbreviated"):
        return True
    others: tuple[str, ...] = (word.removesuffix("s"), f"{word}s")
    if word.endswith(("an", "ish", "ese", "ch")) and len(word) > 5:  # Italian, French
        others += tuple(word[:-cut] + end for cut in (1, 2, 3) for end in ("", "a", "e", "o", "y"))
        others += tuple(name for name, codes in calendar.place_codes().items() if codes == calendar.place_codes().get(word))
    if word not in evidence.data.by_word and any(w in evidence.data.by_word for w in others):
        return True
    return any(spelling in evidence.prose.by_word for spelling in (word, *others))


def _is_name(
    sentence: Sentence, run: range, unknown: list[int], from_names: list[int], among_names: bool
) -> bool:
    """How much it takes depends on whether the place would give any word a capital."""
    start = sentence.starts[run.start]
    odd = [at for at in unknown if not _is_everyday(sentence, at)]
    written = [sentence.cased[sentence.starts[at] : sentence.ends[at]] for at in odd]
    if any(_INNER_CAPITAL.search(word) for word in written):
        return True
    before_a_name = bool(odd and from_names and odd[0] < from_names[-1])
    if sentence.language is GERMAN:  # where each noun has a capital
        return before_a_name and len(run) > 2 or len(odd) > 2 or (among_names and len(odd) > 1)
    if _is_title_case(sentence, start):
        mixed = not unknown and not all(_is_everyday(sentence, at) for at in from_names)
        return len(odd) > 1 or before_a_name or bool(odd and among_names) or (mixed and among_names)
    if _AFTER_A_BREAK.search(sentence.text, 0, start) and sentence.text[start - 1 : start] != '"':
        later = [at for at in unknown if at != run.start]
        if not later:
            return before_a_name or (not unknown and len(from_names) > 1)
        unknown, odd = later, [at for at in odd if at != run.start] or odd
    return bool(odd) or len(run) > 1


def _is_title_case(sentence: Sentence, position: int) -> bool:
    passage = sentence.passage
    if passage.form in ("heading", "row") or passage.text.count("**", 0, position) % 2:
        return True
    colon = sentence.text.find(":")
    is_short = len(sentence.words) < 12 and passage.form == "item"
    return is_short or 0 <= colon < 40 and sentence.between(0, colon).stop < 6


def _is_everyday(sentence: Sentence, at: int) -> bool:
    word, everyday = sentence.words[at], sentence.language.everyday
    return (
        word in everyday
        or word.removesuffix("s") in everyday
        or _ORDINARY_ENDING.search(word) is not None
    )


def _spells_out_a_code(sentence: Sentence, run: range, evidence: Evidence) -> bool:
    """As "Chicago (ORD)" does, or "California" where the data has CA."""
    labels = evidence.data.by_words
    code = _CODE_IN_BRACKETS.match(sentence.cased, sentence.ends[run.stop - 1])
    if code and (code[1].lower(),) in labels:
        return True
    words = sentence.words[run.start : run.stop]
    before = sentence.word_before(sentence.starts[run.start])
    if sentence.text[: sentence.starts[run.start]].endswith("(") and (before,) in labels:
        return len(before) <= 5
    places = [set(calendar.place_codes().get(word, ())) for word in words]
    if any((place,) in labels for place in set.intersection(*places)):
        return True
    name, initials = "".join(words), "".join(word[0] for word in words)
    if len(words) > 1 and initials not in sentence.language.function_words:
        if any(code in evidence.prose.by_word for code in (initials, f"{initials}c")):
            return True
    if len(words) == 1 and len(name) <= 4:  # "NYC", "LA"
        return any(_initials(label).startswith(name[:2]) for label in labels if len(label) > 1)
    return any(
        code[0] == name[0] and (code.startswith(initials) if len(words) > 1 else _is_within(code, name))
        for code in evidence.codes
    )


def _initials(words: Sequence[str]) -> str:
    return "".join(word[0] for word in words)


def _is_within(letters: str, word: str) -> bool:
    remaining = iter(word)
    return all(letter in remaining for letter in letters)


def misplaced(mentions: Sequence[Mention], clauses: Clauses, inherited: Subject, evidence: Evidence) -> Iterator[Mention]:
    """Names that are said of one record but stand on different ones: the odd one out, or both."""
    for group in _said_of_one_record(mentions, clauses):
        referents = list(dict.fromkeys(mention.referent for mention in group))
        if any(not a.keys.isdisjoint(b.keys) for a in referents for b in referents if a is not b):
            continue
        first = group[0]
        sentence = clauses.at(first.start).sentence
        if sentence.has(Cue.THEIRS) and all(evidence.said.with_words(sentence.words_in(m.start, m.end)) for m in group):
            continue
        if _continues(clauses.at(first.start), first, inherited, referents):
            referents += [*inherited, *inherited]
        against = [sum(_exclude(m.referent, other) for other in referents) for m in group]
        yield from (m for m, count in zip(group, against, strict=True) if count == max(against) > 0)


def _said_of_one_record(mentions: Sequence[Mention], clauses: Clauses) -> Iterator[list[Mention]]:
    group: list[Mention] = []
    for mention in mentions:
        clause = clauses.at(mention.start)
        if group:
            sentence, since = clause.sentence, group[-1].end
            cues = (Cue.JOIN, Cue.RANGE, Cue.OTHER, Cue.NOT)
            is_apart = clause.thought >= since and sentence.passage.form != "row"
            if is_apart or any(sentence.has(cue, since, mention.start) for cue in cues):
                yield group
                group = []
        group.append(mention)
    if group:
        yield group


def _continues(clause: Clause, first: Mention, inherited: Subject, named: list[Referent]) -> bool:
    """Whether these names add to the subject before: "It is at...", "- Carrier: DHL"."""
    sentence = clause.sentence
    if any(not new.keys.isdisjoint(old.keys) for new in named for old in inherited):
        return False
    if any(len(group) > 1 for group in inherited.groups) or not clause.asserts:
        return False
    if sentence.has(Cue.OTHER, 0, first.start) or sentence.has(Cue.NOT, 0, first.start):
        return False
    if sentence.has(Cue.SAME, 0, min(first.start, sentence.ends[0])):
        return True
    if sentence.word_before(first.start) == "at" and sentence.words[0] not in ("there", "we", "i", "you"):
        return True
    before = set(sentence.content(clause.start, first.start))
    return any(before & cell.field.stems for cell in first.referent.cells[:5])


def _exclude(one: Referent, other: Referent) -> bool:
    return bool(one.keys and other.keys) and one.clashes(other) and not one.are_parts_of_one(other)


def judge_name(mention: Mention, clause: Clause, is_misplaced: bool) -> Finding:
    cells = mention.referent.cells
    cell = next((cell for cell in cells[:50] if not clause.subject.rules_out(cell.record)), cells[0])
    folded, text = cell.entry.folded, clause.sentence.text[mention.start : mention.end]
    at = folded.lower.find(text) if folded and cell.record.table.is_prose else -1
    source = cell.source((at, at + len(text)) if at >= 0 else None)
    if not is_misplaced:
        return Finding(mention.start, mention.end, "name", "supported", [source], cells=[cell])
    right = [
        other
        for record in clause.subject.records()[:1]
        for other in record.cells
        if other.field is cell.field
    ]
    why = f"is {described(cell)}, and not of the record that the sentence is about"
    why = f"is {described(cell)}; {stating(right[0])}" if right else why
    return Finding(mention.start, mention.end, "name", "misattributed", [source], why, right)
