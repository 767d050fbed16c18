"""The real SDK against a loopback WebSocket server."""

import base64
import json
from contextlib import nullcontext

import pytest
from openai.types.realtime import RealtimeClientEvent, ResponseItemReference
from pydantic import TypeAdapter
from support.bank import Bank
from support.calls import FRAME, all_events, calling, of_type, sound_of, spoken
from websockets.asyncio.server import serve

from grounded_agent import AgentSquad, ToolCall
from grounded_agent.errors import (
    BadReplyError,
    ModelConnectionError,
    ModelRateLimitError,
    ModelTimeoutError,
)
from grounded_agent.voice import Realtime, VoiceSession

CLIENT_EVENT = TypeAdapter(RealtimeClientEvent)
LOOK_UP = [ToolCall("balance"), "DONE"]
RIGHT = "You have two hundred fifty euros."


def check_against_the_sdk_s_types(event):
    """That of a response's input lacks references, which have a type of their own."""
    items = event.get("response", {}).get("input", [])
    for reference in [item for item in items if item["type"] == "item_reference"]:
        ResponseItemReference.model_validate(reference)
        items.remove(reference)
    CLIENT_EVENT.validate_python(event)


class Server:
    """Each step of `script` answers a response, except those that are to read a text out."""

    def __init__(self):
        self.heard, self.script, self.received = [], [], []
        self.order = list
        self.reads = lambda text: text
        self.late = []

    @property
    def responses(self):
        return [event["response"] for event in self.received if event["type"] == "response.create"]

    async def talk(self, socket):
        async for message in socket:
            check_against_the_sdk_s_types(json.loads(message))
            event = json.loads(message)
            self.received.append(event)
            for reply in await self.replies_to(event, socket):
                await socket.send(json.dumps(reply))

    async def replies_to(self, event, socket):
        if event["type"] == "input_audio_buffer.commit":
            item = {"item_id": f"heard{len(self.received)}"}
            words = {
                "type": "conversation.item.input_audio_transcription.completed",
                "transcript": self.heard.pop(0),
            }
            late, self.late = self.late, []
            return [
                *late,
                *self.order([{"type": "input_audio_buffer.committed"} | item, words | item]),
            ]
        if event["type"] == "response.cancel":
            return [{"type": "error", "error": {"code": "response_cancel_not_active"}}]
        if event["type"] != "response.create":
            return []
        asked = event["response"]
        is_reading = asked["instructions"].startswith("Read the")
        step = (
            self.reads(asked["input"][0]["content"][0]["text"])
            if is_reading
            else self.script.pop(0)
        )
        if step == "drop":
            await socket.close()
            return []
        if step == "busy":
            return [
                {
                    "type": "error",
                    "error": {"code": "rate_limit_exceeded", "event_id": event["event_id"]},
                }
            ]
        events = self.response(f"r{len(self.received)}", asked, step)
        if isinstance(step, str) and step.startswith(("Late", "Begun")):
            self.late = events[(begun := step.startswith("Begun")) :]
            return events[:begun]
        return self.order(events)

    def response(self, id, asked, step):
        where, audio = {"response_id": id, "item_id": f"{id}-item"}, []
        if isinstance(step, ToolCall):
            item = {
                "type": "function_call",
                "name": step.name,
                "call_id": id,
                "arguments": json.dumps(step.arguments),
            }
        elif asked["output_modalities"] == ["text"]:
            item = {"type": "message", "content": [{"type": "output_text", "text": step}]}
        else:
            item = {"type": "message", "content": [{"type": "output_audio", "transcript": step}]}
            delta = {
                "type": "response.output_audio.delta",
                "delta": base64.b64encode(sound_of(step)).decode(),
            }
            audio = [delta | where, {"type": "response.output_audio.done"} | where]
        common = {"id": id, "metadata": asked["metadata"]}
        done = common | {
            "status": "completed",
            "output": [item | {"id": where["item_id"]}],
            "usage": {"input_tokens": 3},
        }
        return [
            {"type": "response.created", "response": common},
            *audio,
            {"type": "response.done", "response": done},
        ]


@pytest.fixture
async def remote():
    server = Server()
    async with serve(server.talk, "127.0.0.1", 0) as listening:
        server.url = f"http://127.0.0.1:{listening.sockets[0].getsockname()[1]}/v1"
        yield server


def session_on(remote, bank=None, **options):
    squad = AgentSquad(agents=[(bank or Bank()).agent])
    realtime = Realtime("m", transcriber="t", api_key="dummy", base_url=remote.url, **options)
    return VoiceSession(squad, realtime=realtime, user_id="u", session_id="s"), squad.storage


ORDERS = {
    "in order": list,
    "the first last": lambda events: [*events[1:], events[0]],
    "the last first": lambda events: [events[-1], *events[:-1]],
}


