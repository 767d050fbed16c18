"""One result, prompt or message, with its indexes. Each is built when it is first used."""

import marshal
import re
import threading
from collections import OrderedDict
from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping, Set
from contextlib import suppress
from datetime import timedelta, timezone, tzinfo
from itertools import chain
from typing import Any
from zoneinfo import ZoneInfo

from grounded_agent.check.evidence.echoes import without_echoes
from grounded_agent.check.evidence.flags import Flag, flags_among
from grounded_agent.check.evidence.labels import languages_by_date_word
from grounded_agent.check.evidence.load import Contents
from grounded_agent.check.evidence.prose import Text
from grounded_agent.check.evidence.records import Cell, Fact, Field, Provenance
from grounded_agent.check.lazy import lazy
from grounded_agent.check.limits import CACHED_CHARS
from grounded_agent.check.text.normalize import words_of, words_of_each
from grounded_agent.check.text.words import read_key
from grounded_agent.check.values import CENTS, MICROS, Unit

Words = tuple[str, ...]

_ZONE_NAME = re.compile(r"[A-Z][a-z]{2,9}(?:/[A-Z][A-Za-z_-]{1,30}){1,2}")
_OFFSET = re.compile(r"(?:UTC|GMT)?([+-])(\d\d?)(?::?(\d\d))?")
_CODE = re.compile(r"\b[A-Z]{2,4}\b")
_MAY_BE_A_MOMENT = re.compile(
    r"\d(?:[:/]\d|[-.]\d\d?[-.]\d|\d{3}-\d\d(?!\d)|\d{9}| ?(?:[AaPp]\.?[Mm]|[hH]|[^\x00-\x7f]))"
)
_FIRST_UNIX_TIME = 10**9
_LARGEST_KEPT = CACHED_CHARS // 4


