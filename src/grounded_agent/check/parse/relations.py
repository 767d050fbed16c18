"""Finding relations."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from grounded_agent.check.assertions import Assertion
from grounded_agent.check.evidence import Evidence
from grounded_agent.check.parse.clauses import Clauses
from grounded_agent.check.parse.context import Topic
from grounded_agent.check.parse.mentions import Mentions


class Relations:
    def __init__(self, evidence: Evidence) -> None:
        self._evidence = evidence

    def find(
        self,
        clauses: Clauses,
        found: Mentions,
        inherited: Topic,
        others: Sequence[Assertion[Any]],
        make: Callable[..., Assertion[Any]],
    ) -> Iterator[Assertion[Any]]:
        yield from ()
