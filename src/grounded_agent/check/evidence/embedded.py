"""JSON within a text, with the place of each value. It may be in Python's spelling, or cut."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from grounded_agent.check.evidence.limits import MAX_DEPTH, too_deep
from grounded_agent.check.evidence.records import Scalar
from grounded_agent.check.language.patterns import lazy


@dataclass(slots=True)
class Excerpt:
    """A value, and where it stands in the text that it came from."""

    value: Scalar
    start: int
    end: int


_OPENING = lazy(r"""\{\s{0,200}+["']|\[\s{0,200}+(?:[{"']|\[\s{0,200}+[{"'\d])|^\[[-\d\]]""")
_TOKEN = lazy(
    r"""[\s,:]*+(?:(?P<open>[{\[])|(?P<close>[}\]])|(?P<string>"(?:[^"\\\n]++|\\.)*+"|"""
    r"""'(?:[^'\\\n]++|\\.)*+')|(?P<number>-?\d{1,30}+(?:\.\d{1,30}+)?(?:[eE][-+]?\d{1,2})?)"""
    r"""(?=[\s,}\]])|(?P<word>true|false|null|True|False|None|NaN|nan)\b)"""
)
_WORDS = {"true": True, "false": False}


def embedded_json(text: str) -> Iterator[tuple[int, int, Any]]:
    """The start, the end and the data of each object or array."""
    at = 0
    while opening := _OPENING().search(text, at):
        data, at, is_whole = _parse(text, opening.start())
        if is_whole or (data and at - opening.start() > 40):
            yield opening.start(), at, data


def _parse(text: str, at: int) -> tuple[Any, int, bool]:
    top: list[Any] = []
    open_ones: list[Any] = [top]
    key: str | None = None
    while token := _TOKEN().match(text, at):
        at, inner = token.end(), open_ones[-1]
        if token["close"]:
            open_ones.pop()
            key = None
            if len(open_ones) == 1:
                return top[0], at, True
            continue
        item: Any = {"{": {}, "[": []}[token["open"]] if token["open"] else _scalar(token)
        if isinstance(inner, list):
            inner.append(item)
        elif key is not None:
            inner[key], key = item, None
        elif isinstance(item, Excerpt):
            key = str(item.value)
        else:
            break
        if token["open"]:
            open_ones.append(item)
            if len(open_ones) > MAX_DEPTH:
                raise too_deep()
    return top[0], at, False


def _scalar(token: re.Match[str]) -> Excerpt:
    if number := token["number"]:
        return Excerpt(
            int(number) if number.lstrip("-").isdigit() else float(number), *token.span("number")
        )
    if token["word"]:
        return Excerpt(_WORDS.get(token["word"].lower()), *token.span("word"))
    start, end = token.span("string")
    text = token["string"][1:-1]
    if "\\" in text:
        try:
            text = json.loads(token["string"], strict=False)
        except ValueError:
            text = text.replace("\\n", "\n").replace("\\", "")
    return Excerpt(text, start + 1, end - 1)
