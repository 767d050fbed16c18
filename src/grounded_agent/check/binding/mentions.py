"""Finding the data's names in a sentence, whole or shortened."""

from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, field

from grounded_agent.check.binding.subjects import Mention, Referent
from grounded_agent.check.evidence import Cell, Evidence
from grounded_agent.check.evidence.records import Entry
from grounded_agent.check.language import ENGLISH
from grounded_agent.check.reading.passages import is_abbreviation
from grounded_agent.check.reading.sentence import Sentence

LONGEST_NAME = 16
_WITHIN_A_NAME = frozenset([" ", "-", "'", " & ", "&", ". ", ".", "  "])


@dataclass
class Mentions:
    names: list[Mention] = field(default_factory=list)
    hints: list[Mention] = field(default_factory=list)
    """Values of the data that may as well be ordinary words here: "red", "delivered"."""
    words: list[Mention] = field(default_factory=list)
    """Ordinary words that are a part of some name: "the earbuds"."""
    misnumbered: list[Mention] = field(default_factory=list)
    """The 9 of "9 Mill Road", where the data has "6 Mill Road"."""
    strangers: list[tuple[range, list[int]]] = field(default_factory=list)
    """Runs of capitalised words that are no name in the data, and those that no name explains."""


class Finder:
    def __init__(self, evidence: Evidence) -> None:
        self._evidence = evidence
        self._referents: dict[Hashable, Referent] = {}
        self._lengths: dict[str, set[int]] = {}
        for words in evidence.data.by_words:
            self._lengths.setdefault(words[0], set()).add(min(len(words), LONGEST_NAME))

    def referent(self, key: Hashable, cells: Iterable[Cell]) -> Referent:
        """`cells` is read only the first time that this key comes."""
        if key not in self._referents:
            self._referents[key] = Referent(list(cells))
        return self._referents[key]

    def find(self, sentence: Sentence) -> Mentions:
        found = Mentions()
        valued: set[int] = set()
        for value in sentence.values:
            words = sentence.between(value.start, value.end)
            valued.update(words)
            if sentence.starts[words.start : words.start + 1] == [value.start]:
                valued.add(words.start)  # "8MP" is no name
        wholes = dict(self._wholes(sentence, valued))
        covered = {at for whole in wholes for at in whole}
        for run in _capitalised_runs(sentence, valued):
            rest = [at for at in run if at not in covered]
            if not rest:
                continue
            if mention := self._shortened(sentence, run, valued):
                found.names.append(mention)
                if number := _other_number(sentence, mention):
                    found.misnumbered.append(number)
                for whole in [w for w in wholes if run.start <= w.start and w.stop <= run.stop]:
                    del wholes[whole]
                continue
            found.strangers.append((run, rest))
            is_gapless = rest[-1] - rest[0] == len(rest) - 1
            if len(rest) < len(run) and is_gapless:
                mention = self._shortened(sentence, range(rest[0], rest[-1] + 1), valued)
                found.names += [mention] if mention else []
        for whole, entries in wholes.items():
            mention = self._mention(sentence, whole, entries, "whole")
            (found.names if _reads_as_a_name(sentence, whole, entries) else found.hints).append(
                mention
            )
        found.names.sort(key=lambda mention: mention.start)
        found.words += self._loose_words(sentence, covered | valued)
        return found

    def _wholes(self, sentence: Sentence, valued: set[int]) -> Iterator[tuple[range, list[Entry]]]:
        """From left to right, the longest runs of words that are all of a value in the data."""
        words, since = sentence.words, 0
        for at, word in enumerate(words):
            if at < since or word not in self._lengths:
                continue
            for length in sorted(self._lengths[word], reverse=True):
                run = range(at, at + length)
                entries = self._evidence.data.by_words.get(tuple(words[at : at + length]))
                if entries and run.stop <= len(words) and _stands_alone(sentence, run, valued):
                    yield run, entries
                    since = run.stop
                    break

    def _shortened(self, sentence: Sentence, run: range, valued: set[int]) -> Mention | None:
        if sentence.words[run.start] in sentence.language.function_words:
            run = run[1:]
        words = sentence.words[run.start : run.stop]
        everyday = sentence.language.everyday
        if all(
            word in everyday or len(word) < 2 or sentence.stems[at] in self._evidence.key_stems
            for at, word in zip(run, words, strict=True)
        ):
            return None
        entries = self._evidence.data.with_words(words)
        is_unknown = not (entries or all(map(sentence.language.is_ordinary, words)))
        if is_unknown and self._evidence.prose_words.issuperset(words):
            entries = [e for e in self._evidence.prose.with_words(words) if _has_capital(e, words)]
        # "the Aurora headphones", where there is an Aurora speaker too
        while entries and run.stop < len(sentence.words) and run.stop not in valued:
            word = sentence.words[run.stop]
            fewer = [entry for entry in entries if word in entry.words and len(entry.words) < 9]
            if not (fewer and sentence.is_content(run.stop) and _adjoin(sentence, run.stop)):
                break
            entries, run = fewer, range(run.start, run.stop + 1)
        return self._mention(sentence, run, entries, "part") if entries else None

    def _loose_words(self, sentence: Sentence, taken: set[int]) -> Iterator[Mention]:
        by_word, keys = self._evidence.data.by_word, self._evidence.key_stems
        for at, word in enumerate(sentence.words):
            if at in taken or len(word) < 3:
                continue
            entries = by_word.get(word) or by_word.get(word.removesuffix("s"))
            entries = entries or by_word.get(f"{word}s")
            if entries and sentence.is_content(at) and sentence.stems[at] not in keys:
                yield self._mention(sentence, range(at, at + 1), entries, "word")

    def _mention(self, sentence: Sentence, run: range, entries: list[Entry], how: str) -> Mention:
        key = how, *sentence.words[run.start : run.stop]
        referent = self.referent(key, (cell for entry in entries for cell in entry.cells))
        return Mention(sentence.starts[run.start], sentence.ends[run.stop - 1], referent)


