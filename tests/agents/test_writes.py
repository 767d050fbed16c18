"""Tools that change something: how a failure is said, and that none starts twice."""

import asyncio

import pytest
from support.turns import events_of

from grounded_agent import AgentTool, Fallback, GroundedAgent, ToolCall, ToolError
from grounded_agent.errors import ConfigurationError, ModelServerError
from grounded_agent.models import FailoverModel
from grounded_agent.testing import ScriptedModel

WORDS = Fallback()


def freeze(card="4417"):
    return ToolCall("freeze_card", {"card": card})


class Cards:
    def __init__(self, *script, presenter=("All good.",), gatherer=None, **settings):
        self.started, self.presenter = [], ScriptedModel(presenter)
        tool = AgentTool(func=self.freeze_card, **{"writes": True} | settings)
        gatherer = gatherer or ScriptedModel([*script, "DONE"])
        self.agent = GroundedAgent(gatherer=gatherer, presenter=self.presenter, tools=[tool])

    async def freeze_card(self, card: str, note: str = ""):
        """Freeze a card."""
        self.started.append(card)
        if card == "slow":
            await asyncio.Event().wait()
        if card == "0000":
            raise ToolError("No such card.", for_user="That card is not yours.")
        if card == "lost":
            return {"success": False}
        return {"card": card, "status": "frozen"}


@pytest.mark.parametrize(
    ("script", "text"),
    [
        ([freeze("0000")], f"{WORDS.not_done} That card is not yours."),
        ([[freeze("0000"), freeze()]], f"{WORDS.partly_done} That card is not yours."),
        ([freeze("slow")], WORDS.maybe_done),
        ([ToolCall("freeze_card")], WORDS.not_done),
    ],
)
async def test_a_failed_write_gets_fixed_words(script, text):
    cards = Cards(*script, timeout=0.05)
    *events, done = await events_of(cards.agent)
    assert [event.text for event in events if event.type == "text"] == [text]
    assert (done.reply.outcome, cards.presenter.requests) == ("fallback", [])


async def test_a_write_that_a_later_try_makes_good_is_presented():
    cards = Cards(freeze("0000"), freeze())
    reply = await cards.agent.run("Freeze it")
    assert reply.text == "All good."
    assert reply.feed.endswith("### freeze_card\nThis action failed, and was not done.")


@pytest.mark.parametrize(
    ("script", "started"),
    [
        ([freeze("0000"), freeze("0000")], ["0000"]),
        ([freeze(), freeze()], ["4417"]),
        ([freeze("slow"), freeze("slow"), freeze()], ["slow"]),
        ([freeze(), freeze("9052"), freeze()], ["4417", "9052", "4417"]),
        ([freeze(), ToolCall("freeze_card", {"card": "4417", "note": ""})], ["4417"]),
    ],
)
async def test_a_retry_does_not_start_a_write_again(script, started):
    cards = Cards(*script, timeout=0.05)
    reply = await cards.agent.run("Freeze it")
    assert cards.started == started
    assert len({result.id for result in reply.tools}) == len(script)


async def test_no_call_of_a_step_starts_after_one_that_timed_out():
    cards = Cards([freeze("slow"), freeze("slow")], timeout=0.05, parallel=False)
    assert ((await cards.agent.run("Freeze it")).text, cards.started) == (
        WORDS.maybe_done,
        ["slow"],
    )


@pytest.mark.parametrize(
    ("script", "words"),
    [
        ([freeze()], WORDS.carried_out),
        ([freeze("lost")], WORDS.not_done),
        ([freeze("lost"), freeze()], WORDS.carried_out),
        ([[freeze("lost"), freeze()]], WORDS.partly_done),
    ],
)
async def test_a_fallback_says_how_a_write_went(script, words):
    reply = await Cards(*script, presenter=["Your reference is ZX-99812."] * 2).agent.run("Go")
    assert reply.text.startswith(words)


async def test_a_model_that_takes_over_does_not_start_a_write_again():
    first = ScriptedModel([freeze(), ModelServerError("down")])
    cards = Cards(gatherer=FailoverModel(first, ScriptedModel([freeze(), "DONE"])))
    assert (await cards.agent.run("Freeze it")).text == "All good."
    assert cards.started == ["4417"]


async def test_a_write_that_never_started_may_be_asked_for_again():
    def find_card():
        return {"card": "4417"}

    cards = Cards(freeze(), ToolCall("find_card"), freeze(), grounded=["card"])
    cards.agent.tools.tools.append(AgentTool(func=find_card))
    assert (await cards.agent.run("Freeze it")).text == "All good."
    assert cards.started == ["4417"]


async def test_a_tool_that_only_seems_to_write_leaves_the_words_to_the_presenter():
    cards = Cards(freeze("0000"), freeze("0000"), writes=None, presenter=["That did not work."])
    reply = await cards.agent.run("Freeze it")
    assert (reply.text, cards.started) == ("That did not work.", ["0000", "0000"])
    assert "This action failed, and was not done." in reply.feed and "look-up" not in reply.feed


def test_a_wrong_setting_is_refused():
    with pytest.raises(ConfigurationError, match="writes must be"):
        Cards(writes="yes")
