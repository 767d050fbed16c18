"""The check: text and tool results in, claims out. It does no I/O and asks no model.

`pipeline` runs the stages, each a package that uses only those before it:

- `language`: word lists, units and calendars.
- `reading`: a text as passages and typed values.
- `evidence`: results as *records*, whose *fields* hold *cells*. A *fact* is a value in a cell.
- `matching`: the facts that have the same value as a claim.
- `binding`: the *subject* of each clause, which is the records that its names pick.
- `judging`: a verdict on each value. Its *rivals* are the cells that it should have matched, and a
  *stranger* is a name that the data lacks.
"""

from grounded_agent.check.checker import Checked, Checker
from grounded_agent.check.evidence import Evidence
from grounded_agent.check.whole import verify

__all__ = ["Checked", "Checker", "Evidence", "verify"]
