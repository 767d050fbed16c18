"""Messages that have no subject of their own, and so can only answer the last reply."""

import re
from collections.abc import Sequence

from grounded_agent.types import ConversationMessage

MAX_WORDS = 8
_NUMBER = re.compile(r"\d+(st|nd|rd|th)?")
_WORDS = frozenset(
    """
    yes yeah yep yup y no nope nah n ok okay sure fine right correct exactly maybe please
    ja nein oui non si sí sim não
    first second third fourth fifth last former latter other next same both neither either all none
    one ones two three four five six seven eight nine ten number option
    the a that this those these it them its thats is and or of not just only then
    do dont go ahead take want i id ill lets with
    """.split()  # noqa: SIM905
)


def asker_of(message: str, history: Sequence[ConversationMessage]) -> str | None:
    """The id of the agent that spoke last, if the message is such a follow-up."""
    words = re.findall(r"\w+", re.sub("['\u2019]", "", message[:200].lower()))
    is_bare = all(word in _WORDS or _NUMBER.fullmatch(word) for word in words)
    is_an_id = re.fullmatch(r"\W*[\w-]*\d[\w-]*\W*", message[:200], re.ASCII) and message.isascii()
    replies = [earlier.text for earlier in history if earlier.role == "assistant"]
    if not (replies and (is_bare or is_an_id) and len(words) <= MAX_WORDS):
        return None
    signature = re.match(r"\[(.*?)\] ", replies[-1])
    return signature[1] if signature else None
