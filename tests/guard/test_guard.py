"""`Guard` around a model call of the user's own, with no agent."""

import asyncio
import threading
from contextlib import aclosing
from datetime import date

import anthropic
import openai
import pytest
from support.server import Answer, Failure
from support.turns import one_call, price

from grounded_agent import Checks, Fallback, Guard, ToolResult, UngroundedError, verify
from grounded_agent.check import Evidence
from grounded_agent.check.limits import MAX_CHARS
from grounded_agent.errors import ConfigurationError, InvalidInputError
from grounded_agent.types import ConversationMessage

BIKES = [{"name": "Marlin Trail", "price_eur": 1299}, {"name": "Wren City", "price_eur": 640.5}]
TOOLS = [{"name": "bikes", "id": "look", "result": BIKES}]
TRUE, WRONG = "The Marlin Trail costs €1,299. ", "The Wren City costs €777. "
RIGHT = "The Wren City costs €640.50."
MODES = ["repair", "raise", "flag", "off"]


class Writer:
    """Streams each attempt by the letter. An event in one is set, and then the writer hangs."""

    def __init__(self, *attempts):
        self.attempts, self.notes, self.closed = list(attempts), [], 0

    async def __call__(self, note):
        self.notes.append(note)
        try:
            for piece in self.attempts.pop(0):
                await asyncio.sleep(0)
                if isinstance(piece, Exception):
                    raise piece
                if isinstance(piece, asyncio.Event):
                    piece.set()
                    await asyncio.Event().wait()
                yield piece
        finally:
            self.closed += 1


async def read_into(texts, events):
    async for event in events:
        if event.type == "text":
            texts.append(event.text)
    return event.reply


@pytest.fixture(params=["anthropic", "openai"])
async def sdk_write(request, server):
    """A `write` around a provider's own stream."""

    async def with_anthropic(note):
        messages = [{"role": "user", "content": f"Bikes?\n{note}"}]
        async with client.messages.stream(model="m", max_tokens=99, messages=messages) as stream:
            async for text in stream.text_stream:
                yield text

    async def with_openai(note):
        messages = [
            {"role": "system", "content": "Sell bikes."},
            {"role": "user", "content": f"Bikes?\n{note}"},
        ]
        asked = client.chat.completions.create(model="m", messages=messages, stream=True)
        async with await asked as stream:
            async for chunk in stream:
                yield chunk.choices[0].delta.content if chunk.choices else None

    is_anthropic = request.param == "anthropic"
    kind = anthropic.AsyncAnthropic if is_anthropic else openai.AsyncOpenAI
    async with kind(base_url=server.url, api_key="dummy") as client:
        yield with_anthropic if is_anthropic else with_openai


async def test_a_true_reply_from_an_sdk(server, sdk_write):
    server.script(Answer(["The Marlin Trail costs €1,", "299. The Wren City ", "costs €640.50."]))
    *events, done = [event async for event in Guard().stream(sdk_write, TOOLS)]
    assert [event.text for event in events] == [TRUE, RIGHT]
    assert (done.reply.outcome, len(server.requests)) == ("grounded", 1)
    assert [claim for event in events for claim in event.claims] == done.reply.claims
    claim = done.reply.claims[-1]
    assert done.reply.text[claim.start : claim.end] == "€640.50"
    assert (claim.sources[0].call_id, claim.sources[0].pointer) == ("look", "/1/price_eur")


async def test_a_repair_closes_the_sdks_first_stream(server, sdk_write):
    def respond(request):
        if len(server.requests) == 1:  # a stream that only the client can end
            text = f"{TRUE}{WRONG}{'Really. ' * 30}"
            return Answer([text.replace("€", "EUR ")], fault="stall")
        assert server.client_left.wait(20), "the first stream is still open"
        return RIGHT

    server.respond, texts = respond, []
    reply = await read_into(texts, Guard().stream(sdk_write, TOOLS))
    assert (texts, reply.outcome) == ([TRUE.replace("€", "EUR "), RIGHT], "repaired")
    note = server.requests[1].items[-1][1]
    assert texts[0].strip() in note and "640.5" in note