@pytest.mark.parametrize("order", ORDERS)
@pytest.mark.downloads
async def test_a_turn_and_its_follow_up(remote, speech, order):
    remote.order, remote.heard = ORDERS[order], ["My balance?", "Sure?"]
    remote.script = [*LOOK_UP, "You have two fifty.", "Yes, €250."]
    session, _ = session_on(remote)
    first = await all_events(session, speech)
    assert spoken(first) == "You have two fifty." and first[-1].reply.usage.input_tokens == 9
    assert first[-1].reply.claims[0].sources[0].pointer == "/balance_eur"
    gatherer, _, presenter = remote.responses
    assert (gatherer["output_modalities"], gatherer["input"][0]["type"]) == (
        ["text"],
        "item_reference",
    )
    assert (presenter["conversation"], presenter["tools"], presenter["tool_choice"]) == (
        "none",
        [],
        "none",
    )
    assert spoken(await all_events(session, speech)) == "Yes, two hundred fifty euros."
    assert "You have two fifty." in json.dumps(remote.responses[3]["input"])


@pytest.mark.parametrize(
    ("takes", "said"),
    [
        (["You have two sixty.", RIGHT], RIGHT),
        (["Hello. You have €260.", RIGHT], f"Hello. {RIGHT}"),
        (["You have €260."] * 2, "Here is what I can confirm: balance two hundred fifty euros."),
    ],
)
@pytest.mark.downloads
async def test_a_planted_price_is_never_played(remote, speech, takes, said):
    remote.heard, remote.script = ["My balance?"], [*LOOK_UP, *takes]
    assert spoken(await all_events(session_on(remote)[0], speech)) == said


@pytest.mark.downloads
async def test_nor_is_one_that_it_slips_in_while_reading_out(remote, speech):
    remote.heard, remote.script, remote.reads = ["Hi"], ["Hello."], lambda text: f"{text} It is €1."
    session, storage = session_on(remote)
    events = await all_events(session, speech)
    assert spoken(events) == "" and isinstance(of_type(events, "error")[0].error, BadReplyError)
    assert await storage.fetch_turns("u", "s") == []


@pytest.mark.parametrize("step", ["Late: you have €250.", "Begun: you have €250."])
@pytest.mark.downloads
async def test_barge_in_cancels_a_response_whose_events_then_come_late(remote, speech, step):
    remote.heard, remote.script = ["My balance?", "Never mind"], [*LOOK_UP, step, "Fine."]
    async with calling(session_on(remote)[0], speech) as call:
        await call.say()
        await call.until(lambda: remote.late)
        await call.say()
    assert spoken(call.events) == "Fine." and not of_type(call.events, "error")
    assert any(event["type"] == "response.cancel" for event in remote.received)
    assert "you have" not in json.dumps(remote.responses[3]["input"])


@pytest.mark.downloads
async def test_an_approval(remote, speech):
    remote.heard, remote.script = (
        ["Pay five", "Yes"],
        [ToolCall("pay", {"amount": 5}), "DONE", "Paid."],
    )
    session, _ = session_on(remote, bank := Bank())
    assert "amount five" in spoken(await all_events(session, speech))
    assert spoken(await all_events(session, speech)) == "Paid." and bank.ran == ["pay 5 as u"]


@pytest.mark.parametrize(
    ("fault", "error"),
    [("drop", ModelConnectionError), ("busy", ModelRateLimitError), ("Late", ModelTimeoutError)],
)
@pytest.mark.downloads
async def test_after_a_fault_the_conversation_goes_on(remote, speech, fault, error):
    remote.heard, remote.script = ["One", "Two", "Three"], ["Hello.", fault, "Still here."]
    async with calling(session_on(remote, timeout=2)[0], speech) as call:
        for words in ("Hello.", "try again.", "Still here."):
            await call.say()
            await call.until_said(words)
            await call.send(FRAME * 50)  # or else the next question would interrupt the reply
    assert [type(event.error) for event in of_type(call.events, "error")] == [error]
    assert "Hello." in json.dumps(remote.responses[-2]["input"])


@pytest.mark.parametrize(
    ("text", "transcript", "is_played"),
    [
        ("We have 25.", "We have 20, 5.", False),
        ("Sizes 20, 5.", "Sizes twenty-five.", False),
        ("It is 100. 5 are left.", "It is 105 are left.", False),
        ("The 21st.", "The twenty \u2014 first.", False),
        ("Sizes 20, 5.", "Sizes twenty; five!", True),
        ("Yes, 125 are left.", "Yes. One hundred and twenty five, are left", True),
    ],
)
async def test_a_pause_between_numbers_must_be_read_as_written(remote, text, transcript, is_played):
    remote.reads = lambda _: transcript
    realtime = Realtime("m", transcriber="t", api_key="dummy", base_url=remote.url)
    with nullcontext() if is_played else pytest.raises(BadReplyError):
        try:
            assert (await realtime.speak(text)).pcm == sound_of(transcript)
        finally:
            await realtime.close()
