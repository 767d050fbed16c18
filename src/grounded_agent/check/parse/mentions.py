"""Finding the data's names and ids in a sentence, whole or shortened."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice

from grounded_agent.check.evidence import Cell, Evidence
from grounded_agent.check.evidence.document import Document, Words
from grounded_agent.check.evidence.records import KEY
from grounded_agent.check.languages import DEFAULT, Cue, key_words
from grounded_agent.check.limits import LONGEST_NAME, MAX_MATCHES, MAX_RECORDS
from grounded_agent.check.parse.sentence import Sentence
from grounded_agent.check.subjects import Referent
from grounded_agent.check.text.split import is_abbreviation

_WITHIN_A_NAME = frozenset(["", " ", "-", "'", " & ", "&", ". ", ".", "  "])

Labels = list[tuple[Document, Words]]


@dataclass(slots=True, eq=False)
class Mention:
    start: int
    end: int
    referent: Referent
    has_other_number: bool = False
    """It is the 9 of "9 Mill Road", where the data has "6 Mill Road"."""


@dataclass(slots=True)
class Mentions:
    names: list[Mention] = field(default_factory=list)
    labels: list[Mention] = field(default_factory=list)
    """Values of the data that may as well be ordinary words here: "red", "delivered"."""
    parts: list[Mention] = field(default_factory=list)
    """Ordinary words that are a part of some name: "the earbuds"."""
    unknown: list[tuple[range, list[int]]] = field(default_factory=list)
    """Runs of capitalised words that are no name in the data, and the words in no such name."""


class Finder:
    def __init__(self, evidence: Evidence) -> None:
        self._evidence = evidence
        self._referents: dict[Hashable, Referent] = {}

    def referent(self, key: Hashable, find: Callable[[], list[Cell]]) -> Referent:
        """`find` is called only the first time that this key comes."""
        if key not in self._referents:
            self._referents[key] = Referent(find(), self._evidence)
        return self._referents[key]

    def find(self, sentence: Sentence) -> Mentions:
        found = Mentions()
        valued: set[int] = set()
        for value in sentence.values:
            if not (value.is_ambiguous and value.kind == "date"):
                valued.update(sentence.between(value.start, value.end))
        wholes = dict(self._wholes(sentence, valued))
        covered = {at for whole in wholes for at in whole}
        for run in _capitalised_runs(sentence, valued):
            rest = [at for at in run if at not in covered]
            if not rest:
                continue
            if mentions := self._shortened(sentence, run):
                found.names += mentions
                start, end = mentions[0].start, mentions[0].end
                for whole in list(wholes):
                    if sentence.starts[whole.start] < end and start < sentence.ends[whole.stop - 1]:
                        del wholes[whole]
                continue
            found.unknown.append((run, rest))
            if len(rest) < len(run) and rest[-1] - rest[0] == len(rest) - 1:
                found.names += self._shortened(sentence, range(rest[0], rest[-1] + 1))
        for whole, labels in wholes.items():
            mention = self._mention(sentence, whole, labels, "whole")
            is_name = _reads_as_a_name(sentence, whole, mention.referent.cells)
            (found.names if is_name else found.labels).append(mention)
        found.names.sort(key=lambda mention: mention.start)
        if sentence.values:
            taken = covered.union(valued, *(sentence.between(m.start, m.end) for m in found.names))
            found.parts += self._parts(sentence, taken)
        return found

    def _wholes(self, sentence: Sentence, valued: set[int]) -> Iterator[tuple[range, Labels]]:
        """From left to right, the longest runs of words that are all of a value in the data."""
        words, since = sentence.words, 0
        beginnings: dict[str, list[Document]] = {}
        for result in self._evidence.results:
            for word in result.label_lengths.keys() & words:
                beginnings.setdefault(word, []).append(result)
        for at, word in enumerate(words) if beginnings else ():
            if at < since or word not in beginnings:
                continue
            results = beginnings[word]
            longest = max(result.label_lengths[word] for result in results)
            for stop in range(min(at + min(longest, LONGEST_NAME), len(words)), at, -1):
                key = tuple(words[at:stop])
                labels = [(result, key) for result in results if key in result.labels]
                if not labels and sentence.language.is_unspaced and stop - at > 2:
                    labels = _before_a_bracket(key, results)
                if stop - at == 1 and _is_only_spelled_alike(sentence, at, labels):
                    break
                if labels and _stands_alone(sentence, range(at, stop), valued):
                    yield range(at, stop), labels
                    since = stop
                    break

    def _shortened(self, sentence: Sentence, run: range) -> list[Mention]:
        """The name that these words are a part of, and any wrong number that stands with it."""
        language, evidence = sentence.language, self._evidence
        if sentence.words[run.start] in language.function:
            run = run[1:]
        words = sentence.words[run.start : run.stop]
        is_plain = all(
            word in language.everyday or len(word) < 2 or sentence.stems[at] in evidence.key_stems
            for at, word in zip(run, words, strict=True)
        )
        if not words or (is_plain and not _is_number(sentence, run.stop)):
            return []
        labels = [(r, label) for r in evidence.results for label in r.labels_with(words)]
        if not labels:
            return [] if is_plain else self._in_prose(sentence, run) or self._plural(sentence, run)
        # "the Aurora headphones", where there is an Aurora speaker too, and "iPhone 15"
        whole = run
        while whole.stop < len(sentence.words) and _adjoin(sentence, whole.stop):
            last, word = sentence.words[whole.stop - 1 : whole.stop + 1]
            if word.isdigit():
                fewer = [one for one in labels if _beside(one[1], last, 1) == word]
            else:
                fewer = [one for one in labels if word in one[1] and len(one[1]) < 9]
            if not fewer or word in language.function:
                break
            labels, whole = fewer, range(whole.start, whole.stop + 1)
        if any(
            value.start < sentence.ends[whole.stop - 1] < value.end for value in sentence.values
        ):
            return self._shortened_alone(sentence, run, is_plain)
        if is_plain and whole == run:
            return []
        mention = self._mention(sentence, whole, labels, "part")
        return [mention, *_other_numbers(sentence, whole, labels, mention.referent)]

    def _shortened_alone(self, sentence: Sentence, run: range, is_plain: bool) -> list[Mention]:
        words = sentence.words[run.start : run.stop]
        labels = [(r, label) for r in self._evidence.results for label in r.labels_with(words)]
        return [] if is_plain else [self._mention(sentence, run, labels, "part")]

    def _plural(self, sentence: Sentence, run: range) -> list[Mention]:
        """As "two Halos", of "Halo Headphones"."""
        *words, last = sentence.words[run.start : run.stop]
        if len(last) < 5 or not last.endswith("s") or sentence.language.is_ordinary(last[:-1]):
            return []
        if last[:-1] in sentence.language.weekdays:
            return []
        words.append(last[:-1])
        labels = [(r, label) for r in self._evidence.results for label in r.labels_with(words)]
        return [self._mention(sentence, run, labels, "part")] if labels else []

    def _in_prose(self, sentence: Sentence, run: range) -> list[Mention]:
        words, evidence = sentence.words[run.start : run.stop], self._evidence
        start, end = sentence.starts[run.start], sentence.ends[run.stop - 1]
        if all(map(sentence.language.is_ordinary, words)):
            return []

        def find() -> list[Cell]:
            documents = (*evidence.results, *evidence.prompts)
            cells = (cell for document in documents for cell in document.sentences_with(words))
            return [cell for cell in cells if _has_a_capital(str(cell.raw), words[0])]

        referent = self.referent(("prose", *words), find)
        return [Mention(start, end, referent)] if referent.cells else []

    def _parts(self, sentence: Sentence, taken: set[int]) -> Iterator[Mention]:
        evidence, forms = self._evidence, dict[str, int]()
        for at, word in enumerate(sentence.words):
            if len(word) > 2 and at not in taken and sentence.is_content(at):
                forms[word] = forms[word[:-1] if word[-1] == "s" else f"{word}s"] = at
        found: dict[int, Labels] = {}
        for result in evidence.results:
            for form in result.labels_by_word.keys() & forms:
                labels = result.labels_by_word[form][:MAX_MATCHES]
                found.setdefault(forms[form], []).extend((result, label) for label in labels)
        for at in sorted(found):
            if sentence.stems[at] not in evidence.key_stems:
                yield self._mention(sentence, range(at, at + 1), found[at], "word")

    def _mention(self, sentence: Sentence, run: range, labels: Labels, how: str) -> Mention:
        words = sentence.words[run.start : run.stop]

        def find() -> list[Cell]:
            cells = [cell for result, label in labels for cell in result.labels[label]]
            # A record that only lists a name, as of a place nearby, is not what the name means.
            titles = [cell for cell in cells if not cell.field.is_list]
            notes = (
                c for result in {r: None for r, _ in labels} for c in result.sentences_with(words)
            )
            cells += islice(notes if how != "word" else (), MAX_RECORDS)
            return titles if any(cell.field.key.has("name") for cell in titles[:20]) else cells

        referent = self.referent((how, *words), find)
        return Mention(sentence.starts[run.start], sentence.ends[run.stop - 1], referent)


def tells_its_row(mention: Mention) -> bool:
    """Whether a label is what the rows of a list are told apart by, as a category may be."""
    fields = [cell.field for cell in mention.referent.cells[:20] if not cell.is_prose]
    return all((len(f.path) == 1 < len(f.cells) and f.is_distinct) or f.path == KEY for f in fields)


def _before_a_bracket(words: Words, results: list[Document]) -> Labels:
    """In text with no spaces, a name may be given without the branch in brackets after it."""
    return [
        (result, label)
        for result in results
        for label in result.labels_by_word.get(words[-1], ())[:MAX_MATCHES]
        if label[: len(words)] == words
        and str(result.labels[label][0].raw)[len("".join(words)) :].lstrip()[:1] in "(\uff08"
    ]


def _is_only_spelled_alike(sentence: Sentence, at: int, labels: Labels) -> bool:
    """Whether an everyday word in lower case is a row's symbol in capitals: "cost" and COST."""
    word = sentence.words[at]
    cells = [result.labels[label][0] for result, label in labels]
    is_a_symbol = all(str(c.raw).isupper() and c is c.record.title and len(word) < 5 for c in cells)
    is_lower = sentence.cased[sentence.starts[at]].islower()
    return bool(cells) and is_a_symbol and is_lower and word in sentence.language.everyday