async def test_an_sdks_error_comes_as_it_is(server, sdk_write):
    server.script(Failure(401))
    with pytest.raises((anthropic.AuthenticationError, openai.AuthenticationError)):
        await Guard().run(sdk_write, TOOLS)


async def test_repair_keeps_the_wrong_text_out_of_the_reply_and_its_messages():
    write, texts = Writer(TRUE + WRONG, RIGHT), []
    reply = await read_into(texts, Guard().stream(write, TOOLS, question="Bikes?"))
    assert (texts, reply.text, reply.outcome) == ([TRUE, RIGHT], TRUE + RIGHT, "repaired")
    assert [rejection.text for rejection in reply.rejected] == [WRONG]
    assert [(m.role, m.text) for m in reply.messages] == [
        ("user", "Bikes?"),
        ("assistant", TRUE + RIGHT),
    ]
    assert (write.notes[0], write.closed, reply.usage.model_calls) == ("", 2, 0)
    assert TRUE.strip() in write.notes[1]


@pytest.mark.parametrize("max_repairs", [0, 1, 3])
async def test_the_fallback_follows_the_last_repair(max_repairs):
    write = Writer(*[WRONG] * 9)
    reply = await Guard(max_repairs=max_repairs).run(write, TOOLS)
    assert (reply.outcome, len(write.notes)) == ("fallback", max_repairs + 1)
    assert "640.50" in reply.text and "777" not in reply.text


@pytest.mark.parametrize(
    ("fallback", "text"),
    [
        ("Ask us.", "Ask us."),
        (lambda rejection: f"{len(rejection.text)} letters.", f"{len(WRONG)} letters."),
        (
            Fallback(intro="Sicher ist:"),
            "Sicher ist:\n\n- Wren City: price €640.50\n- Marlin Trail: price €1,299.00",
        ),
    ],
)
async def test_a_fallback_of_your_own(fallback, text):
    assert (await Guard(max_repairs=0, fallback=fallback).run(Writer(WRONG), TOOLS)).text == text


async def test_raise_ends_the_stream_after_the_true_text():
    write, texts = Writer(TRUE + WRONG + RIGHT), []
    with pytest.raises(UngroundedError) as raised:
        await read_into(texts, Guard(on_ungrounded="raise").stream(write, TOOLS))
    assert (texts, write.closed) == ([TRUE], 1)
    assert [claim.text for claim in raised.value.claims] == ["€777"]


@pytest.mark.parametrize(
    ("mode", "outcome", "failed"), [("flag", "flagged", ["€777"]), ("off", "unchecked", [])]
)
async def test_flag_and_off_hold_nothing_back(mode, outcome, failed):
    texts = []
    reply = await read_into(texts, Guard(on_ungrounded=mode).stream(Writer(TRUE + WRONG), TOOLS))
    assert (texts, reply.text, reply.outcome) == (list(TRUE + WRONG), TRUE + WRONG, outcome)
    assert [claim.text for claim in reply.claims if not claim.ok] == failed


async def test_with_no_results_small_talk_is_direct_and_a_price_is_stopped():
    assert (await Guard().run(lambda _: "Hello!", [])).outcome == "direct"
    assert (await Guard().run(lambda _: "It costs €777.", [])).text == Fallback().unsure


async def test_checks_reach_the_check():
    guard = Guard(on_ungrounded="raise", checks=Checks(allow=["€777"]))
    assert (await guard.run(Writer(WRONG), TOOLS)).text == WRONG


def text_for(note):
    return RIGHT if note else TRUE + WRONG


async def awaited(note):
    return text_for(note)


async def with_gaps(note):
    for letter in text_for(note):
        yield None
        yield letter
        yield ""


async def awaited_stream(note):
    return with_gaps(note)