class Document:
    def __init__(self, provenance: Provenance, data: Any, arguments: Any, schema: Any) -> None:
        self.provenance, self.data = provenance, data
        self.arguments, self._schema = arguments, schema
        self.is_text = provenance.is_text

    @lazy
    def contents(self) -> Contents:
        contents = Contents(without_echoes(self.data, self.arguments), self.provenance)
        units = self._minor_units() if self._schema else {}
        for field in contents.fields if units else ():
            if unit := units.get("".join(field.path[-1:])):
                field.unit = unit._replace(currencies=(field.unit or unit).currencies)
                field.sort = "money"
        return contents

    @lazy
    def is_a_look_up(self) -> bool:
        """Whether the call only read, as its tool's name or a list for a result shows."""
        return read_key(self.provenance.tool or "").has("reads") or isinstance(self.data, list)

    @lazy
    def _strings(self) -> dict[str, list[Cell]]:
        found: dict[str, list[Cell]] = {}
        for field in self.contents.fields:
            for cell in field.cells:
                if type(cell.raw) is str:
                    found.setdefault(cell.raw, []).append(cell)
        return found

    @lazy
    def labels(self) -> dict[Words, list[Cell]]:
        """The cells with short strings, by all their words."""
        found: dict[Words, list[Cell]] = {}
        for words, cells in zip(
            map(tuple, words_of_each(self._strings)), self._strings.values(), strict=True
        ):
            found[words] = found[words] + cells if words in found else cells
        found.pop((), None)
        return found

    @lazy
    def labels_by_word(self) -> dict[str, list[Words]]:
        found: dict[str, list[Words]] = {}
        for words in self.labels:
            for word in words:
                if word not in found:
                    found[word] = [words]
                elif found[word][-1] is not words:
                    found[word].append(words)
        return found

    @lazy
    def label_lengths(self) -> dict[str, int]:
        """By its first word, the number of words in the longest label."""
        found: dict[str, int] = {}
        for words in self.labels:
            if found.get(words[0], 0) < len(words):
                found[words[0]] = len(words)
        return found

    @lazy
    def prose_words(self) -> Set[str]:
        texts = self.contents.texts
        return texts[0].words if len(texts) == 1 else self._texts_by_word.keys()

    @lazy
    def _texts_by_word(self) -> dict[str, list[Text]]:
        found: dict[str, list[Text]] = {}
        for text in self.contents.texts:
            for word in text.words:
                found.setdefault(word, []).append(text)
        return found

    def texts_with(self, word: str) -> list[Text]:
        if word not in self.prose_words:
            return []
        return self._texts_by_word[word] if self.contents.texts[1:] else self.contents.texts

    def labels_with(self, words: Collection[str]) -> list[Words]:
        """Those that have all of these words."""
        fewest: list[Words] = min((self.labels_by_word.get(w, []) for w in words), key=len)
        return [label for label in fewest if all(word in label for word in words)]

    def sentences_with(self, words: Collection[str]) -> list[Cell]:
        """Those that have all of these words."""
        fewest = min(map(self.texts_with, words), key=len)
        return [
            cell for text in fewest if text.words.issuperset(words) for cell in text.with_all(words)
        ]

    def cells_with(self, words: Set[str]) -> Iterable[Cell]:
        """Those of the labels that have any of these words, each of which is in some label."""
        labels = dict.fromkeys(
            label for word in sorted(words) for label in self.labels_by_word[word]
        )
        return chain.from_iterable(map(self.labels.__getitem__, labels))

    @lazy
    def numbers(self) -> dict[float, list[Cell]]:
        """The cells that are numbers, by their size."""
        found: dict[float, list[Cell]] = {}
        for field in self.contents.fields:
            for cell in field.cells:
                raw = cell.raw
                if type(raw) is int:
                    found.setdefault(abs(raw), []).append(cell)
                elif type(raw) is float:
                    found.setdefault(abs(round(raw, 9)), []).append(cell)
        return found

    @lazy
    def sorted_numbers(self) -> list[float]:
        return sorted(self.numbers)

    @lazy
    def moments(self) -> list[Fact]:
        """The dates and times in fields. The time of a timestamp follows its date."""
        texts = filter(_MAY_BE_A_MOMENT.search, self._strings)
        cells = [cell for text in texts for cell in self._strings[text]]
        cells += self.cells_with(self.labels_by_word.keys() & languages_by_date_word().keys())
        cells += (
            c for field in self.contents.fields if field.key.has("clock") for c in field.cells
        )
        cells += (c for n, same in self.numbers.items() if n >= _FIRST_UNIX_TIME for c in same)
        return [
            Fact(value, cell)
            for cell in dict.fromkeys(cells)
            for value in cell.values
            if value.kind in ("date", "time")
        ]

    @lazy
    def zones(self) -> list[tuple[Cell, tzinfo]]:
        """The time zones that the data names, as "Europe/Lisbon" or as an offset."""
        found: list[tuple[Cell, tzinfo]] = []
        for text, cells in self._strings.items():
            if "/" in text and _ZONE_NAME.fullmatch(text):
                with suppress(KeyError, OSError, ValueError):
                    found += [(cell, ZoneInfo(text)) for cell in cells]
        for field in self.contents.fields:
            if field.key.has("zone"):
                found += [(cell, zone) for cell in field.cells if (zone := _offset(cell.raw))]
        return found

    @lazy
    def fields_by_stem(self) -> dict[str, list[Field]]:
        found: dict[str, list[Field]] = {}
        for field in self.contents.fields:
            for stem in field.stems:
                found.setdefault(stem, []).append(field)
        return found

    @lazy
    def flags(self) -> dict[str, list[Flag]]:
        """By the first of their stems."""
        found: dict[str, list[Flag]] = {}
        for flag in flags_among(self.contents.fields):
            found.setdefault(min(flag.stems, default=""), []).append(flag)
        return found

    @lazy
    def codes(self) -> set[str]:
        """Words of a few capital letters, such as CA, ATL or MSFT."""
        return set(" ".join(_CODE.findall(" ".join(self._strings))).lower().split())

    @lazy
    def choices(self) -> dict[str, list[list[str]]]:
        """By a field's name, the words of the values that this result's schema allows."""
        lists = ((name, part.get("enum")) for name, part in self._properties)
        return {
            name: [words_of(c) for c in enum if isinstance(c, str)]
            for name, enum in lists
            if isinstance(enum, list)
        }

    def _minor_units(self) -> dict[str, Unit]:
        """By a field's name, the minor unit that its description in the schema gives."""
        found = {}
        for name, part in self._properties:
            described = read_key(str(part.get("description", "")))
            if described.has("minor") or described.has("micro"):
                found[name] = CENTS if described.has("minor") else MICROS
        return found

    @lazy
    def _properties(self) -> list[tuple[str, Mapping[str, Any]]]:
        schemas = self._schema if isinstance(self._schema, list) else [self._schema]
        schemas = [schema for schema in schemas if isinstance(schema, Mapping)]
        return [part for schema in schemas for part in _parts(schema, "", schema.get("$defs"))]


