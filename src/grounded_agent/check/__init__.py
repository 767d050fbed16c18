"""The check: text and tool results in, claims out. It does no I/O and asks no model.

    text -> split -> lex -> parse -> assertions -> rules -> claims
                                \\-- evidence --/

`languages` holds all the words, `text` reads values, and `evidence` indexes the results. `parse`
turns each clause into assertions, and `rules` judges those without seeing the text.
"""

from grounded_agent.check.checker import Checked, Checker
from grounded_agent.check.evidence import Evidence
from grounded_agent.check.options import Checks
from grounded_agent.check.whole import verify

__all__ = ["Checked", "Checker", "Checks", "Evidence", "verify"]
