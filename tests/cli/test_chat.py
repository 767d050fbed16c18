import io
import os
import sys

import pexpect
import pytest
from support.command import CHAT, chat, run
from support.server import Answer, Failure

from grounded_agent.cli.chat import piped_questions

ORDER = Answer(calls=[("id1", "track_order", '{"order_id": "#1042"}')])
APP = """
from grounded_agent import Agent, GroundedAgent, ToolCall
from grounded_agent.testing import ScriptedModel
from grounded_agent.types import ConversationMessage

def lookup():
    raise OSError("password=hunter2")

model = ScriptedModel([ToolCall("lookup"), "DONE", "Sorry."])
agent = GroundedAgent(gatherer=model, tools=[lookup])

class Own(Agent):
    async def process_request(self, text, user_id, session_id, history, params=None):
        return ConversationMessage("assistant", f"{len(history)} {text} {1 / len(text[1:])}")

own = Own()
"""


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "my_app.py").write_text(APP)
    (tmp_path / "broken.py").write_text("x = 1\nraise KeyError('API_URL')\n")
    (tmp_path / "typo.py").write_text("def (")
    return tmp_path


def test_piped_questions_are_one_conversation(server):
    server.script(ORDER, "DONE", Answer(["It has ", "shipped."]), Answer(["Bye"], stop="length"))
    code, out, err = chat("--model", "anthropic:m", stdin="where is 1042?\n\nthanks")
    assert (code, out) == (0, "It has shipped.\nBye\n")
    assert err.splitlines() == [
        '→ track_order(order_id="#1042")',
        "▣ widget ui://shop/order-card",
        "The reply was cut at the model's token limit.",
    ]
    assert "(status: shipped)" in server.requests[2].items[0][1]
    assert ("output", "id1", "1042 shipped") in server.requests[3].items


def test_the_model_can_come_from_the_environment(server, monkeypatch):
    monkeypatch.setenv("GROUNDED_AGENT_MODEL", "openai:from-env")
    server.script("Hello.")
    assert chat(stdin="hi") == (0, "Hello.\n", "")
    assert server.requests[0].body["model"] == "from-env"


def test_a_failed_turn_is_one_line_and_the_next_is_answered(server):
    server.script("One.", Failure(400, "prompt is too long"), "Three.")
    code, out, err = chat("--model", "openai:m", stdin="one\ntwo\nthree\n")
    assert (code, out) == (1, "One.\nThree.\n")
    assert err.startswith("error: openai-chat:m failed with status 400")
    assert err.endswith("\nThe conversation starts afresh.\n") and err.count("\n") == 2
    assert ("user", "one") not in server.requests[2].items


def test_a_model_cannot_steer_the_terminal(server):
    call = Answer(calls=[("id1", "track_order", '{"\\u001b[2J": "\\u009b"}')])
    server.script(call, "DONE", Answer(["a\x1b", "];title\x07\rb\u202e"]))
    _, out, err = chat("--model", "openai:m", stdin="hi")
    assert out == "a];titleb\n"
    assert err.replace("\n", "").isprintable()


@pytest.mark.parametrize("app", ["my_app:agent", "my_app.py:agent"])
def test_an_app_s_tool_failure_shows_no_traceback(folder, app):
    assert chat(app, stdin="hi", cwd=folder) == (0, "Sorry.\n", "→ lookup()\n✗ lookup failed\n")


def test_verbose_shows_it(folder):
    assert "hunter2" in chat("my_app:agent", "--verbose", stdin="hi", cwd=folder)[2]


