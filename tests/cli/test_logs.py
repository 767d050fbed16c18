"""The logs that `grounded-agent check` reads, as the real libraries write them."""

import asyncio
import copy
import json
import os
import random
import sqlite3
import sys
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest
from support import logs
from support.command import run
from support.logs import PROMPT, TRUE, WRONG, on_grounded_agent

from grounded_agent import Objection
from grounded_agent.cli.logs import Location
from grounded_agent.cli.logs.recordings import read_cases
from grounded_agent.storage import SqlChatStorage
from grounded_agent.storage.conversation import _packed
from grounded_agent.types.messages import conversation_to_dict

FRAMEWORKS = ["pydantic_ai", "openai_agents", "langchain", "grounded_agent"]
FOUND = [(TRUE, []), (WRONG, [("I have cancelled", "action_failed"), ("€31", "wrong_record")])]


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    """A folder with a folder of logs for each framework."""
    root = tmp_path_factory.mktemp("logs")
    (root / "prompt.txt").write_text(PROMPT, "utf-8")
    environment = {k: v for k, v in os.environ.items() if not k.startswith(("OTEL_", "LANG"))}
    paths = [str(Path(logs.__file__).parents[1]), *filter(None, [os.environ.get("PYTHONPATH")])]
    environment["PYTHONPATH"] = os.pathsep.join(paths)
    for name in FRAMEWORKS:
        (root / name).mkdir()
        command = [sys.executable, "-m", "support.logs", name]
        code, _, err = run(command, cwd=root / name, env=environment)
        assert code == 0, err
    return root


def found(outcome):
    _, report, err = outcome
    assert (err, report["errors"]) == ("", [])
    return [
        (reply["text"], [(c["text"], c["rule"]) for c in reply["claims"] if c["reason"]])
        for reply in report["replies"]
    ]


def read(file):
    return [json.loads(line) for line in file.read_text("utf-8").splitlines()]


@pytest.mark.parametrize(
    "file",
    [
        "pydantic_ai/messages.json",
        "pydantic_ai/spans.jsonl",
        "openai_agents/spans.jsonl",
        "openai_agents/events.jsonl",
        "grounded_agent/spans.jsonl",
        "grounded_agent/turns.json",
    ],
)
def test_logs_that_hold_all_the_evidence(audit, written, file):
    outcome = audit(written / file, "--json")
    assert found(outcome) == FOUND
    assert [tool["tool"] for tool in outcome[1]["tools"]] == ["cancel_order", "search"]


@pytest.mark.parametrize(
    "file",
    [
        "openai_agents/messages.json",
        "langchain/messages.json",
        "langchain/state.json",
        "langchain/lines.jsonl",
        "grounded_agent/messages.json",
    ],
)
def test_logs_that_lack_the_prompt(audit, written, file):
    assert found(audit(written / file, "--json"))[0] == (TRUE, [("€5", "not_in_data")])
    assert found(audit(written / file, "--json", "--prompt", written / "prompt.txt")) == FOUND


def test_a_call_that_two_instrumentations_record_counts_once(audit, written):
    # LangChain's spans do not say that a tool's handled error was one, so the action is left out.
    first, (text, failures) = found(audit(written / "langchain/spans.jsonl", "--json"))
    assert (first, text, failures[-1]) == (FOUND[0], WRONG, ("€31", "wrong_record"))


@pytest.mark.parametrize("framework", FRAMEWORKS)
def test_a_trace_without_content_names_the_setting(audit, written, framework):
    code, out, err = audit(written / framework / "blank.jsonl")
    assert (code, out, err.count("\n")) == (2, "", 1)
    assert "(2 traces in all)" in err and "CAPTURE_MESSAGE_CONTENT=SPAN_ONLY" in err
    assert "include_content=True" in err


