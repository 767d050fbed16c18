import asyncio
import dataclasses
import json
import re
from datetime import date, datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.turns import all_text, events_of, price, scripted

from grounded_agent import (
    DataBlockCurator,
    Example,
    GroundedAgent,
    PerToolCurator,
    PresenterPrompt,
    ToolCall,
    ToolResult,
    UIPayload,
    UIPolicy,
)
from grounded_agent.agents import AgentCallbacks, CapturedToolResult, GroundedAgentOptions
from grounded_agent.agents.grounded_agent import _Keywords
from grounded_agent.errors import (
    BadReplyError,
    ConfigurationError,
    InvalidInputError,
    ModelConnectionError,
)
from grounded_agent.grounding.prompts import presenter_message
from grounded_agent.models import Model
from grounded_agent.testing import ScriptedModel, ScriptExhaustedError

PRICE = ToolCall("price", {"product": "Halo"})
CARD = UIPayload(
    "ui://card", template="<p>TEMPLATE", structured_content={"x": "UI"}, meta={"m": "META"}
)


async def order(delay: float = 0):
    await asyncio.sleep(delay)
    return ToolResult("TEXT", {"status": "DATA"}, CARD)


async def test_the_events_of_a_turn():
    agent, _, _ = scripted([price, order], ToolCall("order"), PRICE)
    events = await events_of(agent)
    kinds = ["tool_call", "tool_result"] * 2 + ["widget"] + ["text", "done"]
    assert [event.type for event in events] == kinds
    reply = events[-1].reply
    assert reply.text == "".join(e.text for e in events if e.type == "text") == "Here you are."
    assert (reply.outcome, reply.usage.model_calls, reply.truncated) == ("grounded", 4, False)
    assert reply.ui is events[4].ui is CARD
    assert events[4].result is reply.tools[0]


async def test_the_presenter_sees_its_prompt_the_question_and_the_feed_alone():
    gatherer = ScriptedModel([["DRAFT", PRICE], "DRAFT €1"])
    presenter = ScriptedModel(["€89."])
    agent = GroundedAgent(
        gatherer=gatherer, presenter=presenter, tools=[price], presenter_prompt="Be brief."
    )
    history = [{"role": "user", "content": "EARLIER"}, {"role": "assistant", "content": "EARLIER"}]
    events = await events_of(agent, "How much?", history=history, now=datetime(2027, 3, 1, 9, 5))

    [request] = presenter.requests
    assert (request.system, request.tools) == (
        "Be brief.\n\nToday is Monday, 2027-03-01.",
        [],
    )
    assert [message.text for message in request.messages] == [
        "<user question>\nHow much?\n</user question>\n"
        '<data to present>\n### price\n{\n  "eur": 89,\n  "product": "Halo"\n}\n</data to present>'
        "\n\n(The time is 09:05.)"
    ]
    assert "DRAFT" not in repr(events)
    assert "one word DONE" in gatherer.requests[0].system
    assert [request.discards_text for request in gatherer.requests] == [False, True]


@pytest.mark.parametrize(
    ("mode", "sees"),
    [
        ("data_only", set()),
        ("question_and_data", {"NOW"}),
        ("conversation", {"NOW", "ASKED", "SAID"}),
    ],
)
async def test_presenter_input(mode, sees):
    first = await GroundedAgent(
        gatherer=ScriptedModel([ToolCall("price", {"product": "RAW"}), "DONE", "SAID"]),
        tools=[price],
        on_ungrounded="off",
    ).run("ASKED")
    agent, _, presenter = scripted([price], PRICE, presenter_input=mode)
    await agent.run("NOW", history=first.messages)
    text = all_text(presenter.requests[0])
    assert {word for word in ("NOW", "ASKED", "SAID", "RAW") if word in text} == sees


tag_like = st.lists(
    st.sampled_from(
        [
            "<",
            "</",
            ">",
            " ",
            "\n",
            "/",
            "\u200b",
            "user question",
            "DATA TO PRESENT",
            "data to present",
        ]
    )
).map("".join)


@given(tag_like, tag_like)
def test_no_text_can_open_or_close_a_tag(question, feed):
    message = presenter_message("question_and_data", question, feed, [])
    squeezed = re.sub("[\\s\u200b]", "", message).lower()
    assert re.findall("</*(?:userquestion|datatopresent)", squeezed) == [
        "<userquestion",
        "</userquestion",
        "<datatopresent",
        "</datatopresent",
    ]


async def test_both_models_share_the_time():
    agent, gatherer, presenter = scripted([price], PRICE)
    await agent.run("When?", now=datetime(2027, 7, 1, 23, 30, tzinfo=ZoneInfo("Asia/Tokyo")))
    for request in (gatherer.requests[0], presenter.requests[0]):
        assert request.system.endswith("2027-07-01.")
        assert request.messages[-1].text.endswith("(The time is 23:30 Asia/Tokyo (+0900).)")


