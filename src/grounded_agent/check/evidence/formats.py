"""Data that a tool gives as text: JSON, Python's repr and YAML, with the place of each value."""

import ast
import json
import re
import threading
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta, timezone
from itertools import accumulate
from typing import Any

from grounded_agent.check.evidence.records import Scalar
from grounded_agent.check.limits import MAX_DEPTH, too_deep
from grounded_agent.errors import TooLargeError


@dataclass(slots=True)
class Located:
    """A value, and where it stands in the text that it came from."""

    value: Scalar
    start: int
    end: int


Layout = tuple[int, int, Any]
"""The start and the end of some data within a text, and the data."""

_OPENING = re.compile(
    r"""(?P<json>\{\s{0,200}+"|\[\s{0,200}+(?:[{"]|\[\s{0,200}+[{"\d])|^\[[-\d\]])"""
    r"""|\{\s{0,200}+['\d]|\[\s{0,200}+(?:\[\s{0,200}+)?(?:['(]|[\w.]{1,60}\()|^\(['\d(]"""
    r"|(?<![\w.])[A-Z]\w{1,60}\(\w{1,60}="
)
_JSON_TOKEN = re.compile(
    r'[\s,:]*+(?:(?P<open>[{\[])|(?P<close>[}\]])|(?P<string>"(?:[^"\\\n]++|\\.)*+")'
    r"|(?P<number>-?[0-9]{1,30}+(?:\.[0-9]{1,30}+)?(?:[eE][-+]?[0-9]{1,2})?)(?=[\s,}\]])"
    r"|(?P<word>true|false|null|NaN)\b)"
)
_PYTHON_STRING = re.compile(r"""'(?:[^'\\\n]++|\\.)*+'|"(?:[^"\\\n]++|\\.)*+\"""")
_PYTHON_TOKEN = re.compile(_PYTHON_STRING.pattern + r"|[][(){}]")
_FIRST_FIELD = re.compile(r"\w{1,60}=")
_FIELD_GAP = re.compile(rf"({_PYTHON_STRING.pattern})|(?<!,) (?=\w{{1,60}}=)")
# As in the log line `status=open`, whose word would be lost.
_BARE_WORD = re.compile(r"(?:^|,)\w++=(?!(?:True|False|None)\b)[^\W\d][\w.]*+(?!\()")
_ENUM_REPR = re.compile(r"<[\w.]{1,80}: ('[^'\n]{0,80}'|\d{1,20})>")
_BAD_ESCAPE = re.compile(r"""\\(?![\\'"nrtxuU])""")
_PARSING = threading.Lock()  # `ast.parse` is not thread-safe in Python 3.11
_LONGEST_REPR, _MOST_TRIES = 2_000_000, 20
_YAML_START = re.compile(r"(?:---\n)?(?:- )*['\"]?[\w][\w .()/'\"-]{0,60}:\s|- [^\n:]{1,80}\n- ")
_YAML_WORDS = {"true": True, "false": False, "null": None, "~": None, "": None}
_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,29})(\.[0-9]{1,30})?")


def embedded_data(text: str) -> Iterator[Layout]:
    """Each JSON or Python value that holds others. JSON may be cut off."""
    if fields := _read_fields(text):
        yield 0, len(text), fields
        return
    at, failures = 0, 0
    while opening := _OPENING.search(text, at):
        start = opening.start()
        data, at, is_whole = (
            _read_json(text, start) if opening["json"] else (None, start + 1, False)
        )
        if not is_whole and failures < _MOST_TRIES:
            found = _read_python(text, start)
            data, at, is_whole = (*found, True) if found else (data, at, False)
            failures += not found
        if is_whole or (data and at - start > 40):
            yield start, at, data


def _read_json(text: str, at: int) -> tuple[Any, int, bool]:
    """The standard parser gives no places, and nothing of a text that is cut."""
    top: list[Any] = []
    open_ones: list[Any] = [top]
    key: str | None = None
    while token := _JSON_TOKEN.match(text, at):
        at, inner, kind = token.end(), open_ones[-1], token.lastgroup
        if kind == "close":
            open_ones.pop()
            key = None
            if len(open_ones) == 1:
                return top[0], at, True
            continue
        item: Any = _json_scalar(token) if kind != "open" else {} if token["open"] == "{" else []
        if isinstance(inner, list):
            inner.append(item)
        elif key is not None:
            inner[key], key = item, None
        elif kind == "string":
            key = item.value
        else:
            break
        if kind == "open":
            open_ones.append(item)
            if len(open_ones) > MAX_DEPTH:
                raise too_deep()
    return top[0], at, False