def test_spans_may_lie_in_any_order_and_file(audit, written):
    lines = (written / "openai_agents/events.jsonl").read_text().splitlines(keepends=True)
    random.Random(1).shuffle(lines)
    Path("a").write_text("".join(lines[::2]))
    Path("b").write_text("".join(lines[1::2]))
    assert sorted(found(audit("a", "b", "--json"))) == sorted(FOUND)


def spans_in(exports):
    return [export["resourceSpans"][0]["scopeSpans"][0]["spans"][0] for export in exports]


def test_an_agent_stands_in_for_model_calls_that_were_not_recorded(audit, written):
    exports = read(written / "langchain/spans.jsonl")
    kept = [e for e in exports if not spans_in([e])[0]["name"].startswith("chat")]
    (_, lacking), (_, failures) = found(audit(*kept, "--json"))
    assert (lacking, failures[-1]) == ([("€5", "not_in_data")], ("€31", "wrong_record"))


def test_what_a_model_says_within_a_tool_is_no_reply(audit, written):
    exports = read(written / "pydantic_ai/spans.jsonl")
    *_, tool, answer, _ = spans_in(exports)
    answer["parentSpanId"] = tool["spanId"]
    assert found(audit(*exports, "--json")) == FOUND[:1]


def edit_input(span, change):
    [value] = [a["value"] for a in span["attributes"] if a["key"] == "gen_ai.input.messages"]
    value["stringValue"] = change(value["stringValue"])


def test_tool_spans_give_the_results_that_the_provider_kept(audit, written):
    exports = read(written / "pydantic_ai/spans.jsonl")[:4]
    edit_input(spans_in(exports)[2], lambda text: "[]")
    assert found(audit(*exports, "--json")) == FOUND[:1]


def test_a_cut_attribute_names_the_limit(audit, written):
    exports = read(written / "pydantic_ai/spans.jsonl")
    edit_input(spans_in(exports)[2], lambda text: text[:100])
    code, out, err = audit(*exports)
    assert (code, "OTEL_ATTRIBUTE_VALUE_LENGTH_LIMIT" in err) == (2, True)
    assert "0 of 1 reply passed" in out


@pytest.mark.parametrize("code", ["2", "STATUS_CODE_ERROR"])
def test_a_status_as_other_exporters_write_it(audit, written, code):
    exports = read(written / "pydantic_ai/spans.jsonl")
    spans_in(exports)[-3]["status"]["code"] = code
    assert found(audit(*exports, "--json")) == FOUND


def test_parts_in_another_form_are_not_checked_without_their_results(audit):
    parts = [{"type": "tool-search", "output": {"price": 5}}, {"type": "text", "text": "It is €5."}]
    assert audit([{"role": "assistant", "parts": parts}]) == (
        2,
        "",
        "error: log has no reply in it.\n",
    )


def test_spans_of_something_else(audit):
    span = {"traceId": "ab", "spanId": "cd", "name": "GET /", "endTimeUnixNano": "1"}
    code, _, err = audit({"resourceSpans": [{"scopeSpans": [{"spans": [span]}]}]})
    assert (code, "log has no reply in it" in err) == (2, True)


@pytest.mark.parametrize("framework", ["pydantic_ai", "langchain"])
def test_a_history_that_is_logged_after_each_turn_counts_each_reply_once(audit, written, framework):
    [messages] = read(written / framework / "messages.json")
    assert (
        found(audit(messages[:4], messages, "--json", "--prompt", written / "prompt.txt")) == FOUND
    )


def test_a_draft_that_pydantic_ai_rejected_is_no_reply(audit):
    from pydantic_ai import Agent, ModelRetry
    from pydantic_ai.messages import ModelResponse, TextPart, ThinkingPart
    from pydantic_ai.models.function import FunctionModel

    drafts = iter(["It is €9.", "It is €5."])
    model = FunctionModel(lambda *_: ModelResponse([ThinkingPart("€7?"), TextPart(next(drafts))]))
    agent = Agent(model, system_prompt="It costs €5.")

    @agent.output_validator
    def not_nine(text):
        if "9" in text:
            raise ModelRetry("Look again.")
        return text

    messages = json.loads(asyncio.run(agent.run("How much?")).all_messages_json())
    assert found(audit(messages, "--json")) == [("It is €5.", [])]


