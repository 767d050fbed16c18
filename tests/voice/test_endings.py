"""What a voice session says of a write, however its turn ends."""

import asyncio

import pytest
from support.calls import Hears, Letters, all_events, calling, spoken
from support.endings import Desk, Ending, each_ending, state_in

from grounded_agent.voice import VoiceSession

pytestmark = pytest.mark.downloads


def session_for(desk, *heard):
    return VoiceSession(desk.squad, stt=Hears(*filter(None, heard)), tts=Letters(), session_id="s")


async def hang_up(desk, session, speech):
    async def microphone():
        yield speech + bytes(48_000)
        while not desk.is_held.is_set():
            await asyncio.sleep(0.005)
        asyncio.get_running_loop().call_later(0.02, desk.may_go_on.set)
        raise ConnectionResetError

    with pytest.raises(ConnectionResetError):
        async for _ in session.run(microphone()):
            pass


@each_ending
async def test_the_customer_learns_what_was_done(ending, tmp_path, speech):
    desk = Desk(ending, tmp_path)
    session = session_for(desk, "Book", ending.answer, "Stop")
    if ending.answer:
        await all_events(session, speech)
    if ending.interruption == "stop":
        async with calling(session, speech) as call:
            await call.say()
            await call.until(desk.is_held.is_set)
            await call.say()
            desk.may_go_on.set()
        events = call.events
    elif ending.interruption == "disconnect":
        await hang_up(desk, session, speech)
        events = await all_events(session_for(desk, "Are you there?"), speech)
    else:
        events = await all_events(session, speech)
    desk.mend_database()
    desk.check(state_in(spoken(events)), spoken(events))


async def test_after_a_cough_the_write_is_reported_and_not_asked_for_again(tmp_path, speech):
    desk = Desk(Ending("stop after it", "done", None), tmp_path)
    session = VoiceSession(desk.squad, stt=Hears("Book", ""), tts=Letters())
    async with calling(session, speech) as call:
        await call.say()
        await call.until(desk.is_held.is_set)
        await call.say()
    desk.check(state_in(spoken(call.events)), spoken(call.events))


async def test_an_approval_says_that_the_call_was_already_made(tmp_path, speech):
    session = session_for(Desk(Ending("answered", "done"), tmp_path), "Book", "Yes", "Book")
    said = [spoken(await all_events(session, speech)) for _ in range(3)]
    assert ["already done" in text for text in said] == [False, False, True]
    assert said[1].startswith("Your reference is") and "Done:" not in "".join(said)
