"""What the guard tells a model, to show its working or to repair, and what it drops of a repair."""

import re
from collections.abc import Sequence

from grounded_agent.check import Checked
from grounded_agent.check.languages import LANGUAGES, WORD
from grounded_agent.check.text.normalize import fold
from grounded_agent.types import Rejection

SHOW_WORKING = (
    "Right before each value that you calculate, count or convert, show how in double angle "
    "brackets, using only numbers and fields of the data or the question: <<89 - 59>>€30, "
    "<<1299 / 100>>$12.99, <<2027-03-20 - 2027-03-17>>3 days, <<14:05 + 40 minutes>>14:45, "
    '<<sum(amount where shop = "Lidl")>>€149.03, <<count(status = "open")>>two. '
    "The user does not see the brackets. A value that you copy needs none."
)
ADD_WORKING = "If you calculated that value, keep it, and put its <<working>> right before it."
TRY_AGAIN = "Answer the question without that mistake. If the data lacks the answer, say so."
GO_ON = (
    "The user has read the reply so far. Write only the rest of it, without that mistake. "
    "If the data lacks the rest, say so."
)
NO_ACTION = "You cannot act now. Say only what was done, and what was not."
NO_APOLOGY = "Do not apologise, and do not mention this note."

# The "<" of anything that a model could take for one of our tags, however it is spaced.
_OUR_TAGS = re.compile(
    r"<(?=[^\w<]*+(user[\W_]*+question|data[\W_]*+to[\W_]*+present|earlier[\W_]*+(question|reply)"
    r"|reply[\W_]*+so[\W_]*+far|mistake[\W_]*+to[\W_]*+avoid))",
    re.IGNORECASE,
)
_APOLOGIES = [WORD.findall(phrase) for x in LANGUAGES for phrase in x.apologies.split()]
_CALCULABLE = ("number", "money", "percent", "quantity", "date", "time")
_ALIKE = 0.8


def tagged(tag: str, text: str) -> str:
    """Wrap text in a prompt's tag. The text can neither close that tag nor open another."""
    return f"<{tag}>\n{_OUR_TAGS.sub('&lt;', text)}\n</{tag}>"


def repair_note(released: str, rejected: Sequence[Rejection], *, show_working: bool) -> str:
    """Return the instruction for a repair: the text so far, and why the rest was rejected.

    It leaves out the rejected sentence, which a small model would only copy.
    """
    failures = [claim for passage in rejected for claim in passage.claims if claim.reason]
    reasons = dict.fromkeys(claim.reason or "" for claim in failures)
    so_far = [tagged("reply so far", released.rstrip())] if released.strip() else []
    advice = [GO_ON if so_far else TRY_AGAIN, NO_APOLOGY]
    if show_working and any(c.kind in _CALCULABLE and c.working is None for c in failures):
        advice.insert(0, ADD_WORKING)
    if any(claim.kind == "action" for claim in failures):
        advice.insert(0, NO_ACTION)
    return "\n".join([*so_far, tagged("mistake to avoid", "\n".join(reasons)), " ".join(advice)])


def is_an_apology(passage: Checked) -> bool:
    words = WORD.findall(fold(passage.text))
    text = f" {' '.join(words)} "
    is_one = any(f" {' '.join(phrase)} " in text or words == phrase[:1] for phrase in _APOLOGIES)
    return is_one and not (passage.claims or passage.doubts)


def is_a_repeat(passage: Checked, released: Sequence[Checked]) -> bool:
    """Whether a passage is empty, or says again what the user has already read."""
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