async def test_a_turn_with_no_tool_skips_the_presenter():
    agent, gatherer, presenter = scripted([price], "Hi! How can I help?")
    text, done = await events_of(agent, "hi")
    assert text.text == done.reply.text == "Hi! How can I help?"
    assert (done.reply.outcome, done.reply.feed, presenter.requests) == ("direct", None, [])
    assert [(m.role, m.text) for m in done.reply.messages] == [
        ("user", "hi"),
        ("assistant", text.text),
    ]
    assert len(gatherer.requests) == 1


@pytest.mark.parametrize("nothing", ["DONE", "Done.", ""])
@pytest.mark.parametrize("then", [PRICE, "Gladly."])
async def test_the_closing_word_never_reaches_the_user(nothing, then):
    reply = await scripted([price], nothing, then)[0].run("And again?")
    assert reply.text == ("Here you are." if then is PRICE else then)
    assert [m.text for m in reply.messages if m.text] == ["And again?", reply.text]


async def test_a_gatherer_that_twice_says_nothing_is_an_error():
    with pytest.raises(BadReplyError, match="neither called a tool nor answered"):
        await scripted([price], "DONE")[0].run("Well?")


async def test_at_the_limit_what_was_gathered_is_presented():
    agent, gatherer, _ = scripted([price], *[PRICE] * 9, max_steps=3)
    reply = await agent.run("Loop")
    assert (len(gatherer.requests), reply.feed.count("### price")) == (3, 3)
    assert len({result.id for result in reply.tools}) == 3


@pytest.mark.parametrize(
    ("calls", "prompt"),
    [
        ([ToolCall("order", {"delay": 0.02}), PRICE], "for order"),
        ([ToolCall("plain", {"delay": 0.02}), PRICE], "for price"),
        ([PRICE, ToolCall("plain")], "default"),
    ],
)
async def test_the_primary_tool_picks_the_prompt(calls, prompt):
    async def plain(delay: float = 0):
        await asyncio.sleep(delay)

    prompts = PresenterPrompt("default", {"order": "for order", "price": "for price"})
    agent, _, presenter = scripted([price, order, plain], calls, presenter_prompt=prompts)
    await agent.run("Which?")
    assert presenter.requests[0].system.startswith(f"{prompt}\n\nToday is ")


async def test_a_suppressed_widget():
    events = await events_of(scripted([order], ToolCall("order"), ui_policy=UIPolicy.SUPPRESS)[0])
    assert "widget" not in [event.type for event in events]
    assert events[-1].reply.ui is None


@pytest.mark.parametrize(("prefer", "in_feed"), [("structured", "DATA"), ("text", "TEXT")])
async def test_who_reads_which_part_of_a_tool_result(prefer, in_feed):
    agent, gatherer, presenter = scripted(
        [order], ToolCall("order"), curator=DataBlockCurator(prefer)
    )
    reply = await agent.run("Where?")

    def parts(text):
        return set(re.findall("TEXT|DATA|UI|META|TEMPLATE", text))

    assert parts(all_text(gatherer.requests[1])) == {"TEXT"}
    assert parts(repr(reply.messages)) == {"TEXT", in_feed}
    assert parts(all_text(presenter.requests[0])) == {in_feed}


@pytest.mark.parametrize("prefer", ["structured", "text"])
@pytest.mark.parametrize(
    ("result", "body"),
    [
        ("plain", "plain"),
        (ToolResult("only text"), "only text"),
        (ToolResult("", {"b": 1, "a": "€"}), '{\n  "a": "€",\n  "b": 1\n}'),
        ([date(2027, 1, 2)], '[\n  "2027-01-02"\n]'),
        ([], "[]"),
    ],
)
def test_a_data_block(prefer, result, body):
    captured = CapturedToolResult("t", result)
    assert DataBlockCurator(prefer).curate([captured] * 2) == f"### t\n{body}\n\n### t\n{body}"


class Counting:
    def curate(self, results):
        return f"{len(results)} results"


@pytest.mark.parametrize(
    ("curator", "feed"),
    [
        (Counting(), "2 results"),
        (lambda results: json.dumps(results[0].arguments), '{"product": "Halo"}'),
        (
            PerToolCurator({"price": lambda r: f"€{r.result['eur']}"}),
            '€89\n\n### order\n{\n  "status": "DATA"\n}',
        ),
        (PerToolCurator({}, default=lambda r: r.name), "price\n\norder"),
    ],
)
async def test_curators_get_the_successes_and_a_failure_is_stated_for_them(curator, feed):
    calls = [PRICE, ToolCall("price"), ToolCall("order")]
    reply = await scripted([price, order], calls, curator=curator)[0].run("All?")
    assert reply.feed == f"{feed}\n\n### price\nThis look-up failed."


async def test_a_curator_must_return_text_of_bounded_size():
    with pytest.raises(ConfigurationError, match="returned list"):
        await scripted([price], PRICE, curator=lambda results: results)[0].run("Go")
    reply = await scripted([price], PRICE, curator=lambda _: "row\n" * 99_999)[0].run("Go")
    assert len(reply.feed) < 200_100 and reply.feed.endswith("characters.]")


