"""Citation markers, such as "[2]", "[Source 1, 3]" and "[returns-policy]"."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice

from grounded_agent.check.assertions import Cites
from grounded_agent.check.evidence import Evidence
from grounded_agent.check.evidence.passages import SLUG, CitablePassage, label_of
from grounded_agent.check.parse.sentence import Sentence
from grounded_agent.check.values import Value

_MOST_MARKERS = 12  # in a sentence
_MARKER = re.compile(r"(?<![:=] )\[\^?([^\[\]\n]{1,80})\](?!\()")
_NUMBERS = re.compile(r"([A-Za-z]{3,8} ?)?[1-9]\d?(?:[,;\u2013-] ?\1?[1-9]\d?){0,5}")
_SEPARATOR = re.compile(r"[,;] ?")
_PREFIX = re.compile(r"^[A-Za-z]{3,8}: ?")


class Citations:
    """Makes the assertions of one reply's markers. Without passages to cite, it makes none."""

    def __init__(self, evidence: Evidence) -> None:
        self._evidence = evidence
        self._before: tuple[list[tuple[str, Value]], list[CitablePassage]] = ([], [])
        """The last sentence's values and citations, for a marker that follows its full stop."""

    def find(self, sentence: Sentence, values: Sequence[Value]) -> Iterator[tuple[int, Cites]]:
        """Yield each marker, with its place in the folded text."""
        passage, folded = sentence.passage, sentence.folded
        stated = [(passage.text[slice(*folded.original(v.start, v.end))], v) for v in values]
        (earlier, cited_earlier), self._before = self._before, (stated, [])
        if "[" not in passage.text or passage.form == "json" or not self._evidence.passages:
            return
        found = islice(_MARKER.finditer(passage.text, passage.body), _MOST_MARKERS)
        markers = [(match, named) for match in found if (named := self._named_by(match))]
        opening = 0
        while passage.form == "more" and opening < len(markers):
            since = markers[opening - 1][0].end() if opening else 0
            if any(map(str.isalnum, passage.text[since : markers[opening][0].start()])):
                break
            opening += 1
        groups = (markers[:opening], earlier, cited_earlier), (markers[opening:], *self._before)
        for group, said, beside in groups:
            beside += (one for _, named in group for some in named for one in some)
            for match, named in group:
                cited = [one for some in named for one in some]
                own = said if match is group[-1][0] else ()
                cites = Cites(match.span(), cited, not all(named), beside, own)
                yield folded.place_of(match.start()), cites

    def _named_by(self, marker: re.Match[str]) -> list[list[CitablePassage]]:
        """For each source that a marker names, the passages that it may be."""
        passages = self._evidence.passages
        if by_label := [one for one in passages if label_of(marker[1]) in one.labels]:
            return [by_label]
        if not _NUMBERS.fullmatch(marker[1]):
            return self._named_by_ids(_SEPARATOR.split(_PREFIX.sub("", marker[1])))
        if any(marker[0] in str(one.document.data) for one in passages):
            return []  # it may be copied from a passage, which has its own footnotes
        labels: list[int] = []
        for part in _SEPARATOR.split(marker[1]):
            ends = [int(end) for end in re.findall(r"\d+", part)]
            labels += range(min(ends), max(ends) + 1)
        return [[one for one in passages if str(label) in one.labels] for label in labels]

    def _named_by_ids(self, ids: list[str]) -> list[list[CitablePassage]]:
        """Return nothing unless each is a passage's label, or a made-up id of the same form."""
        passages = self._evidence.passages
        named = [[one for one in passages if label_of(id) in one.labels] for id in ids]
        unknown = (id for id, some in zip(ids, named, strict=True) if not some)
        return named if all(map(self._is_made_up, unknown)) else []

    def _is_made_up(self, id: str) -> bool:
        evidence = self._evidence
        if not (SLUG.fullmatch(id) and any(one.has_a_slug for one in evidence.passages)):
            return False
        documents = (*evidence.results, *evidence.prompts, *evidence.messages)
        return not any(id in str(document.data) for document in documents)