def test_an_agent_of_your_own(folder):
    code, out, err = chat("my_app:own", stdin="hi\n?\nho", cwd=folder)
    assert (code, out) == (1, "0 hi 1.0\n2 ho 1.0\n")
    assert err == "error: The application raised ZeroDivisionError. Add --verbose to see it.\n"


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        (["my_app"], "must be module:attribute"),
        (["nowhere:agent"], "no module nowhere"),
        (["nowhere.py:agent"], "no file nowhere.py"),
        (["my_app:lookup"], "Try my_app:"),
        (["broken.py:agent"], "at line 2 with KeyError: 'API_URL'"),
        (["typo:agent"], "SyntaxError"),
        (["my_app:own", "--model", "openai:m"], "Leave out --model"),
        (["--model", "gpt-6"], "PROVIDER:ID"),
        (["--model", "openai:m"], "Set OPENAI_API_KEY"),
        (["--model", "bedrock:m"], "Set AWS_REGION"),
        (["--model", "local:models/none.gguf"], "no model at models/none.gguf"),
        (["--model", "local:my_app.py"], "not a GGUF file"),
    ],
)
def test_a_bad_start_is_one_line_that_says_what_to_do(folder, arguments, advice):
    code, out, err = chat(*arguments, cwd=folder)
    assert (code, out, err.count("\n")) == (2, "", 1)
    assert advice in err


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_questions_as_people_save_them(encoding, newline):
    saved = " under €100? \n\n\nKopfhörer".replace("\n", newline).encode(encoding)
    pipe = io.BufferedReader(io.BytesIO(saved))
    assert list(piped_questions(pipe)) == ["under €100?", "Kopfhörer"]


def test_pasted_spaces_and_accents():
    pipe = io.BufferedReader(io.BytesIO("Kopfho\u0308rer\xa0unter\xa0100".encode()))
    assert list(piped_questions(pipe)) == ["Kopfhörer unter 100"]


def test_at_a_terminal_lines_can_be_edited_and_ctrl_c_ends_only_the_turn(server):
    server.script(Answer(["It co"], fault="stall"), "Hello.", "Again.")
    arguments = [*CHAT[1:], "--model", "anthropic:m"]
    environment = {**os.environ, "TERM": "xterm"}
    with pexpect.spawn(CHAT[0], arguments, env=environment, encoding="utf-8") as terminal:
        terminal.expect("you> ")
        terminal.sendline("stall")
        assert server.stalled.wait(30)
        terminal.sendintr()
        terminal.expect("Stopped.")
        assert server.client_left.wait(30)

        terminal.expect("you> ")
        terminal.sendline("hllo\x1b[D\x1b[D\x1b[De")  # three times left, then "e"
        terminal.expect("Hello.")
        terminal.expect("you> ")
        terminal.sendline("\x1b[A")  # up
        terminal.expect("Again.")
        terminal.expect("you> ")
        terminal.sendeof()
        terminal.expect(pexpect.EOF)
    assert terminal.exitstatus == 0
    expected = [("user", "hello"), ("assistant", "Hello."), ("user", "hello")]
    assert server.requests[2].items[-3:] == expected
    assert ("user", "stall") not in server.requests[2].items


def test_importing_loads_no_sdk():
    code = "import sys, grounded_agent.cli, grounded_agent.demo; print(*sys.modules)"
    loaded = set(run([sys.executable, "-c", code])[1].split())
    assert "grounded_agent.models.anthropic" in loaded
    assert not loaded & {"anthropic", "openai", "boto3", "xllamacpp", "numpy", "huggingface_hub"}


GATED = """
from grounded_agent import GroundedAgent, ToolCall
from grounded_agent.testing import ScriptedModel

def price():
    return {"eur": 89}

model = ScriptedModel([ToolCall("price"), "DONE", "Hello. It is €79.", "It is €89."])
agent = GroundedAgent(gatherer=model, tools=[price])
"""


def test_a_repair_is_noted_and_why_lists_the_sources(tmp_path):
    (tmp_path / "gated.py").write_text(GATED, encoding="utf-8")
    code, out, err = chat("gated.py:agent", stdin="how much?\n/why", cwd=tmp_path)
    *shown, stopped = out.splitlines()
    assert (code, shown) == (0, ["Hello. It is €89.", "€89 ← price /eur = 89 (supported)"])
    assert stopped.startswith('stopped (not_in_data): "€79" is not in the data')
    assert err.splitlines()[-1].startswith('↻ repaired: "€79" is not in the data')


