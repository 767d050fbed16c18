"""The words that answer an approval, whether they are typed or spoken."""

import re
from collections.abc import Sequence

from grounded_agent.guard.translations import WORDS

YES = ("yes", "yeah", "yep", "go ahead", "do it", "i approve", "i confirm", "confirm")
NO = (
    *("no", "nope", "dont", "dont do it", "dont do that", "do not"),
    *("stop", "cancel", "cancel that", "no way", "never mind"),
)
POLITE = ("please", "thanks", "thank you", "okay", "ok", "sure", "and")

TYPED_YES = (*YES, "y", "approve", *(words["yes"] for words in WORDS.values()))
TYPED_NO = (*NO, "n", "decline", *(words["no"] for words in WORDS.values()))


def read_answer(
    text: str,
    yes: Sequence[str] = TYPED_YES,
    no: Sequence[str] = TYPED_NO,
    polite: Sequence[str] = POLITE,
) -> bool | None:
    """Return True for a plain yes, False for a plain no, and None for anything else.

    The page does the same in `approval.js`, with these words.
    """
    words = " ".join(answer_words(text)) + " "
    if _is_only(yes, polite, words) and not re.search("[?\uff1f]", text):
        return True
    return False if _is_only(no, polite, words) else None


def answer_words(text: str) -> list[str]:
    return re.findall(r"\w+", re.sub("['\u2019]", "", text.lower()))


def _is_only(phrases: Sequence[str], polite: Sequence[str], words: str) -> bool:
    """Return whether `words` is one or more of `phrases`, with only polite words beside."""
    one, other = ("|".join(map(re.escape, choices)) for choices in (phrases, polite))
    is_all = re.fullmatch(f"(?:(?:{one}|{other}) ){{1,8}}", words)
    return bool(is_all and re.search(rf"\b(?:{one}) ", words))
