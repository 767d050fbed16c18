"""Yes or no: what the data holds as a boolean, a null or a count that may be zero."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from grounded_agent.check.evidence import Cell, Evidence, Field
from grounded_agent.check.judging.clauses import Clause, Clauses
from grounded_agent.check.judging.finding import Finding, stating
from grounded_agent.check.language import ENGLISH, Cue
from grounded_agent.check.language.stems import stem
from grounded_agent.check.reading.sentence import Sentence

_YES_OR_NO = {"true": True, "yes": True, "false": False, "no": False, "none": None}
# The words that only make a name a flag: `pets_allowed` is about pets.
_FILLERS = frozenset(map(stem, "allowed enabled included required available offered flag number count".split()))  # noqa: SIM905
_AVAILABILITY = frozenset(map(stem, ["stock", "available", "availability"]))
_DENIED_AFTER = re.compile(
    r"(?:[a-z ]{0,24}?|(?:[a-z ]{0,24},){0,4}[a-z ]{0,24}? (?:and|or) [a-z ]{0,24}?(?=are))(?:(?:\b(?:is|are|was|were|has|have|ist|sind)|[:|]) +(?:(?:currently|also|unfortunately|leider) )?"
    r"(?:not?|none|false|unavailable|nicht|nein|non|❌|✗)(?![a-z])|(?<=[a-z]) no(?= *[^\w ]| *$)|\b(?:is|are|was|were|has)n't| n'est pas| no esta)"
)
_LIST = re.compile(r"(?:'t)? [\w ,/'-]*(?<! - )")
_SAMPLE = 200


class Flag(NamedTuple):
    field: Field
    stems: frozenset[str]
    """All of them say it."""
    is_count: bool


def truth(cell: Cell) -> bool | None:
    raw = cell.entry.raw
    if isinstance(raw, str):
        return _YES_OR_NO.get(raw.lower(), raw.strip() not in ("0", ""))
    return None if raw is None else bool(raw)


class Flags:
    def __init__(self, evidence: Evidence) -> None:
        self._evidence = evidence
        self._by_stem: dict[str, list[Flag]] = defaultdict(list)
        self._availability: list[Flag] = []
        openings = Counter((f.table, f.path[:-1], f.key.words[:1]) for f in evidence.fields)
        for field in evidence.fields:
            raws = [cell.entry.raw for cell in field.cells[:_SAMPLE]]
            is_flag = any(map(_is_yes_or_no, raws))
            if not is_flag and not (field.sort == "count" or 0 in raws or "0" in raws or field.stems & _AVAILABILITY):
                continue
            if not is_flag and not all(type(raw) is int or str(raw).isdigit() for raw in raws):
                continue
            words = field.key.words
            if len(words) > 1 and openings[field.table, field.path[:-1], words[:1]] > 2:
                words = words[1:]  # a prefix that several fields share
            stems = frozenset(stem(word) for word in words if word == "out" or word not in ENGLISH.function_words)
            flag = Flag(field, stems - _FILLERS or stems, not is_flag)
            if field.stems & _AVAILABILITY and (flag.is_count or flag.stems <= _AVAILABILITY):
                self._availability.append(flag)
            elif flag.stems:
                self._by_stem[min(flag.stems)].append(flag)
                if len(words) == 2:  # `WiFi`, `take_out`
                    joined = stem("".join(words))
                    self._by_stem[joined].append(flag._replace(stems=frozenset([joined])))

    def findings(self, sentence: Sentence, clauses: Clauses, taken: set[int]) -> Iterator[Finding]:
        """`taken` are the words that belong to names and values."""
        said: dict[tuple[int, int], list[Flag]] = defaultdict(list)
        for at, word in enumerate(sentence.stems):
            for flag in self._by_stem.get(word, ()) if at not in taken else ():
                if span := self._span(flag, sentence, at, taken):
                    said[span].append(flag)
        for (start, end), flags in said.items():
            if not any(a <= start and end <= b and (a, b) != (start, end) for a, b in said):
                yield from self._judge(flags, clauses.at(start), start, end, True)
        if self._availability:
            sold_out = sentence.cues.get(Cue.SOLD_OUT, [])
            for start, end in [*sold_out, *sentence.cues.get(Cue.IN_STOCK, ())]:
                clause = clauses.at(start)
                is_vague = " " not in sentence.text[start:end] and (start, end) not in sold_out
                is_said = sentence.has(Cue.COPULA, max(clause.start, start - 20), start) and not sentence.nouns_after(end)
                if not is_vague or (is_said and clause.subject):
                    yield from self._judge(self._availability, clause, start, end, (start, end) not in sold_out)

    def _span(self, flag: Flag, sentence: Sentence, at: int, taken: set[int]) -> tuple[int, int] | None:
        near = range(max(0, at - 3), min(len(sentence.words), at + 4))
        places = {sentence.stems[i]: i for i in sorted(near, key=lambda i: -abs(i - at)) if i not in taken}
        if not flag.stems <= places.keys():
            return None
        path = flag.field.path
        if len(flag.stems) == 1 and sentence.words[at] in _NEEDS_MORE:
            outer = flag.field.stems - flag.field.key.stems
            if len(path) < 2 or outer.isdisjoint(sentence.stems):
                return None
        used = [places[word] for word in flag.stems]
        return sentence.starts[min(used)], sentence.ends[max(used)]

    def _judge(self, flags: list[Flag], clause: Clause, start: int, end: int, says_yes: bool) -> Iterator[Finding]:
        sentence = clause.sentence
        if not clause.asserts or sentence.has(Cue.UNSURE, end, clause.end + 12):
            return
        denied_from = _denial_before(clause, start)
        denied_after = _DENIED_AFTER.match(sentence.text, end)
        if denied_from is not None or denied_after:
            says_yes = not says_yes
        elif says_yes and flags is not self._availability and all(flag.is_count for flag in flags):
            return  # "transfers" alone says nothing, while "no transfers" does
        cells = [c for flag in flags for c in flag.field.cells if not clause.rules_out(c.record)]
        if not cells:
            return
        if denied_from is not None and not sentence.text[denied_from:start].strip().count(" "):
            start = denied_from
        for cell in cells:
            if bool(truth(cell)) == says_yes:
                yield Finding(start, end, "flag", "supported", [cell.source()], cells=[cell])
                return
        cell = cells[0]
        is_named = clause.subject.reaches(cell.record) and truth(cell) is not None
        if not is_named and self._prose_has(sentence, start, end):
            return  # it may be about that text: a policy, a review
        if truth(cell) is None and sentence.word_before(start) in ("any", "the", "your"):
            return
        verdict = "unsupported" if truth(cell) is None else "contradicted"
        yield Finding(start, end, "flag", verdict, [cell.source()], f"is not so: {stating(cell)}", [cell])

    def _prose_has(self, sentence: Sentence, start: int, end: int) -> bool:
        words = [sentence.words[at] for at in sentence.between(start, end) if sentence.is_content(at)]
        return bool(self._evidence.prose.with_words(words))


_NEEDS_MORE = frozenset(["lot", "status", "error", "success", "ok", "more", "next", "open", "valid", "note", "notes", "data", "result", "message"])


def _is_yes_or_no(raw: object) -> bool:
    return raw is None or isinstance(raw, bool) or (isinstance(raw, str) and raw.lower() in _YES_OR_NO)


def _denial_before(clause: Clause, position: int) -> int | None:
    """A negation reaches over a list, as in "no parking, music or terrace", but no further."""
    sentence = clause.sentence
    for start, end in reversed(sentence.cues.get(Cue.NOT, [])):
        if clause.thought <= start and end <= position:
            if start >= clause.start:
                return start
            between = sentence.text[end:position]
            is_list = _LIST.fullmatch(between) and (re.search(r"\b(?:n?or|and)\b", sentence.text[end : clause.end + 40]))
            has_own_verb = sentence.has(Cue.COPULA, clause.start, clause.end) or len(sentence.between(clause.start, position)) > 3 or clause.has(Cue.SAME)
            return start if is_list and not has_own_verb else None
    return None
