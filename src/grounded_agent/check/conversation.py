"""A conversation as evidence."""

from collections.abc import Sequence

from grounded_agent.check.evidence import Evidence
from grounded_agent.check.evidence.records import Document
from grounded_agent.types import ConversationMessage
from grounded_agent.types.feeds import Feed


def add_feed(evidence: Evidence, feed: Feed) -> None:
    for result in feed.results:
        evidence.add_result(result["id"], result["name"], result["data"], result["arguments"])
    if all(result["data"] for result in feed.results):
        evidence.add_retelling(feed.text, Document("tool", second_hand=True))
    else:  # for some result, the curator's words are all that there is
        evidence.add_result(None, None, feed.text)


def add_history(evidence: Evidence, messages: Sequence[ConversationMessage]) -> None:
    """The user's words and each turn's feed. Where a turn has none, its reply stands in."""
    has_feed = False
    for message in messages:
        if feed := message.feed:
            add_feed(evidence, feed)
            has_feed = True
        elif message.role in ("system", "developer"):
            evidence.add_prompt(message.text)
        elif message.role == "user" and not message.tool_outputs:
            evidence.add_question(message.text)
            has_feed = False
        elif message.role == "assistant" and not (has_feed or message.tool_calls):
            evidence.add_retelling(message.text, Document("history", second_hand=True))
