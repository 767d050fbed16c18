"""Names that are said of one record, but stand on different ones: "Colors, by Lizzo"."""

from collections.abc import Iterator, Sequence
from itertools import combinations

from grounded_agent.check.binding.clauses import Clause, Clauses
from grounded_agent.check.binding.subjects import Mention, Referent, Subject
from grounded_agent.check.evidence import Evidence
from grounded_agent.check.language import Cue

_SEPARATING = (Cue.JOIN, Cue.OTHER, Cue.NOT)
_SPEAKERS = ("there", "we", "i", "you")


def misfits(
    mentions: Sequence[Mention], clauses: Clauses, inherited: Subject, evidence: Evidence
) -> Iterator[Mention]:
    """The odd one out, or both of two."""
    for group in _said_of_one_record(mentions, clauses):
        referents = list(dict.fromkeys(mention.referent for mention in group))
        if any(one.keys & other.keys for one, other in combinations(referents, 2)):
            continue  # a list of records
        clause = clauses.at(group[0].start)
        if _continues(clause, group[0], inherited, referents):
            referents += 2 * list(inherited)  # what was said before has the greater weight
        if len(referents) == 1:
            continue
        against = [sum(_exclude(m.referent, other) for other in referents) for m in group]
        if any(against) and not _are_wishes(group, clause, evidence):
            yield from (m for m, count in zip(group, against, strict=True) if count == max(against))


def _said_of_one_record(mentions: Sequence[Mention], clauses: Clauses) -> Iterator[list[Mention]]:
    group: list[Mention] = []
    for mention in mentions:
        clause = clauses.at(mention.start)
        if group:
            sentence, since = clause.sentence, group[-1].end
            is_apart = clause.thought >= since and sentence.passage.form != "row"
            # "A to B" is a way or a change, but "A is assigned to B" says something of A.
            is_a_way = sentence.has(Cue.CHANGE) or not sentence.content(since, mention.start)
            is_apart = is_apart or (is_a_way and sentence.has(Cue.TOWARD, since, mention.start))
            if is_apart or any(sentence.has(cue, since, mention.start) for cue in _SEPARATING):
                yield group
                group = []
        group.append(mention)
    if group:
        yield group


def _continues(clause: Clause, first: Mention, inherited: Subject, named: list[Referent]) -> bool:
    """Whether these names add to the subject before: "It is at...", "- Carrier: DHL"."""
    sentence = clause.sentence
    if not inherited or any(new.keys & old.keys for new in named for old in inherited):
        return False
    if any(len(group) > 1 for group in inherited.groups) or not clause.asserts:
        return False
    if sentence.has(Cue.OTHER, 0, first.start) or sentence.has(Cue.NOT, 0, first.start):
        return False
    if sentence.has(Cue.SAME, 0, min(first.start, sentence.ends[0])):
        return True
    if sentence.word_before(first.start) == "at" and sentence.words[0] not in _SPEAKERS:
        return True
    before = set(sentence.content(clause.start, first.start))
    return any(before & cell.field.stems for cell in first.referent.cells[:5])


def _exclude(one: Referent, other: Referent) -> bool:
    return bool(one.keys and other.keys) and one.clashes(other) and not one.are_parts_of_one(other)


def _are_wishes(group: list[Mention], clause: Clause, evidence: Evidence) -> bool:
    sentence = clause.sentence
    return sentence.has(Cue.THEIRS) and all(
        evidence.said.with_words(sentence.words_in(mention.start, mention.end)) for mention in group
    )
