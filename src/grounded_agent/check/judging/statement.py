"""One value in its clause, and what is known of it so far."""

from collections.abc import Sequence
from functools import cached_property
from itertools import islice

from grounded_agent.check.binding.clauses import Clause
from grounded_agent.check.binding.fields import Wording
from grounded_agent.check.evidence import Cell, Evidence, Fact
from grounded_agent.check.judging.finding import Finding
from grounded_agent.check.language import Cue
from grounded_agent.check.matching import Likeness
from grounded_agent.check.reading.value import Value
from grounded_agent.types.claims import PASSING, Source, Verdict

MAX_SOURCES = 40


class Statement:
    def __init__(self, value: Value, clause: Clause, evidence: Evidence) -> None:
        self.value, self.clause, self.evidence = value, clause, evidence
        self.sentence = clause.sentence
        self.fact: Fact | None = None
        """The one that supports it."""
        self.miss: tuple[Fact, Likeness] | None = None
        """The first that has the value, but will not do."""

    @cached_property
    def wording(self) -> Wording:
        return Wording(self.value, self.clause, self.evidence)

    @cached_property
    def rivals(self) -> list[Cell]:
        return list(islice(self.wording.rivals(), MAX_SOURCES))

    @property
    def counts_a_field(self) -> bool:
        """As "bag" does in "one bag"."""
        after = self.wording.after
        named = self.wording.named_fields if after else []
        return any(field.sort == "count" and field.stems & after for field in named)

    def follows(self, cue: Cue) -> bool:
        return self.sentence.leads(cue, self.value.start) is not None

    def finding(self, verdict: Verdict, sources: Sequence[Source] = (), why: str = "") -> Finding:
        value = self.value
        cells = [self.fact.cell] if self.fact else [] if verdict in PASSING else self.rivals
        unique = list(dict.fromkeys(sources))[:MAX_SOURCES]
        return Finding(value.start, value.end, value.kind, verdict, unique, why, cells)