async def test_examples_reach_the_gatherer_alone():
    examples = [Example("SAMPLE?", PRICE, "SAMPLE"), Example("Hi", "Hello")]
    agent, gatherer, presenter = scripted(
        [price], PRICE, examples=examples, presenter_input="conversation"
    )
    reply = await agent.run("Real?")
    sent = gatherer.requests[0].messages
    assert [m.text for m in sent[:6]] == ["SAMPLE?", "", "", "DONE", "Hi", "Hello"]
    assert (sent[2].tool_outputs[0].content, sent[-1].text) == ("SAMPLE", "Real?")
    assert "SAMPLE" not in all_text(presenter.requests[0]) + repr(reply)


async def test_callbacks():
    log = []

    class Listener(AgentCallbacks):
        async def on_agent_start(self, agent_name, payload_input, messages, **kwargs):
            return {"question": payload_input}

        async def on_llm_start(self, name, payload_input, **kwargs):
            raise RuntimeError("changes nothing")

        async def on_llm_new_token(self, token, **kwargs):
            log.append(token)

        async def on_llm_end(self, name, output, **kwargs):
            log.append((name, sorted(kwargs["usage"])[0]))

        async def on_agent_end(self, agent_name, response, messages, **kwargs):
            log.append((agent_name, response.text, kwargs["agent_tracking_info"]))

    await scripted([price], PRICE, name="Shop", callbacks=Listener())[0].run("Go")
    assert log == [
        *[("Gatherer", "inputTokens")] * 2,
        ("Presenter", "inputTokens"),
        "Here you are.",
        ("Shop", "Here you are.", {"question": "Go"}),
    ]


async def test_with_model_leaves_the_original_alone():
    original, gatherer, _ = scripted([price], "From the original.")
    changed = original.with_model(ScriptedModel([PRICE, "DONE", "From the copy."]))
    assert (await changed.run("Go")).text == "From the copy."
    assert not gatherer.requests
    assert (await original.run("Go")).text == "From the original."


async def test_a_model_of_your_own_must_finish():
    class Unfinished(Model):
        async def stream(self, request):
            yield "It costs €8"

    with pytest.raises(ModelConnectionError, match="finish event"):
        await GroundedAgent(gatherer=Unfinished(), tools=[]).run("Go")


async def test_a_script_can_fail_midway_or_run_out():
    model = ScriptedModel([["It costs", ModelConnectionError("cut")]])
    agent = GroundedAgent(gatherer=model, tools=[])
    with pytest.raises(ModelConnectionError, match="cut"):
        await agent.run("Go")
    with pytest.raises(ScriptExhaustedError, match="call 2"):
        await agent.run("Go")


async def test_run_sync_inside_a_loop_says_what_to_do():
    with pytest.raises(ConfigurationError, match="await"):
        scripted([])[0].run_sync("Hi")


@pytest.mark.parametrize(
    ("question", "options"), [("", {}), (" \n", {}), (None, {}), ("Hi", {"now": date(2027, 1, 1)})]
)
async def test_bad_input_is_refused_before_any_model_call(question, options):
    agent, gatherer, _ = scripted([])
    with pytest.raises(InvalidInputError):
        await agent.run(question, **options)
    assert not gatherer.requests


async def async_curator(results): ...


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"gatherer": None}, "needs gatherer"),
        ({"tools": None}, "needs gatherer= and tools="),
        ({"gatherer": "gpt-6"}, "PROVIDER:ID"),
        ({"presenter": "anthropic:"}, "PROVIDER:ID"),
        ({"presenter": 5}, "not int"),
        ({"instruction": "typo"}, "Unknown option 'instruction'"),
        ({"presenter_input": "all"}, "presenter_input must be one of"),
        ({"ui_policy": "hide"}, "ui_policy must be one of"),
        ({"max_steps": 0}, "max_steps"),
        ({"curator": DataBlockCurator}, "instance"),
        ({"curator": async_curator}, "sync function"),
        ({"examples": [("Hi", "Hello")]}, "must be an Example"),
        ({"examples": [Example("Hi", ToolCall("typo"))]}, "calls typo"),
    ],
)
def test_a_wrong_option_is_refused_at_once(options, message):
    with pytest.raises(ConfigurationError, match=message):
        GroundedAgent(**{"gatherer": "anthropic:m", "tools": [price], **options})


def test_the_keywords_are_the_fields_of_the_options():
    fields = {field.name for field in dataclasses.fields(GroundedAgentOptions)}
    assert _Keywords.__annotations__.keys() == fields


@pytest.mark.parametrize(
    ("written", "shown"),
    [("Hello!\n\nDONE", "Hello!"), ("Hello. **DONE**.", "Hello."), ("Its state is DONE.",) * 2],
)
async def test_a_closing_word_after_a_direct_answer_is_dropped(written, shown):
    reply = await scripted([price], written)[0].run("Hi")
    assert reply.text == reply.messages[-1].text == shown


async def test_a_made_up_tool_name_stays_out_of_the_feed():
    reply = await scripted([price], ToolCall("it_costs_1_euro"))[0].run("Go")
    assert reply.feed == "### unknown\nThis look-up failed."
