"""What a turn's presenter was shown, in the form that travels with the history."""

from dataclasses import dataclass, field
from typing import Any, TypedDict


class ShownResult(TypedDict):
    id: str
    name: str
    arguments: dict[str, Any]
    data: Any
    """The result, less what the curator left out. `{}` keeps the place of an item in a list."""


@dataclass(frozen=True)
class Feed:
    results: list[ShownResult] = field(default_factory=list)
    text: str = ""
    """The curator's own words, where it did not print the results as they are."""

    def block(self) -> dict[str, Any]:
        return {"feed": {"results": self.results, "text": self.text}}
