"""Making a repaired reply read as one: a model that is told to go on often starts over."""

from collections.abc import Sequence

from grounded_agent.check import Checked
from grounded_agent.check.languages import LANGUAGES, WORD
from grounded_agent.check.text.normalize import fold

_APOLOGIES = [WORD.findall(phrase) for x in LANGUAGES for phrase in x.apologies.split()]
_ALIKE = 0.8


def is_an_apology(passage: Checked) -> bool:
    words = WORD.findall(fold(passage.text))
    text = f" {' '.join(words)} "
    is_one = any(f" {' '.join(phrase)} " in text or words == phrase[:1] for phrase in _APOLOGIES)
    return is_one and not (passage.claims or passage.doubts)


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
