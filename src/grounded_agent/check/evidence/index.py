"""Finding entries by a word or a value that they hold."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from datetime import UTC, date, datetime, timedelta, timezone, tzinfo
from functools import cached_property

from grounded_agent.check.evidence.records import Entry, Fact, Scalar
from grounded_agent.check.language import ENGLISH, UNKNOWN, calendar, detect
from grounded_agent.check.reading.dates import relative_words, whole_day
from grounded_agent.check.reading.spelled import has_number_words
from grounded_agent.check.reading.value import NUMERIC, Value
from grounded_agent.check.reading.values import DIGIT, read_values

_PLAIN_NUMBER = re.compile(r"-?\d{1,30}(?:\.\d{1,30})?")
_DIGIT_RUN = re.compile(r"\d{3,}")
_SIGN_OF_ADDRESS = re.compile(r"@|://|\.[a-z]{2}")
_EPOCH_SECONDS = range(10**9, 22 * 10**8)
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

    def __init__(
        self, today: date | None = None, zone: tzinfo | None = None, *, is_prose: bool = False
    ) -> None:
        self._today, self._zone, self._is_prose = today, zone, is_prose
        self._entries: dict[Hashable, Entry] = {}

    def entry(self, raw: Scalar) -> Entry:
        key = raw if type(raw) is str else (type(raw), raw)  # or else True would be 1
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
        found = defaultdict(list)
        for entry in self._entries.values():
            values = entry.values = self._values(entry)
            for value in values:
                held = value, entry
                found["kind", "number" if value.kind in NUMERIC else value.kind].append(held)
                for key in keys_of(value):
                    found[key].append(held)
                for key in _other_keys(value):
                    found[key].append(held)
        return found

    def _values(self, entry: Entry) -> list[Value]:
        raw, folded = entry.raw, entry.folded
        if folded is None:
            is_number = isinstance(raw, int | float) and not isinstance(raw, bool)
            return self._number(raw, 0) if is_number else []  # type: ignore[arg-type]
        text, words = folded.lower, entry.words
        if _PLAIN_NUMBER.fullmatch(text):
            return self._number(float(text) if "." in text else int(text), len(text))
        language = detect(words, ENGLISH) if self._is_prose else ENGLISH
        if not (
            DIGIT.search(text)
            or has_number_words(words, language)
            or not relative_words().isdisjoint(words)
            or not calendar.NAMED_HOURS.keys().isdisjoint(words)
            or _SIGN_OF_ADDRESS.search(text)
        ):
            return []
        if "," in text and not self._is_prose and text.strip("0123456789,.") == "":
            language = UNKNOWN
        values = read_values(folded.cased, words, language, self._today)
        if not self._is_prose:
            for value in values:
                if value.kind == "time":  # data uses the 24-hour clock
                    value.readings = value.readings[:1]
        parts = [part for value in values for part in value.parts if part.kind != "date"]
        return values + parts + self._in_customers_zone(values)

    def _number(self, number: float, length: int) -> list[Value]:
        values = [Value("number", 0, length, (round(number, 9),))]
        if number >= _EPOCH_SECONDS.start and isinstance(number, int):
            for seconds in (number, number // 1000):
                if seconds in _EPOCH_SECONDS:
                    moment = datetime.fromtimestamp(seconds, UTC).astimezone(self._zone or UTC)
                    values += _moment(moment, 0, length)
        return values

    def _in_customers_zone(self, values: list[Value]) -> list[Value]:
        if not self._zone or len(values) < 2:
            return []
        moments = []
        for day, time in zip(values, values[1:], strict=False):  # noqa: RUF007
            if day.kind == "date" and time.zones and day.readings[0].weekday is not None:
                if not (day.readings[0].year and abs(time.zones[0]) < 24):
                    continue
                zone = timezone(timedelta(hours=time.zones[0]))
                midnight = datetime(*day.readings[0][:3], tzinfo=zone)
                moment = midnight + timedelta(minutes=time.readings[0])
                moments += _moment(moment.astimezone(self._zone), day.start, time.end)
        return moments


def _moment(moment: datetime, start: int, end: int) -> list[Value]:
    hours = (moment.utcoffset() or timedelta()) / timedelta(hours=1)
    return [
        Value("date", start, end, (whole_day(moment.date()),)),
        Value("time", start, end, (moment.hour * 60 + moment.minute,), zones=(hours,)),
    ]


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