def test_a_result_that_looks_like_content_blocks_is_still_data(audit):
    rows = [{"name": "Kettle", "text": "A kettle", "price": 31}]
    messages = [{"role": "tool", "content": rows}, {"role": "assistant", "content": "It is €31."}]
    assert found(audit(messages, "--json")) == [("It is €31.", [])]


def test_what_a_curator_left_out_is_no_evidence(audit):
    turns = on_grounded_agent(steps=logs.STEPS[:2] * 2, curator=lambda results: "Kettle: sold out")
    assert ("€31", "not_in_data") in found(audit(turns[0].to_dict(), "--json"))[0][1]


def test_a_saved_turn_keeps_what_its_prompt_workings_and_judge_decided(audit):
    async def judge(review):
        return [Objection("Shipping", "Not today.")] if "Shipping" in review.text else []

    said = "The Kettle is <<64 - 31>>€33 off. Shipping is €5."
    steps = [logs.STEPS[0], said] * 2
    turn, _ = on_grounded_agent(steps=steps, show_working=True, judge=judge)
    outcome = audit(turn.to_dict(), "--json")
    assert found(outcome) == [("The Kettle is €33 off. Shipping is €5.", [("Shipping", "judge")])]
    assert outcome[1]["replies"][0]["claims"][1]["working"] == "64 - 31"


def test_the_messages_of_a_store_of_your_own(audit):
    messages = [message for turn in on_grounded_agent() for message in _packed(turn)]
    assert found(audit(conversation_to_dict(messages), "--json"))[1] == FOUND[1]


def test_a_database(audit, database, monkeypatch):
    first, second = on_grounded_agent(SqlChatStorage(database), on_ungrounded="off")

    async def add_more_than_a_page():
        storage = SqlChatStorage(database)
        for user in range(3):  # these have not seen the first turn's prices
            copies = [replace(second, id=str(n), outcome="unfinished") for n in range(70)]
            await storage.save_turns(f"user {user}", "web", [*copies, second])
        await storage.close()

    asyncio.run(add_more_than_a_page())
    Path("prompt.txt").write_text(PROMPT, "utf-16")
    outcome = audit("--db", database, "--prompt", "prompt.txt", "--json")
    names = [reply["name"] for reply in outcome[1]["replies"]]
    by_name = dict(zip(names, found(outcome), strict=True))
    assert [by_name.pop(f"user ann session web turn {t.id}") for t in (first, second)] == FOUND
    assert [failures[-1] for _, failures in by_name.values()] == [("€31", "not_in_data")] * 3


def test_a_database_of_the_first_release_is_read_and_not_changed(audit):
    stored = (Path(__file__).parents[1] / "storage/version_1.db").read_bytes()
    Path("chat.db").write_bytes(stored)
    assert found(audit("--db", "chat.db", "--json"))
    assert Path("chat.db").read_bytes() == stored
    assert "chat.db is a SQLite database. Give it as --db" in audit("chat.db")[2]


def test_a_wrong_database_is_named_and_nothing_is_created(audit):
    code, _, err = audit("--db", "typo.db")
    assert (code, "typo.db does not exist" in err, Path("typo.db").exists()) == (2, True, False)
    with closing(sqlite3.connect("other.db")) as other:
        other.execute("CREATE TABLE orders (id)")
        assert "has no tables of grounded-agent" in audit("--db", "other.db")[2]
        assert other.execute("SELECT name FROM sqlite_master").fetchall() == [("orders",)]


def containers(data):
    if isinstance(data, dict | list) and data:
        yield data
        for item in data.values() if isinstance(data, dict) else data:
            yield from containers(item)