def _stands_alone(sentence: Sentence, run: range, valued: set[int]) -> bool:
    """A name may hold a number, as in "45 Park Lane", but is no value and cuts through none."""
    start, end = sentence.starts[run.start], sentence.ends[run.stop - 1]
    if valued.isdisjoint(run):
        is_a_month = any((v.start, v.end) == (start, end) for v in sentence.values)
        return not is_a_month and (len(run) > 1 or not sentence.language.is_unspaced)
    if not any(at not in valued and sentence.is_content(at) for at in run):
        return False
    return not any(
        value.start < end < value.end
        or (value.start < start < value.end and sentence.text[value.start] != "#")
        for value in sentence.values
    )


def _reads_as_a_name(sentence: Sentence, run: range, cells: Sequence[Cell]) -> bool:
    cells = [cell for cell in cells[:5] if not cell.is_prose]
    texts = [str(cell.raw) for cell in cells]
    words = sentence.words[run.start : run.stop]
    if not texts[0].isascii() and texts[0].lower() == texts[0].upper():  # a script with no capitals
        return True
    if len("".join(words)) < 2:
        return False
    if all(text.islower() or "_" in text for text in texts):
        return _is_capitalised_brand(sentence, run, cells)
    if len(words) == 1 and any(words[0] in key_words(role) for role in ("true", "false", "null")):
        return False
    everyday = sentence.language.everyday
    start, end = sentence.starts[run.start], sentence.ends[run.stop - 1]
    if any(word not in everyday and word not in DEFAULT.everyday for word in words):
        is_lower = sentence.cased[start:end] == sentence.text[start:end]
        if len(run) > 1 or not is_lower or sentence.cased == sentence.text:
            return True
        is_title = all(cell is cell.record.title for cell in cells[:5])
        return is_title and not sentence.language.is_ordinary(words[0])
    if sum(map(sentence.is_content, run)) > 1:
        return True
    return not sentence.cased[start + sentence.opens(start) : end].islower()