def _json_scalar(token: re.Match[str]) -> Located:
    written = token["string"]
    if written is None:
        kind = token.lastgroup or 0
        read = json.loads if kind == "word" else _number
        return Located(read(token[kind]), *token.span(kind))
    start, end = token.span("string")
    try:
        text = json.loads(written, strict=False) if "\\" in written else written[1:-1]
    except ValueError:
        text = written[1:-1]
    return Located(text, start + 1, end - 1)


def _number(written: str) -> float:
    return int(written) if written.lstrip("-").isdigit() else float(written)


def _read_fields(text: str) -> Any:
    """Read `id='A' size=2`, which is how `str` prints a pydantic model."""
    if not _FIRST_FIELD.match(text) or len(text) > _LONGEST_REPR or "\n" in text:
        return None
    fields = _FIELD_GAP.sub(lambda found: found[1] or ",", text)
    if fields == text or _BARE_WORD.search(_PYTHON_STRING.sub("''", fields)):
        return None
    found = _read_python(f"R({fields})", 0, shift=-2)
    return found[0] if found and found[1] == len(text) + 3 else None


def _read_python(text: str, start: int, shift: int = 0) -> tuple[Any, int] | None:
    depth = 0
    for token in _PYTHON_TOKEN.finditer(text, start, start + _LONGEST_REPR):
        depth += (token[0] in "[({") - (token[0] in "])}")
        if depth > MAX_DEPTH:
            return None
        if depth <= 0:
            break
    else:
        return None
    written = _ENUM_REPR.sub(lambda m: f"{m[1]} ".rjust(len(m[0])), text[start : token.end()])
    # The parser would print a warning about these.
    is_odd = re.search(r"\d[a-df-z]", _PYTHON_TOKEN.sub("", written))
    if is_odd or _BAD_ESCAPE.search(written.replace("\\\\", "")):
        return None
    try:
        with _PARSING:
            tree = ast.parse(written, mode="eval")
        return _Repr(written, start + shift).read(tree.body), token.end()
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


class _Repr:
    """Reads a syntax tree as data. Nothing is run, and a call counts as its arguments."""

    def __init__(self, written: str, offset: int) -> None:
        encoded = written.encode()
        self._offset = offset
        self._lines = [0, *accumulate(map(len, encoded.splitlines(keepends=True)))]
        # The tree counts bytes.
        sizes = () if written.isascii() else (len(character.encode()) for character in written)
        self._places = {place: at for at, place in enumerate(accumulate(sizes), 1)}

    def read(self, node: ast.expr) -> Any:
        match node:
            case ast.List(items) | ast.Tuple(items) | ast.Set(items):
                return [self.read(item) for item in items]
            case ast.Dict(keys, values):
                pairs = ((self.read(key), v) for key, v in zip(keys, values, strict=True) if key)
                return {str(getattr(key, "value", "")): self.read(value) for key, value in pairs}
            case ast.Constant(str(text)):
                place = self._located(text, node)
                return Located(text, place.start + 1, place.end - 1)
            case ast.Constant(int() | float() | None as value):
                return self._located(value, node)
            case ast.UnaryOp(ast.USub(), ast.Constant(int() | float() as number)):
                return self._located(-number, node)
            case ast.Call():
                return self._call(node)
            case ast.Name() | ast.Attribute() | ast.Constant():
                return self._located(None, node)
        raise ValueError("It is code, and no data.")

    def _call(self, node: ast.Call) -> Any:
        name = getattr(node.func, "attr", None) or getattr(node.func, "id", "")
        if name in ("date", "time", "datetime"):
            try:
                return self._located(_moment(name, node), node)
            except (TypeError, OverflowError, AttributeError) as error:
                raise ValueError("It is no date.") from error
        given = [self.read(argument) for argument in node.args]
        named = {keyword.arg or "": self.read(keyword.value) for keyword in node.keywords}
        if named:
            return {str(at): value for at, value in enumerate(given)} | named
        return given[0] if len(given) == 1 else given

    def _located(self, value: Scalar, node: ast.expr) -> Located:
        start = self._lines[node.lineno - 1] + node.col_offset
        end = self._lines[(node.end_lineno or 1) - 1] + (node.end_col_offset or 0)
        return Located(value, *(self._offset + self._places.get(at, at) for at in (start, end)))


