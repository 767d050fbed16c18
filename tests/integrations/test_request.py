"""The order of a framework's events around gated text, and what all integrations share."""

import asyncio

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grounded_agent import Guard
from grounded_agent.errors import ConfigurationError
from grounded_agent.integrations.conversation import Conversation
from grounded_agent.integrations.request import End, GuardedRequest, Settings, Text

TRUE = ["Good choice! ", "It costs €89. ", "- Price: €89\n", "\n", "Anything else? "]
WRONG, REPAIR = "It weighs 731 g. ", "Its weight is not listed."


class Listed(GuardedRequest):
    """Its events are strings of text, and numbers for all else."""

    def __init__(self, answer):
        super().__init__(Settings(None, None), "test:model")
        self.answer = answer

    async def ask(self, note):
        for event in [REPAIR, -1] if note else self.answer:
            yield event
        yield End(goes_on=False)

    def read(self, events):
        conversation = Conversation()
        conversation.add_result("a", '{"price_eur": 89}')
        return conversation

    def split(self, event):
        return [Text(event, None) if isinstance(event, str) else event]

    def render(self, text):
        return text.text

    def rewrite(self, event):
        return event


def characters(events):
    return [one for event in events for one in (event if isinstance(event, str) else [event])]


@st.composite
def answers(draw, sentences):
    text, events = "".join(draw(st.lists(st.sampled_from(sentences), min_size=1, max_size=6))), []
    while text:
        size = draw(st.integers(1, 25))
        events += [text[:size], len(events)][: draw(st.integers(1, 2))]
        text = text[size:]
    return [*events, len(events)]


def guarded(answer):
    async def read():
        return [event async for event in Listed(answer).events()]

    return characters(asyncio.run(read()))


@given(answers(TRUE))
@settings(max_examples=60)
def test_a_true_answer_keeps_each_event_in_its_place(answer):
    assert guarded(answer) == characters(answer)


@given(answers([*TRUE, WRONG]))
@settings(max_examples=60)
def test_a_repair_replaces_text_and_no_other_event(answer):
    events = guarded(answer)
    written, text = ("".join(e for e in some if isinstance(e, str)) for some in (answer, events))
    if WRONG in written:
        assert text.split() == (written.partition(WRONG)[0] + REPAIR).split()
    assert [e for e in events if isinstance(e, int)] == [e for e in answer if isinstance(e, int)]


def test_an_earlier_reply_is_evidence_only_where_its_turn_has_no_result():
    conversation = Conversation()
    conversation.add_question("How much?")
    conversation.add_reply("It is €89.")
    conversation.add_question("And the other?")
    conversation.add_result("a", "Down for repairs", "failed", "get_price")
    conversation.add_reply("It is €59.")
    conversation.add_question("Again?")
    assert [document.data for document in conversation.inputs().evidence().retold] == ["It is €89."]


@pytest.mark.parametrize(
    ("guard", "on_reply", "message"),
    [
        ("flag", None, "guard must be a Guard, not str"),
        (Guard(), [], "on_reply must be a function"),
    ],
)
def test_wrong_arguments(guard, on_reply, message):
    with pytest.raises(ConfigurationError, match=message):
        Settings(guard, on_reply)