DOUBTING = """
from grounded_agent import AgentTool, GroundedAgent, ToolCall
from grounded_agent.testing import ScriptedModel

script = [ToolCall("price"), "DONE", "It is €79.", "It is €89. It pairs well with Spotify.", "Bye."]
tools = [AgentTool("price", func=lambda: {"eur": 89})]
agent = GroundedAgent(gatherer=ScriptedModel(script), tools=tools)
"""


def test_why_shows_the_last_reply_s_doubts_and_stopped_values_with_their_rules(tmp_path):
    (tmp_path / "app.py").write_text(DOUBTING, encoding="utf-8")
    code, out, err = chat("app.py:agent", stdin="how much?\n/why\nthanks\n/why", cwd=tmp_path)
    said, source, doubt, stopped, bye = out.splitlines()
    assert (code, said, bye) == (0, "It is €89. It pairs well with Spotify.", "Bye.")
    assert source == "€89 ← price /eur = 89 (supported)"
    assert doubt.startswith('doubt (unfamiliar_name): "Spotify" ')
    assert stopped.startswith('stopped (not_in_data): "€79" ')
    assert err.endswith("The last reply has no checked values.\n")


def test_why_shows_the_doubts_of_a_stored_reply(tmp_path):
    (tmp_path / "app.py").write_text(DOUBTING, encoding="utf-8")
    arguments = ["app.py:agent", "--session", "a"]
    chat(*arguments, stdin="how much?", cwd=tmp_path)
    assert 'doubt (unfamiliar_name): "Spotify" ' in chat(*arguments, stdin="/why", cwd=tmp_path)[1]


def test_checked_values_are_marked_at_a_terminal(tmp_path):
    (tmp_path / "gated.py").write_text(GATED, encoding="utf-8")
    options = {"cwd": tmp_path, "env": os.environ | {"TERM": "xterm", "NO_COLOR": ""}}
    with pexpect.spawn(CHAT[0], [*CHAT[1:], "gated.py:agent"], encoding="utf-8", **options) as chat:
        chat.expect("you> ", timeout=120)
        chat.sendline("how much?")
        chat.expect_exact("It is \x1b[4m€89\x1b[0m.", timeout=120)


def test_a_judge_is_named_by_a_flag(server):
    objection = '[{"quote": "is insured", "reason": "The data does not say so."}]'
    server.script(ORDER, "DONE", "It is insured.", objection, "It has shipped.", "[]")
    code, out, err = chat(
        "--model", "anthropic:m", "--judge", "anthropic:j", stdin="where is 1042?"
    )
    assert (code, out) == (0, "It has shipped.\n") and "The data does not say so." in err
    judged = server.requests[-1].body
    assert judged["model"] == "j" and "cache_control" in judged["messages"][0]["content"][0]


def test_a_judge_needs_an_agent_that_takes_one(folder):
    code, _, err = chat("my_app:own", "--judge", "anthropic:j", cwd=folder)
    assert code == 2 and "--judge needs a GroundedAgent" in err


def test_why_shows_a_working(server, folder):
    server.script(Answer(calls=[("a", "price", "{}")]), "DONE", "Two are <<2 * 89>>€178.")
    app = "from grounded_agent import GroundedAgent\ndef price(): return {'eur': 89}\n"
    (folder / "two.py").write_text(
        app + "agent = GroundedAgent(gatherer='anthropic:m', tools=[price])"
    )
    _, out, _ = chat("two:agent", stdin="What do 2 cost?\n/why", cwd=folder)
    assert out.startswith("Two are €178.\n") and "€178 ← 2 * 89, from " in out
