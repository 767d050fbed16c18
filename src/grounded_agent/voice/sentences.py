"""A turn's text in the pieces that are spoken."""

from collections.abc import Iterator
from typing import Literal

from grounded_agent.check.text.split import Splitter
from grounded_agent.types import Claim, TextEvent

Pieces = Literal["tokens", "sentences", "whole"]


class Sentences:
    def __init__(self, pieces: Pieces) -> None:
        """A gate gives `sentences`, which need not wait for the next word as `tokens` do.

        With `whole`, all is spoken in one piece at the end.
        """
        self._pieces, self._splitter = pieces, Splitter()
        self._text = ""
        self._claims: list[Claim] = []

    def feed(self, event: TextEvent) -> Iterator[TextEvent]:
        self._text += event.text
        self._claims += event.claims
        if self._pieces != "whole":
            yield from self._cut(event.text, last=self._pieces == "sentences")

    def end(self) -> Iterator[TextEvent]:
        if self._pieces == "whole" and self._text:
            yield TextEvent(self._text, tuple(self._claims))
        yield from self._cut("", last=True)

    def _cut(self, text: str, *, last: bool) -> Iterator[TextEvent]:
        for passage in self._splitter.feed(text, last=last):
            places = range(passage.start, passage.start + len(passage.text))
            yield TextEvent(passage.text, tuple(c for c in self._claims if c.start in places))
