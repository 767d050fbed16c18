"""Making a repaired reply read as one: a model that is told to go on often starts over."""

import re
from collections.abc import Sequence

from grounded_agent.check import Checked
from grounded_agent.check.language.folding import WORD, fold

_APOLOGY = re.compile(
    r"\b(?:apolog\w+(?= for|[.!])|sorry (?:for|about)"
    r"|(?:my|the|that|this|earlier|previous) (?:mistake|error)"
    r"|correct(?:ion|ed)|reply so far|entschuldig\w+|korrektur|desolee? pour|excusez|disculp\w+"
    r"|correccion)\b"
)
_ALIKE = 0.8


def is_an_apology(passage: Checked) -> bool:
    text = fold(passage.text)
    is_bare = WORD.findall(text) in (["sorry"], ["oops"], ["pardon"], ["perdon"])
    return not passage.claims and (is_bare or _APOLOGY.search(text) is not None)


def is_false_start(passage: Checked, released: Sequence[Checked]) -> bool:
    """Whether it is empty, or says again what the user has already read."""
    text = fold(passage.text)
    words = set(WORD.findall(text))
    if not words:
        return True
    stated = {fold(claim.text) for claim in passage.claims}
    if not stated <= {fold(claim.text) for earlier in released for claim in earlier.claims}:
        return False
    return any(_says_the_same(words, stated, earlier) for earlier in released)


def _says_the_same(words: set[str], stated: set[str], earlier: Checked) -> bool:
    theirs = set(WORD.findall(fold(earlier.text)))
    same_values = len(stated) > 1 and stated == {fold(claim.text) for claim in earlier.claims}
    return same_values or len(words & theirs) >= _ALIKE * len(words | theirs)
