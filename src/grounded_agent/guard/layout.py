"""Keeping a reply's Markdown whole where the gate cuts it, or joins a repair to it."""

import re
from collections.abc import Sequence

from grounded_agent.check import Checked
from grounded_agent.check.limits import MAX_HELD
from grounded_agent.check.text.split import Passage

_ENDS_IN_COLON = re.compile(r"[:\uff1a](?![-)(])[\W_]*\Z")
_TITLE = re.compile(r"\*\*[^*]+(?<![.!?])\*\*\s*")
_TABLE_RULE = re.compile(r"(?=.*\|)(?=.*-)[ |:-]+\s*")
_FENCE = re.compile(r"^ *(`{3,}(?=[^`]*$)|~{3,})", re.MULTILINE)
# Not within a word, where stars mask or multiply: j***@example.com, 2**10.
_OPENING = re.compile(r"(?<![\w*\\])(\*{1,3}(?=[^\s*])|_{1,2}(?=[^\s_])|~~(?=\S)|`+|\[)")
_NUMBER = re.compile(r"\d+(?=[.)][*_]{0,2} )")
_BLOCKS = ("item", "row", "heading")


def is_an_introduction(text: str) -> bool:
    return _ENDS_IN_COLON.search(text[-40:]) is not None


def leads_in(held: Sequence[Checked], released: Sequence[Checked]) -> bool:
    """Whether the last of the held passages makes no sense unless more follows it.

    Such are an introduction, a heading, a table's header, and a sentence within emphasis.
    """
    if len(held) > MAX_HELD:
        return False
    passage = held[-1].passage
    text = passage.text
    before = next((one.passage for one in (*released[-1:], *held[-2:-1])[::-1]), None)
    if not text.strip() or _TABLE_RULE.fullmatch(text):
        return len(held) > 1
    if _FENCE.match(text):
        return bool(open_fence("".join(one.text for one in (*released, *held))))
    if passage.form == "row" or (passage.form == "line" and " | " in text and text[-1] == "\n"):
        return before is None or "|" not in before.text
    is_a_title = passage.form == "heading" or (passage.form == "line" and _TITLE.fullmatch(text))
    if is_a_title or is_an_introduction(text):
        return True
    return text[-1] not in "\r\n" and _has_open_markup("".join(one.text for one in held))


def _has_open_markup(text: str) -> bool:
    line, at = text.rpartition("\n")[2], 0
    while opening := _OPENING.search(line, at):
        end = "]" if opening[0] == "[" else opening[0]
        if (at := line.find(end, opening.end())) < 0:
            return True
        at += len(end)
    return False


def open_fence(text: str) -> str:
    """Return the fence of a code block that the text leaves open, or ""."""
    fence = ""
    for found in _FENCE.findall(text):
        fence = found if not fence else "" if found.startswith(fence) else fence
    return str(fence)


def closing(text: str) -> str:
    """Return what ends a code block that the text leaves open, or ""."""
    fence = open_fence(text)
    return fence and "\n" * (not text.endswith("\n")) + f"{fence}\n"


def gap_after(text: str) -> str:
    """Return what a new paragraph needs between itself and the text."""
    text += (closed := closing(text))
    breaks = len(text) - len(text.rstrip("\n"))
    return closed + "\n" * max(0, 2 - breaks) if text.strip() else ""


def joint(released: Sequence[Checked], first: Checked) -> Checked | None:
    """Return the line breaks, if any, that the first passage of a repair needs before it."""
    line = next((one.passage for one in reversed(released) if one.passage.form != "more"), None)
    if line is None:
        return None
    form, is_in_line = first.passage.form, released[-1].text[-1:] not in "\r\n"
    if is_in_line:
        breaks = 0 if form not in _BLOCKS else 1 if form == line.form else 2
    else:  # prose right under a table or a list would be a part of it
        breaks = line.form in ("item", "row") and form == "line" and not first.passage.depth
    return markup("\n" * breaks) if breaks else None


def markup(text: str) -> Checked:
    """Return a passage of the gate's own, which states nothing."""
    return Checked(Passage(0, text, "more", 0, 0), [], [], [])


def renumbered(item: Checked, before: Sequence[Checked]) -> Checked:
    """Return a numbered item with the number that follows in its list."""
    passage = item.passage
    own, last = _number_of(passage), _item_before(passage, before)
    if own is None or last is None or (previous := _number_of(last)) is None:
        return item
    number = str(int(previous[0]) + 1)
    by = len(number) - len(own[0])
    moved = item.at(passage.start + by)
    changed = passage._replace(
        text=passage.text[: own.start()] + number + passage.text[own.end() :],
        body=passage.body + by,
        workings=tuple((at + by, working) for at, working in passage.workings),
    )
    return moved._replace(passage=changed)


def _number_of(passage: Passage) -> re.Match[str] | None:
    marker = passage.text[: passage.body] if passage.form == "item" else ""
    return None if re.search(r"\d\.\d", marker) else _NUMBER.search(marker)


def _item_before(item: Passage, before: Sequence[Checked]) -> Passage | None:
    """Return the last numbered item of the list that this one goes on, if there is one."""
    for earlier in (one.passage for one in reversed(before)):
        if earlier.form in ("more", "blank") or (
            earlier.depth > item.depth and earlier.form != "heading"
        ):
            continue
        if earlier.form != "item" or earlier.depth < item.depth:
            return None
        if earlier.is_numbered:  # bullets often follow a numbered item without an indent
            return earlier
    return None