def _moment(name: str, node: ast.Call) -> str:
    numbers = [ast.literal_eval(argument) for argument in node.args]
    if name != "datetime":
        parts: list[Any] = [*numbers, 0, 0] if name == "date" else [2000, 1, 1, *numbers]
        return datetime(*parts).isoformat().split("T")[name == "time"]
    zone = "".join(ast.unparse(keyword.value) for keyword in node.keywords)
    offset = re.search(r"(days=-1, )?seconds=(\d+)", zone)
    seconds = int(offset[2]) - 86_400 * bool(offset[1]) if offset else 0
    is_aware = offset or "utc" in zone.lower()
    moment = datetime(*numbers)
    return moment.replace(tzinfo=timezone(timedelta(0, seconds)) if is_aware else None).isoformat()


def read_yaml(text: str) -> Any:
    """The data, or None if this is no YAML or would lose words as such."""
    if "\n" not in text.strip() or not _YAML_START.match(text.lstrip("\n")) or "\ufeff" in text:
        return None
    import yaml

    try:
        events = yaml.parse(text, getattr(yaml, "CBaseLoader", yaml.BaseLoader))
        data = _from_events(events, text)
    except TooLargeError:
        raise
    except (yaml.YAMLError, ValueError):
        return None
    items = data if isinstance(data, list) else [data]
    # Such are Markdown's bullets with a label each, and one label above a paragraph.
    is_labelled = any(
        isinstance(item, dict) and len(item) == 1 and isinstance(next(iter(item.values())), Located)
        for item in items
    )
    return None if is_labelled or isinstance(data, Located) else data


def _from_events(events: Iterator[Any], text: str) -> Any:
    """Build the data without recursion. No tag is acted on, and no alias multiplies a list."""
    import yaml

    top: list[Any] = []
    open_ones: list[Any] = [top]
    anchors: dict[str, Any] = {}
    key, at = None, 0
    for event in events:
        if "#" in text[at : event.start_mark.index]:
            raise ValueError("It may be a heading, or an order's number.")
        at, inner = max(at, event.end_mark.index), open_ones[-1]
        item: Any
        if isinstance(event, yaml.CollectionEndEvent):
            open_ones.pop()
            continue
        if isinstance(event, yaml.ScalarEvent):
            item = _yaml_scalar(event, text)
        elif isinstance(event, yaml.AliasEvent):
            item = anchors.get(event.anchor or "")
            parts = (
                item.values() if isinstance(item, dict) else item if isinstance(item, list) else ()
            )
            is_flat = len(parts) < 50 and all(isinstance(part, Located) for part in parts)
            item = item if is_flat and not any(item is one for one in open_ones) else []
        elif isinstance(event, yaml.CollectionStartEvent):
            item = {} if isinstance(event, yaml.MappingStartEvent) else []
            open_ones.append(item)
            if len(open_ones) > MAX_DEPTH:
                raise too_deep()
        else:
            continue
        anchors[event.anchor or ""] = item
        if isinstance(inner, list):
            inner.append(item)
        elif key is not None:
            inner[key], key = item, None
        elif (
            not isinstance(event, yaml.ScalarEvent)
            or event.value in inner
            or event.value.count(" ") > 4
        ):
            raise ValueError("These are no keys.")
        else:
            key = event.value
    return top[0] if len(top) == 1 else top


def _yaml_scalar(event: Any, text: str) -> Located:
    start, end, value = event.start_mark.index, event.end_mark.index, event.value
    if event.style in ("'", '"'):
        return Located(value, start + 1, end - 1)
    if not event.style and value in _YAML_WORDS:
        return Located(_YAML_WORDS[value], start, end)
    if not event.style and re.search(r"\n *[-*] ", text[start:end]):
        raise ValueError("It is a nested list of Markdown.")
    return Located(_number(value) if _NUMBER.fullmatch(value) else value, start, end)
