"""The parts of a feed, and the record of it that travels with the history."""

from dataclasses import dataclass, field
from typing import Any, NotRequired, TypedDict


@dataclass(frozen=True)
class Section:
    """A piece of a feed's text. One that prints a result as it is knows the call and the data."""

    text: str
    call_id: str | None = None
    """None for any other text, such as a custom curator's."""
    data: Any = None
    """What is printed of the result, after it was cut to size."""
    cut_note: str = ""
    hides_data: bool = False
    """It prints the tool's text, although the result has structured data too."""


class ShownResult(TypedDict):
    id: str
    name: str
    arguments: dict[str, Any]
    data: Any
    """The result, less what the curator left out. `{}` keeps the place of an item in a list."""
    is_cut: NotRequired[bool]
    """Rows may be missing from `data`, since it was cut to size."""


@dataclass(frozen=True)
class ShownFeed:
    """What a turn's presenter was shown of each result. It is the evidence of later turns."""

    results: list[ShownResult] = field(default_factory=list)
    text: str = ""
    """The curator's own words, where it did not print the results as they are."""

    def block(self) -> dict[str, Any]:
        return {"feed": {"results": self.results, "text": self.text}}
