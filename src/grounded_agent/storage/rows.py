"""A turn as text, in the parts that are read or changed on their own."""

import json
from typing import Any, NamedTuple, Self

from grounded_agent.storage.saved import SavedTurn
from grounded_agent.types.results import plain_data


class Row(NamedTuple):
    body: str
    widget: str | None
    paused: str | None

    @classmethod
    def of(cls, turn: SavedTurn) -> Self:
        body = turn.to_dict()
        widget, paused = body.pop("widget"), body.pop("paused")
        return cls(as_text(body), widget and as_text(widget), paused and as_text(paused))

    def turn(self) -> SavedTurn:
        parts = {"widget": self.widget, "paused": self.paused}
        read = {name: text and json.loads(text) for name, text in parts.items()}
        return SavedTurn.from_dict(json.loads(self.body) | read)


def as_text(value: Any) -> str:
    """JSON in ASCII, so that NUL and lone surrogates fit any database in any encoding."""
    return json.dumps(value, separators=(",", ":"), default=plain_data)
