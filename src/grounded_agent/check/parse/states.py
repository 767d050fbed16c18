"""Phrases that give a record's state with no value: "gift wrapped", "sold out", "is delivered"."""

import re
from collections.abc import Iterator, Sequence

from grounded_agent.check.assertions import Has, IsOneOf
from grounded_agent.check.evidence import Evidence
from grounded_agent.check.evidence.flags import Flag
from grounded_agent.check.languages import Cue, key_words
from grounded_agent.check.lazy import lazy
from grounded_agent.check.parse.clauses import Clause, Clauses
from grounded_agent.check.parse.mentions import Mention
from grounded_agent.check.text.words import key_stems
from grounded_agent.check.values import Span

_REACH = 3


class States:
    def __init__(self, evidence: Evidence) -> None:
        self._evidence = evidence

    @lazy
    def _flags(self) -> dict[str, list[Flag]]:
        found: dict[str, list[Flag]] = {}
        for result in self._evidence.results:
            for stem, flags in result.flags.items():
                found.setdefault(stem, []).extend(flags)
        return found

    def flags(self, clauses: Clauses, taken: Sequence[Span]) -> Iterator[tuple[Span, Has, bool]]:
        """Each phrase, and whether it says no."""
        sentence = clauses.sentence
        if not self._flags or sentence.asks or sentence.passage.form == "json":
            return
        said = [*self._by_name(clauses, taken), *self._by_availability(clauses)]
        for (start, end), flags, says_no in said:
            clause = clauses.at(start)
            if clause.mood not in ("stated", "confirmed") or sentence.has(
                Cue.IF, end, clause.end + 12
            ):
                continue
            is_negated = clause.is_negated(start)
            if not is_negated and all(flag.is_count and flag.stems for flag in flags):
                continue  # "no transfers" says something, and "transfers" does not
            if not is_negated and all(flag.field.sort == "money" for flag in flags):
                continue  # the amount is the claim
            is_label = sentence.text[end:].lstrip(" ").startswith(":")
            if is_label and not is_negated and not sentence.has(Cue.YES, end):
                continue
            known = key_stems("flag").union(*(flag.field.stems for flag in flags))
            following = {sentence.stems[at] for at in sentence.nouns_after(end)[:1]}
            nouns = following - known
            # One of a group of flags, such as a hotel's amenities, is said with any noun.
            is_of_a_group = not is_negated and all(len(flag.field.path) > 1 for flag in flags)
            if flags[0].stems and nouns and (nouns & key_stems("money") or not is_of_a_group):
                continue  # "no cancellation charge" is about the charge
            has_an_article = sentence.leads(Cue.THE, start) is not None
            if is_negated and has_an_article and following:
                continue  # "it does not include the optional cover" leaves the cover optional
            is_particular = has_an_article or sentence.has(Cue.IF, end)
            if (denial := sentence.leads(Cue.NOT, start)) is not None:
                start = denial
            is_of_all = clause.has(Cue.ALL) and not clause.has(Cue.NOT)
            fields = [flag.field for flag in flags]
            words = [
                sentence.words[at] for at in sentence.between(start, end) if sentence.is_content(at)
            ]
            yield (
                (start, end),
                Has(
                    fields,
                    words or sentence.words_in(start, end),
                    is_of_all,
                    is_label,
                    is_particular,
                ),
                says_no != is_negated,
            )

    def _by_name(
        self, clauses: Clauses, taken: Sequence[Span]
    ) -> Iterator[tuple[Span, list[Flag], bool]]:
        sentence = clauses.sentence
        if self._flags.keys().isdisjoint(sentence.stems):
            return
        used = {at for span in taken for at in sentence.between(*span)}
        amounts = (value for value in sentence.values if value.kind == "money")
        used.update(at for value in amounts for at in sentence.nouns_after(value.end))
        said: dict[Span, list[Flag]] = {}
        for at, stem in enumerate(sentence.stems):
            for flag in self._flags.get(stem, ()) if at not in used else ():
                if span := _span(flag, clauses.at(sentence.starts[at]), at, used):
                    said.setdefault(span, []).append(flag)
        for span, flags in said.items():
            if not any(a <= span[0] and span[1] <= b and (a, b) != span for a, b in said):
                yield span, flags, False

    def _by_availability(self, clauses: Clauses) -> Iterator[tuple[Span, list[Flag], bool]]:
        sentence, flags = clauses.sentence, self._flags.get("")
        if not flags:
            return
        yield from ((span, flags, True) for span in sentence.find(Cue.SOLD_OUT))
        for start, end in sentence.find(Cue.IN_STOCK):
            clause = clauses.at(start)
            # "It is available" says it, and "the available colours" does not.
            is_said = sentence.has(Cue.COPULA, max(clause.start, start - 20), start)
            is_said = is_said and bool(clause.subject) and not sentence.nouns_after(end)
            if is_said or len(sentence.between(start, end)) > 1:
                yield (start, end), flags, False

    @lazy
    def _schema_choices(self) -> list[tuple[list[str], str]]:
        choices = (pair for result in self._evidence.results for pair in result.choices.items())
        return [(words, key) for key, allowed in choices for words in allowed if words]

    def choices(
        self, clauses: Clauses, labels: Sequence[Mention]
    ) -> Iterator[tuple[Span, IsOneOf]]:
        sentence = clauses.sentence
        said = {(m.start, m.end): {key for path in m.referent.keys for key in path} for m in labels}
        for words, key in self._schema_choices:
            if words[0] in sentence.words:
                for match in re.finditer(rf"\b{'[ _-]'.join(words)}\b", sentence.text):
                    said.setdefault(match.span(), set()).add(key)
        for span, keys in said.items():
            clause = clauses.at(span[0])
            is_stated = clause.mood in ("stated", "confirmed") and not clause.is_negated(span[0])
            if is_stated and _is_a_predicate(clause, span):
                is_alone = (
                    not sentence.content(span[1], clause.end)
                    and len(sentence.between(span[1], clause.end)) != 2
                )
                yield span, IsOneOf(sentence.words_in(*span), frozenset(keys), is_alone)


def _span(flag: Flag, clause: Clause, at: int, used: set[int]) -> Span | None:
    """Where the flag's words stand, if they all do, close to the one at `at`."""
    sentence = clause.sentence
    near = [i for i in sentence.between(clause.start, clause.end) if abs(i - at) <= _REACH]
    near.sort(key=lambda i: -abs(i - at))
    places = {sentence.stems[i]: i for i in near if i not in used}
    if not flag.stems <= places.keys():
        return None
    is_vague = len(flag.stems) == 1 and sentence.words[at] in key_words("vague")
    if is_vague and (flag.field.stems - flag.field.key.stems).isdisjoint(sentence.stems):
        return None
    found = [places[stem] for stem in flag.stems]
    return sentence.starts[min(found)], sentence.ends[max(found)]


def _is_a_predicate(clause: Clause, span: Span) -> bool:
    """As in "it is delivered", "Status: delivered" and "#123 (delivered)"."""
    sentence, (start, end) = clause.sentence, span
    if sentence.nouns_after(end) or clause.has(Cue.OTHER):
        return False
    before = sentence.text[clause.start : start].rstrip()
    is_alone = before in ("(", "|") and not sentence.text[end : clause.end].strip()
    return is_alone or before.endswith(":") or sentence.leads(Cue.COPULA, start) is not None