class BareIterator:
    """It has no `aclose`."""

    def __init__(self, note):
        self.pieces = [text_for(note)]

    def __aiter__(self):
        return self

    async def __anext__(self):
        if not self.pieces:
            raise StopAsyncIteration
        return self.pieces.pop()


def in_a_thread(note):
    return asyncio.to_thread(text_for, note)


@pytest.mark.parametrize(
    "write", [text_for, awaited, with_gaps, awaited_stream, BareIterator, in_a_thread]
)
async def test_each_form_of_write(write):
    texts = []
    reply = await read_into(texts, Guard().stream(write, TOOLS))
    assert (texts, reply.outcome) == ([TRUE, RIGHT], "repaired")


async def test_an_error_in_write_releases_no_unfinished_sentence():
    error, texts = TimeoutError("slow"), []
    with pytest.raises(TimeoutError) as raised:
        await read_into(texts, Guard().stream(Writer([TRUE, "It is €1", error]), TOOLS))
    assert (raised.value, texts) == (error, [TRUE])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"on_ungrounded": "block"}, "on_ungrounded must be one of repair, raise, flag, off"),
        ({"max_repairs": -1}, "max_repairs must be a whole number"),
        ({"max_repairs": "2"}, "max_repairs must be a whole number"),
        ({"fallback": 5}, "fallback must be"),
        ({"fallback": awaited}, "sync function"),
        ({"checks": {"strict": True}}, "checks must be a Checks"),
    ],
)
def test_a_wrong_setting_is_named(options, message):
    with pytest.raises(ConfigurationError, match=message):
        Guard(**options)


@pytest.mark.parametrize(
    ("write", "message"),
    [
        (RIGHT, "write must be a function, not str"),
        (lambda _: None, "write must give a string or an async stream, not NoneType"),
        (lambda _: (word for word in ["Hi"]), "Make it an async generator"),
        (Writer([b"Hi"]), "write must yield strings, not bytes"),
        (Writer([{"text": "Hi"}]), "write must yield strings, not dict"),
    ],
)
async def test_a_wrong_write_is_named(write, message):
    with pytest.raises(InvalidInputError, match=message):
        await Guard().run(write, TOOLS)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"tools": None}, "tools must be a list, not NoneType"),
        ({"tools": TOOLS[0]}, "tools must be a list, not dict"),
        ({"tools": BIKES}, r'tools\[0\] must be a dict with a "result"'),
        ({"question": None}, "question must be a string"),
        ({"prompt": ["Sell."]}, "prompt must be a string"),
        ({"today": "2031-03-04"}, "today must be a date"),
        ({"history": "Hi"}, "history must be a list"),
        ({"history": ["Hi"]}, r"history\[0\] must have a role"),
    ],
)
async def test_wrong_input_is_named_before_the_model_is_asked(arguments, message):
    write = Writer(RIGHT)
    with pytest.raises(InvalidInputError, match=message):
        await Guard().run(write, **{"tools": TOOLS} | arguments)
    assert write.notes == []


@pytest.mark.parametrize(
    ("text", "keywords"),
    [
        ("Your budget is €915.", {"question": "My budget is €915."}),
        ("Your budget is €915.", {"history": [{"role": "user", "content": "My budget is €915."}]}),
        ("Your budget is €915.", {"history": [ConversationMessage("user", "My budget is €915.")]}),
        ("Shipping costs €17.", {"prompt": "Shipping costs €17."}),
    ],
)
async def test_a_keyword_gives_a_value_its_source(text, keywords):
    guard = Guard(max_repairs=0)
    assert (await guard.run(lambda _: text, TOOLS)).outcome == "fallback"
    reply = await guard.run(lambda _: text, TOOLS, **keywords)
    assert (reply.text, reply.claims) == (text, verify(text, TOOLS, **keywords).claims)


@pytest.mark.parametrize(("day", "outcome"), [(4, "grounded"), (1, "fallback")])
async def test_tomorrow_counts_from_today(day, outcome):
    tools = [{"result": {"delivery_date": "2031-03-05"}}]
    guard = Guard(max_repairs=0)
    reply = await guard.run(lambda _: "Delivery is tomorrow.", tools, today=date(2031, 3, day))
    assert reply.outcome == outcome