@pytest.mark.parametrize("framework", FRAMEWORKS)
def test_a_log_with_any_value_in_any_place_gives_verdicts_or_messages(audit, written, framework):
    chance = random.Random(framework)
    values = [None, 7, -1e300, True, "", "x", "[", "\ud800", [], [7], [{}], {}, {"type": []}]
    for file in sorted((written / framework).glob("*s.json*")):
        original = read(file)
        for _ in range(12):
            documents = copy.deepcopy(original)
            places = [place for document in documents for place in containers(document)]
            for place in chance.choices(places, k=1 + len(places) // 15):
                key = chance.choice(list(place if isinstance(place, dict) else range(len(place))))
                place[key] = copy.deepcopy(chance.choice(values))
            code, out, err = audit(*documents, "--html", "page.html")
            assert (code == 2) == bool(err) and (out or err) and "It raised" not in err


ASKED = {"role": "user", "content": "How much is the grinder?"}
LOOKED_UP = {"role": "tool", "content": json.dumps(logs.PRODUCTS)}
PIECES = ["The Café Grinder costs ", "€31", "."]


@pytest.mark.parametrize(
    "reply",
    [
        {"role": "assistant", "content": [{"type": "text", "text": t} for t in PIECES]},
        {"type": "ai", "content": [{"type": "text", "text": t} for t in PIECES]},
        {"role": "assistant", "parts": [{"type": "text", "content": t} for t in PIECES]},
        {"kind": "response", "parts": [{"part_kind": "text", "content": t} for t in PIECES]},
    ],
)
def test_a_sentence_that_a_citation_cut_into_blocks_is_read_whole(audit, reply):
    outcome = audit([ASKED, LOOKED_UP, reply], "--json")
    assert found(outcome) == [("The Café Grinder costs €31.", [("€31", "wrong_record")])]


def test_texts_with_a_call_between_them_stay_apart(audit):
    blocks = ["Let me look", {"type": "server_tool_use", "name": "search"}, "Here it is."]
    outcome = audit([ASKED, {"role": "assistant", "content": blocks}], "--json")
    assert found(outcome) == [("Let me look\nHere it is.", [])]


@pytest.mark.parametrize(
    "between",
    [
        {"role": "developer", "content": "Be brief."},
        {"type": "reasoning", "content": [{"type": "reasoning_text", "text": "I should look."}]},
    ],
)
def test_the_question_is_the_last_message_of_the_user(between):
    messages = [ASKED, between, {"role": "assistant", "content": "Hello."}]
    [case] = read_cases(messages, Location("log"))
    assert case.question == "How much is the grinder?"


@pytest.mark.parametrize(
    "result",
    [
        [{"type": "text", "text": "Found one."}, {"type": "json", "json": {"price": 31}}],
        [{"type": "context", "text": "A kettle", "price": 31}],
        [{"type": "text", "text": "It costs €31."}, {"type": "image", "data": "AAAA"}],
    ],
)
def test_data_beside_the_text_of_a_result_is_evidence(audit, result):
    messages = [{"role": "tool", "content": result}, {"role": "assistant", "content": "It is €31."}]
    assert found(audit(messages, "--json")) == [("It is €31.", [])]


@pytest.mark.parametrize(
    ("authority", "failures"), [("operator", []), ("none", [("€42.50", "not_in_data")])]
)
def test_the_state_that_a_pydantic_ai_application_vouches_for_is_evidence(
    audit, authority, failures
):
    from pydantic_ai import Agent
    from pydantic_ai.models.test import TestModel

    if not hasattr(Agent, "state"):
        pytest.skip("This version of pydantic-ai has no state")
    agent = Agent(TestModel(custom_output_text="It comes to €42.50."))
    agent.state(key="basket", authority=authority)(lambda context: {"total_eur": 42.5})
    messages = json.loads(asyncio.run(agent.run("How much?")).all_messages_json())
    assert found(audit(messages, "--json")) == [("It comes to €42.50.", failures)]