def _stands_alone(sentence: Sentence, run: range, valued: set[int]) -> bool:
    """A name may hold a number, as in "45 Park Lane", but is no value and cuts through none."""
    if valued.isdisjoint(run):
        return any(not sentence.words[at].isdigit() for at in run)
    start, end = sentence.starts[run.start], sentence.ends[run.stop - 1]
    if any(value.start < end < value.end for value in sentence.values):
        return False
    if any(v.start < start < v.end and sentence.text[v.start] != "#" for v in sentence.values):
        return False
    return any(at not in valued and sentence.is_content(at) for at in run)


def _reads_as_a_name(sentence: Sentence, run: range, entries: list[Entry]) -> bool:
    if not any(entry.folded and entry.folded.cased != entry.folded.lower for entry in entries):
        return False
    words = sentence.words[run.start : run.stop]
    if words in (["true"], ["false"], ["yes"], ["no"], ["none"], ["i"]):
        return False
    everyday = sentence.language.everyday
    start, end = sentence.starts[run.start], sentence.ends[run.stop - 1]
    if any(word not in everyday and word not in ENGLISH.everyday for word in words):
        is_lower = sentence.cased[start:end] == sentence.text[start:end]
        if len(run) > 1 or not is_lower or sentence.cased == sentence.text:
            return True
        cells = [cell for entry in entries for cell in entry.cells[:5]]
        return not sentence.language.is_ordinary(words[0]) and all(
            c is c.record.title for c in cells
        )
    if sum(map(sentence.is_content, run)) > 1:
        return True
    return not sentence.cased[start + sentence.opens(start) : end].islower() and end - start > 1


def _other_number(sentence: Sentence, name: Mention) -> Mention | None:
    words = sentence.between(name.start, name.end)
    first = words.start
    if len(words) < 2 or not first:
        return None
    if not sentence.words[first - 1].isdigit() or not _adjoin(sentence, first):
        return None
    theirs = [cell.entry.words[:2] for cell in name.referent.cells[:50]]
    if all(
        w[0].isdigit() and w[0] != sentence.words[first - 1] and w[1:] == [sentence.words[first]]
        for w in theirs
    ):
        return Mention(sentence.starts[first - 1], sentence.ends[first - 1], name.referent)
    return None


def _has_capital(entry: Entry, words: list[str]) -> bool:
    """Whether the text, too, writes these words as a name."""
    assert entry.folded
    return entry.folded.cased[entry.folded.lower.find(words[0])].isupper()


def _adjoin(sentence: Sentence, at: int) -> bool:
    gap = sentence.text[sentence.ends[at - 1] : sentence.starts[at]]
    return gap in _WITHIN_A_NAME and (gap != ". " or is_abbreviation(sentence.words[at - 1]))


def _capitalised_runs(sentence: Sentence, valued: set[int]) -> Iterator[range]:
    first = None
    cased = sentence.cased
    for at, start in enumerate(sentence.starts):
        word = cased[start : sentence.ends[at]]
        is_capital = word != sentence.words[at] and at not in valued and word != "I"
        if first is not None and not (is_capital and _adjoin(sentence, at)):
            yield range(first, at)
            first = None
        if is_capital and first is None:
            first = at
    if first is not None:
        yield range(first, len(sentence.words))