def _is_capitalised_brand(sentence: Sentence, run: range, cells: Sequence[Cell]) -> bool:
    """As in "your Visa", where one of several rows has `brand: "visa"`."""
    start, field = sentence.starts[run.start], cells[0].field
    is_written_so = sentence.cased[start].isupper() and sentence.leads(Cue.THE, start) is not None
    is_a_word = sentence.language.is_ordinary(sentence.words[run.start])
    return is_written_so and not is_a_word and len(field.cells) > 1 and field.is_distinct


def _other_numbers(
    sentence: Sentence, run: range, labels: Labels, referent: Referent
) -> Iterator[Mention]:
    """A number beside a name, where each of the data's names has another in that place."""
    for at, inner, side in ((run.start - 1, run.start, -1), (run.stop, run.stop - 1, 1)):
        if _is_number(sentence, at) and _adjoin(sentence, max(at, inner)) and len(run) > (side < 0):
            theirs = [_beside(label, sentence.words[inner], side) for _, label in labels[:50]]
            if all(word.isdigit() and word != sentence.words[at] for word in theirs):
                yield Mention(sentence.starts[at], sentence.ends[at], referent, True)


def _beside(label: Words, word: str, side: int) -> str:
    at = label.index(word) + side if word in label else -1
    return label[at] if 0 <= at < len(label) else ""


def _is_number(sentence: Sentence, at: int) -> bool:
    """Whether this word is a whole number with no unit."""
    span = (sentence.starts[at], sentence.ends[at]) if 0 <= at < len(sentence.words) else None
    return any(
        (v.start, v.end) == span and v.kind == "number" and not v.is_spelled
        for v in sentence.values
    )


def _has_a_capital(text: str, word: str) -> bool:
    """Whether the text, too, writes this word as a name."""
    at = text.lower().find(word)
    return at < 0 or not text[at : at + len(word)].islower()


def _adjoin(sentence: Sentence, at: int) -> bool:
    gap = sentence.text[sentence.ends[at - 1] : sentence.starts[at]]
    is_an_end = gap == ". " and (
        not is_abbreviation(sentence.words[at - 1])
        or sentence.words[at] in sentence.language.everyday
    )
    return gap in _WITHIN_A_NAME and not is_an_end


def _capitalised_runs(sentence: Sentence, valued: set[int]) -> Iterator[range]:
    cased, words, ends = sentence.cased, sentence.words, sentence.ends
    run = range(0)
    for at, start in enumerate(sentence.starts):
        if cased[start : ends[at]] == words[at] or at in valued:
            continue
        if cased[start - 1 : start].isdigit():  # "3BR"
            continue
        if len(words[at]) == 1 and words[at] in sentence.language.function and at != run.stop:
            continue
        if run and at == run.stop and _adjoin(sentence, at):
            run = range(run.start, at + 1)
        else:
            yield from [run] if run else ()
            run = range(at, at + 1)
    yield from [run] if run else ()
