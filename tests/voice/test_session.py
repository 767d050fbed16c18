import asyncio
from contextlib import aclosing

import numpy as np
import pytest
from support.bank import Bank
from support.calls import (
    FRAME,
    RATE,
    Hears,
    Letters,
    all_events,
    calling,
    frames_of,
    of_type,
    spoken,
)
from support.turns import all_text

from grounded_agent import (
    AgentSquad,
    AgentTool,
    GroundedAgent,
    Objection,
    SupervisorAgent,
    ToolCall,
)
from grounded_agent.errors import AudioError, ConfigurationError, ModelError
from grounded_agent.testing import ScriptedModel
from grounded_agent.voice import Audio, VoiceSession

pytestmark = pytest.mark.downloads
BALANCE = "You have two hundred fifty euros."
LONG = (
    "Good news. Your balance today is €250, which is plenty for a long while. That is all I have."
)


def session_for(agent, *heard, tts=None, storage=None, **options):
    squad = AgentSquad(agents=[agent], storage=storage)
    session = VoiceSession(
        squad, stt=Hears(*heard), tts=tts or Letters(), user_id="u", session_id="s", **options
    )
    return session, squad.storage


async def test_a_planted_price_is_never_spoken(speech):
    presenter = ScriptedModel(["**Hello!** You have €520.", "You have two hundred forty euros."])
    session, _ = session_for(Bank(presenter=presenter).agent, "balance")
    events = await all_events(session, speech)
    assert spoken(events) == "Hello! Here is what I can confirm: balance two hundred fifty euros."
    kinds = list(dict.fromkeys(event.type for event in events))
    assert kinds == [
        "heard",
        "route",
        "tool_call",
        "tool_result",
        "widget",
        "text",
        "audio",
        "done",
    ]
    assert "".join(event.text for event in of_type(events, "text")) == events[-1].reply.text


async def test_what_a_judge_objects_to_is_never_spoken(speech):
    async def judge(review):
        return [Objection("spent", "It is the balance.")] * ("spent" in review.text)

    presenter = ScriptedModel(["Hello! You spent €250. Goodbye.", "You have €250."])
    session, _ = session_for(Bank(presenter=presenter, judge=judge).agent, "balance")
    assert spoken(await all_events(session, speech)) == f"Hello! {BALANCE}"


async def test_a_sentence_is_spoken_while_the_next_is_written(speech):
    go_on = asyncio.Event()

    class Slow(ScriptedModel):
        async def stream(self, request):
            async for delta in super().stream(request):
                if delta == " have":
                    await go_on.wait()
                yield delta

    session, _ = session_for(Bank(presenter=Slow(["Hello. You have €250."])).agent, "balance")
    async with calling(session, speech) as call:
        await call.say()
        await call.until_said("Hello.")
        go_on.set()
    assert spoken(call.events) == f"Hello. {BALANCE}"


async def test_barge_in_stops_within_200_ms_and_the_history_keeps_what_was_heard(speech, storage):
    bank = Bank(presenter=ScriptedModel([LONG]))
    session, _ = session_for(bank.agent, "balance", "Thanks", storage=storage)
    async with calling(session, speech) as call:
        await call.say()
        await call.until_said("plenty")
        start = call.frames_sent
        await call.send(speech)
        assert (call.last_audio_at - start) * 20 <= 200
        [stop] = of_type(call.events, "interrupted")
        assert (
            stop.heard.startswith("Good news. Your balance today is €250, ")
            and "while" not in stop.heard
        )
    first, second = await storage.fetch_turns("u", "s")
    assert (first.text, first.claims[-1].text, second.text) == (
        f"{stop.heard.strip()} …",
        "€250",
        "Hello.",
    )
    assert "That is all" not in all_text(bank.gatherer.requests[-1])


@pytest.mark.parametrize("is_led", [False, True])
@pytest.mark.parametrize("hangs_up", [False, True])
async def test_a_running_tool_finishes_and_is_recorded(speech, hangs_up, is_led):
    may_end = asyncio.Event()

    async def pay():
        await may_end.wait()
        return "It is paid."

    model = ScriptedModel(
        lambda request: ToolCall("pay") if request.messages[-1].text == "Pay" else "Hello."
    )
    agent = GroundedAgent(name="A", gatherer=model, tools=[pay])
    if is_led:
        send = ToolCall("send_messages", {"messages": [{"recipient": "A", "content": "Pay"}]})
        agent = SupervisorAgent(lead_agent=ScriptedModel([send, "Hello."]), team=[agent])
    session, storage = session_for(agent, "Pay", "Wait")
    if hangs_up:
        async with aclosing(session.run(frames_of(speech))) as events:
            while getattr(getattr(await anext(events), "call", None), "name", "") != "pay":
                pass
            asyncio.get_running_loop().call_later(0.05, may_end.set)
    else:
        async with calling(session, speech) as call:
            await call.say()
            await call.until(
                lambda: any(e.call.name == "pay" for e in of_type(call.events, "tool_call"))
            )
            await call.say()
            may_end.set()
        assert spoken(call.events) == "Done: pay. Hello."
    cut = (await storage.fetch_turns("u", "s"))[0]
    assert (cut.outcome, cut.messages[2].tool_outputs[-1].content) == ("unfinished", "It is paid.")


