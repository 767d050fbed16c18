"""What `chat` says of a write, however its turn ends."""

import asyncio
import io
import signal

import pytest
from support.endings import Desk, Ending, each_ending, state_in

from grounded_agent.cli.chat import WAITING_FOR_WRITE, Chat
from grounded_agent.cli.terminal import Terminal


@pytest.fixture
def chat(monkeypatch):
    def chat(desk, *lines, on_wait=None):
        class Watched(Terminal):
            def note(self, text):
                super().note(text)
                if text == WAITING_FOR_WRITE:
                    (on_wait or desk.may_go_on.set)()

        piped = io.BufferedReader(io.BytesIO("\n".join(filter(None, lines)).encode()))
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(piped))
        Chat(desk.squad, "s", Watched()).run()

    return chat


def press_ctrl_c():
    asyncio.get_running_loop().call_soon(signal.raise_signal, signal.SIGINT)


@each_ending
def test_the_customer_learns_what_was_done(ending, tmp_path, chat, capsys):
    desk = Desk(ending, tmp_path)
    desk.on_hold = press_ctrl_c
    chat(desk, "Book", ending.answer)
    if ending.interruption == "disconnect":  # nobody read that, and the session is opened again
        capsys.readouterr()
        chat(desk)
    desk.mend_database()
    said = capsys.readouterr().out
    desk.check(state_in(said), said)


def test_a_second_ctrl_c_does_not_wait_and_the_next_approval_warns(tmp_path, chat, capsys):
    desk = Desk(Ending("stop while it runs", "unknown"), tmp_path)
    desk.on_hold = press_ctrl_c
    chat(desk, "Book", "Yes, please.", "Book", on_wait=press_ctrl_c)
    out, err = capsys.readouterr()
    unknown, unanswered = out.splitlines()
    assert (state_in(unknown), state_in(unanswered)) == ("unknown", "not done")
    assert err.count("This may already have been done.") == 1