def _parts(schema: Any, name: str, definitions: Any) -> Iterator[tuple[str, Mapping[str, Any]]]:
    """Each part of a JSON Schema, with the name of the property that it describes."""
    if isinstance(schema, list):
        for part in schema:
            yield from _parts(part, name, definitions)
    elif isinstance(schema, Mapping):
        yield name, schema
        if isinstance(definitions, Mapping):
            target = definitions.get(str(schema.get("$ref")).rpartition("/")[2])
            yield from [(name, target)] if isinstance(target, Mapping) else ()
        for key, part in schema.items():
            if key == "properties" and isinstance(part, Mapping):
                for field, inner in part.items():
                    yield from _parts(inner, field, definitions)
            else:
                yield from _parts(part, name, definitions)


def _offset(raw: object) -> tzinfo | None:
    """A number is in hours, minutes or seconds, as its size shows."""
    minutes = 0.0
    if isinstance(raw, str) and (match := _OFFSET.fullmatch(raw)):
        minutes = (int(match[2]) * 60 + int(match[3] or 0)) * (-1 if match[1] == "-" else 1)
    elif isinstance(raw, int | float) and abs(raw) < 86_400:
        minutes = raw * 60 if abs(raw) <= 14 else raw if abs(raw) <= 14 * 60 else raw / 60
    return timezone(timedelta(minutes=minutes)) if 0 < abs(minutes) <= 14 * 60 else None


class _Cache:
    """The documents used last, so that a conversation's results are indexed once."""

    def __init__(self) -> None:
        self._kept: OrderedDict[Hashable, tuple[Document, int]] = OrderedDict()
        self._size, self._lock = 0, threading.Lock()

    def document(self, provenance: Provenance, parts: tuple[Any, Any, Any], size: int) -> Document:
        """`parts` are the data, the call's arguments and the schema."""
        try:
            packed = (
                parts[0] if provenance.is_text else size < _LARGEST_KEPT and marshal.dumps(parts, 2)
            )
        except ValueError:  # it holds objects
            packed = None
        if not packed or size >= _LARGEST_KEPT:
            return Document(provenance, *parts)
        key, size = (provenance, packed), len(packed) + 500
        with self._lock:
            if key in self._kept:
                self._kept.move_to_end(key)
                return self._kept[key][0]
            # A copy, since the caller may change its data later.
            document = Document(
                provenance, *(parts if provenance.is_text else marshal.loads(packed))
            )
            self._kept[key] = document, size
            self._size += size
            while self._size > CACHED_CHARS:
                self._size -= self._kept.popitem(last=False)[1][1]
        return document

    def clear(self) -> None:
        with self._lock:
            self._kept.clear()
            self._size = 0


cache = _Cache()
