"""A turn as text, in the parts that are read or changed on their own."""

import json
from collections.abc import Sequence
from typing import Any, NamedTuple, Self

from grounded_agent.storage.saved import SavedTurn
from grounded_agent.threads import run_in_thread_if
from grounded_agent.types.large import free_in_pieces, is_large, parsed_in_pieces, printed_in_pieces
from grounded_agent.types.results import plain_data

INLINE_CHARS = 250_000
"""More stored text than this is read in a thread, so that other turns go on."""

_ENCODER = json.JSONEncoder(separators=(",", ":"), default=plain_data)


class Row(NamedTuple):
    body: str
    widget: str | None
    paused: str | None

    @classmethod
    def of(cls, turn: SavedTurn) -> Self:
        body = turn.to_dict()
        widget, paused = body.pop("widget"), body.pop("paused")
        return cls(as_text(body), widget and _long_text(widget), paused and _long_text(paused))

    def turn(self) -> SavedTurn:
        parts = {"widget": self.widget, "paused": self.paused}
        read = {name: text and parsed_in_pieces(text) for name, text in parts.items()}
        return SavedTurn.from_dict(json.loads(self.body) | read)


async def read_turns(rows: Sequence[Row]) -> list[SavedTurn]:
    chars = sum(len(text) for row in rows for text in row if text)
    return await run_in_thread_if(chars > INLINE_CHARS, lambda: [row.turn() for row in rows])


async def discard(unwanted: list[Any]) -> None:
    """Free JSON that was read from a store. The list should hold the last references to it."""
    await run_in_thread_if(is_large(unwanted), lambda: free_in_pieces(unwanted))


def as_stored(value: Any) -> Any:
    """A copy, as it would come back from a store."""
    return parsed_in_pieces(_long_text(value))


def as_text(value: Any) -> str:
    """JSON in ASCII, so that NUL and lone surrogates fit any database in any encoding."""
    return _ENCODER.encode(value)


def _long_text(value: Any) -> str:
    """`as_text` for what may hold whole results."""
    return printed_in_pieces(value, _ENCODER)
