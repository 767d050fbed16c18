"""Finding entries by a word or a value that they hold."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from datetime import tzinfo
from functools import cached_property

from grounded_agent.check.evidence.held import values_in
from grounded_agent.check.evidence.records import UNREAD, Entry, Fact, Scalar
from grounded_agent.check.reading.value import NUMERIC, Value

_DIGIT_RUN = re.compile(r"\d{3,}")
PHONE_TAIL = 7


def keys_of(value: Value) -> Iterable[Hashable]:
    """Values that may be equal share a key."""
    if value.kind == "date":
        return {("day", day.day) for day in value.readings}
    if value.kind == "time":
        return [("time", minutes) for minutes in value.readings]
    if value.kind == "phone":
        return [("phone", value.readings[0][-PHONE_TAIL:])]
    if value.kind in NUMERIC:
        return [abs(number) for number in value.readings]
    return value.readings


class Index:
    """Fill it first: each way of finding entries is built when it is first used."""

    def __init__(self, zone: tzinfo | None = None) -> None:
        self._zone = zone
        self._entries: dict[object, Entry] = {}

    def adopt(self, sentence: Entry) -> Entry:
        """Our own copy of a sentence that is read already."""
        if sentence.raw not in self._entries:
            self._entries[sentence.raw] = sentence.without_cells()
        return self._entries[sentence.raw]

    def entry(self, raw: Scalar) -> Entry:
        key: object = raw if type(raw) is str else (type(raw), raw)  # or else True would be 1
        entry = self._entries.get(key)
        if entry is None:
            entry = self._entries[key] = Entry(raw)
        return entry

    @cached_property
    def by_word(self) -> dict[str, list[Entry]]:
        found = defaultdict(list)
        for entry in self._entries.values():
            for word in set(entry.words):
                found[word].append(entry)
        return dict(found)

    @cached_property
    def by_words(self) -> dict[tuple[str, ...], list[Entry]]:
        """By all their words."""
        found: dict[tuple[str, ...], list[Entry]] = {}
        for entry in self._entries.values():
            if entry.words:
                found.setdefault(tuple(entry.words), []).append(entry)
        return found

    def with_words(self, words: Iterable[str]) -> list[Entry]:
        wanted = set(words)
        fewest: list[Entry] = min((self.by_word.get(w, []) for w in wanted), key=len, default=[])
        return [entry for entry in fewest if wanted.issubset(entry.words)]

    def with_phrase(self, words: list[str]) -> list[Entry]:
        phrase = f" {' '.join(words)} "
        return [entry for entry in self.with_words(words) if phrase in f" {' '.join(entry.words)} "]

    def facts(self, key: Hashable) -> Iterator[Fact]:
        for value, entry in self._by_key.get(key, ()):
            for cell in entry.cells:
                yield Fact(value, cell)

    def of_kind(self, kind: str) -> list[tuple[Value, Entry]]:
        """Numbers with and without units are all of the kind `number`."""
        return self._by_key.get(("kind", kind), [])

    def numbers_between(self, low: float, high: float) -> Iterator[Fact]:
        """Whatever their sign."""
        sizes = self._sizes
        for at in range(bisect_left(sizes, low), bisect_right(sizes, high)):
            yield from (fact for fact in self.facts(sizes[at]) if fact.value.kind in NUMERIC)

    @cached_property
    def _sizes(self) -> list[float]:
        return sorted({abs(n) for value, _ in self.of_kind("number") for n in value.readings})

    def read(self) -> None:
        """Give each entry its `values`."""
        self.of_kind("")

    @cached_property
    def _by_key(self) -> dict[Hashable, list[tuple[Value, Entry]]]:
        found: dict[Hashable, list[tuple[Value, Entry]]] = defaultdict(list)
        for entry in self._entries.values():
            if entry.values is UNREAD:
                entry.values = values_in(entry, None, self._zone, is_prose=False)
            for value in entry.values:
                held = value, entry
                found["kind", "number" if value.kind in NUMERIC else value.kind].append(held)
                for key in keys_of(value):
                    found[key].append(held)
                for key in _other_keys(value):
                    found[key].append(held)
        return found


def _other_keys(value: Value) -> Iterable[Hashable]:
    """Those of the values that are a part of this one, or another way to write it."""
    first = value.readings[0]
    if value.kind == "date":
        return [first.year] if first.year else ()
    if value.kind == "id":
        return [int(digits) for digits in _DIGIT_RUN.findall(first) if len(digits) <= 30]
    if value.kind == "phone":
        return [int(first)]
    if value.kind == "url":
        return [first.partition("/")[0]] if "/" in first else ()
    if value.kind == "number" and isinstance(first, int) and first >= 10 ** (PHONE_TAIL - 1):
        return [("phone", f"{first % 10**PHONE_TAIL:07}")]
    return ()