async def test_a_replys_tools_serve_as_input():
    earlier, _ = await one_call(price, {"product": "Halo"})
    reply = await Guard().run(Writer("It is €79.", "It is €89."), earlier.tools)
    assert (reply.text, reply.tools) == ("It is €89.", earlier.tools)
    assert reply.claims[0].sources[0].call_id == earlier.tools[0].id
    assert (await Guard().run(lambda _: reply.text, reply.tools)).claims == reply.claims


async def test_results_may_come_from_an_iterator_and_in_parts():
    tools = iter([{"result": ToolResult("Two bikes.", BIKES)}])
    assert (await Guard().run(text_for, tools)).text == TRUE + RIGHT


async def test_a_failed_call_is_no_evidence():
    reply = await Guard().run(lambda _: RIGHT, [TOOLS[0] | {"error": "stale"}])
    assert (reply.text, reply.tools[0].error) == (Fallback().failed, "stale")


async def test_a_large_result_is_checked_whole_and_off_the_event_loop(monkeypatch):
    threads, add_result = [], Evidence.add_result

    def watched(*arguments):
        threads.append(threading.current_thread())
        return add_result(*arguments)

    await Guard().run(text_for, TOOLS)  # a process's first check takes a thread anyway
    monkeypatch.setattr(Evidence, "add_result", watched)
    rows = [{"name": f"Part P{n}", "price_eur": 2000 + n} for n in range(5000)]
    reply = await Guard().run(text_for, [{"result": [*rows, *BIKES]}])
    assert (reply.text, reply.outcome) == (TRUE + RIGHT, "repaired")
    assert reply.claims[-1].sources[0].pointer == "/5001/price_eur"
    assert threads and threading.current_thread() not in threads


async def test_a_result_past_the_limit_releases_nothing(caplog):
    reply = await Guard().run(lambda _: RIGHT, [{"result": "x" * (MAX_CHARS + 1)}, *TOOLS])
    assert (reply.text, reply.outcome) == (Fallback().unsure, "fallback")
    assert "TooLargeError" in caplog.text


@pytest.mark.parametrize("mode", MODES)
async def test_a_reader_that_leaves_closes_the_writer(mode):
    before, write = asyncio.all_tasks(), Writer([TRUE + "The", asyncio.Event()])
    async with aclosing(Guard(on_ungrounded=mode).stream(write, TOOLS)) as events:
        assert (await anext(events)).text.startswith(TRUE)
        assert write.closed == 0
    assert (write.closed, asyncio.all_tasks()) == (1, before)


@pytest.mark.parametrize("padding", [0, 100_000], ids=["small", "large"])
@pytest.mark.parametrize("in_repair", [False, True])
async def test_a_cancelled_turn_closes_the_writer(in_repair, padding):
    before, hangs = asyncio.all_tasks(), asyncio.Event()
    write = Writer(*[WRONG] * in_repair, ["The", hangs])
    turn = asyncio.create_task(Guard().run(write, [{"result": "so " * padding}, *TOOLS]))
    await hangs.wait()
    turn.cancel()
    with pytest.raises(asyncio.CancelledError):
        await turn
    assert (write.closed, asyncio.all_tasks()) == (1 + in_repair, before)


async def test_a_hundred_turns_on_one_guard_share_nothing():
    guard, prices = Guard(), range(1001, 1101)

    def turn(own):  # the odd ones first say a neighbour's price
        write = Writer(*[f"It costs €{own + 1}."] * (own % 2), f"It costs €{own}.")
        return guard.run(write, [{"result": {"price_eur": own}}])

    replies = await asyncio.gather(*map(turn, prices))
    assert [(reply.text, len(reply.rejected)) for reply in replies] == [
        (f"It costs €{own}.", own % 2) for own in prices
    ]