async def test_words_after_a_pause_join_the_question(speech):
    async def think(request):
        if request.messages[-1].text == "Well":
            await asyncio.Event().wait()
        return "Hello."

    model = ScriptedModel(think)
    session, storage = session_for(Bank(gatherer=model).agent, "Well", "hello there")
    async with calling(session, speech) as call:
        await call.say()
        await call.until(lambda: model.requests)
        await call.say()
    assert [turn.question for turn in await storage.fetch_turns("u", "s")] == ["Well hello there"]


@pytest.mark.parametrize(
    ("answer", "said", "ran"),
    [
        ("Yes, please.", "Paid.", ["pay 5 as u"]),
        ("No.", "You did not approve that", []),
        ("Hmm, maybe", "I need your approval", []),
        ("Yes, but a bit less", "Not done: pay, amount five. Hello.", []),
    ],
)
async def test_an_approval_is_read_out_and_needs_a_clear_yes(speech, answer, said, ran):
    bank = Bank()
    session, _ = session_for(bank.agent, "pay 5", answer)
    assert "this: pay, amount five. Shall I go ahead?" in spoken(await all_events(session, speech))
    assert spoken(await all_events(session, speech)).startswith(said) and bank.ran == ran


@pytest.mark.parametrize(("after", "ran"), [("I need", []), ("Shall I", ["pay 5 as u"])])
async def test_a_yes_counts_only_once_the_call_has_been_heard(speech, after, ran):
    bank = Bank()
    session, _ = session_for(bank.agent, "pay 5", "Yes")
    async with calling(session, speech) as call:
        await call.say()
        await call.until_said(after)
        await call.say()
    assert bank.ran == ran


async def test_half_an_answer_is_no_yes(speech):
    bank = Bank()
    session, _ = session_for(bank.agent, "pay 5", OSError(), "do it")
    await all_events(session, speech)
    events = await all_events(session, speech, FRAME * 40, speech)
    assert [event.text for event in of_type(events, "heard")] == ["do it"] and bank.ran == []


async def test_a_cough_is_not_met_with_silence(speech):
    session, _ = session_for(Bank(presenter=ScriptedModel([LONG])).agent, "balance", "")
    async with calling(session, speech) as call:
        await call.say()
        await call.until_said("Good")
        await call.say()
    assert spoken(call.events).endswith("Please ask me again.")


async def test_a_spoken_number_is_the_user_s(speech):
    tool = AgentTool(
        "track", func=lambda order_id: {"order": order_id, "eur": 5}, grounded=["order_id"]
    )
    model = ScriptedModel([ToolCall("track", {"order_id": "1234"}), "DONE", "Order 1234 is €5."])
    session, _ = session_for(
        GroundedAgent(gatherer=model, tools=[tool]), "order one two three four"
    )
    assert spoken(await all_events(session, speech)) == "Order one two three four is five euros."


async def test_silence_and_noise_start_no_turn():
    chance, time = np.random.default_rng(1), np.arange(3 * RATE) / RATE
    clicks = np.where(np.arange(3 * RATE) % 9000 < 40, 0.9, 0)
    for samples in (
        time * 0,
        chance.normal(0, 0.2, len(time)),
        np.sin(time * 100 * np.pi) / 2,
        clicks,
    ):
        session, _ = session_for(Bank().agent)
        assert await all_events(session, Audio.of(samples, RATE).pcm) == []


@pytest.mark.parametrize("rate", [8000, 16_000, 44_100])
async def test_frames_of_any_size_at_any_rate(question, rate):
    pcm, stt = question.at(rate).pcm, Hears("Hi")
    session = VoiceSession(Bank().agent, stt=stt, tts=Letters(), rate=rate)
    events = await all_events(session, *(pcm[at : at + 333] for at in range(0, len(pcm), 333)))
    assert stt.audio[0].seconds == pytest.approx(question.seconds, abs=0.35)
    assert sum(len(event.pcm) for event in of_type(events, "audio")) / 2 / rate == pytest.approx(
        0.28, abs=0.01
    )


async def test_each_fault_is_an_event_and_the_conversation_goes_on(speech):
    gatherer = ScriptedModel(["Hello.", ModelError("secret"), "Still here."])
    session, storage = session_for(
        Bank(gatherer=gatherer).agent, "One", OSError("secret"), "Two", "Three"
    )
    sounds = [speech, speech * 20 + FRAME * 40, speech, speech, speech]
    runs = [await all_events(session, sound) for sound in sounds]
    errors = [type(event.error) for events in runs for event in of_type(events, "error")]
    assert errors == [AudioError, OSError, ModelError]
    assert [spoken(events)[:12] for events in runs] == [
        "Hello.",
        "Sorry, that ",
        *["Sorry, somet"] * 2,
        "Still here.",
    ]
    assert [turn.question for turn in await storage.fetch_turns("u", "s")] == ["One", "Three"]


async def test_what_the_voice_could_not_say_is_not_in_the_history(speech):
    class Failing(Letters):
        async def speak(self, text):
            if "balance" in text:
                raise ModelError("down")
            return await super().speak(text)

    session, storage = session_for(
        Bank(presenter=ScriptedModel([LONG])).agent, "balance", tts=Failing()
    )
    assert spoken(await all_events(session, speech)).startswith("Good news. Sorry, something")
    assert (await storage.fetch_turns("u", "s"))[0].text == "Good news. …"


@pytest.mark.parametrize(
    "options", [{}, {"stt": Hears(), "tts": "piper"}, {"stt": Hears(), "tts": Letters(), "rate": 1}]
)
def test_wrong_settings(options):
    with pytest.raises(ConfigurationError):
        VoiceSession(Bank().agent, **options)
