"""`grounded-agent check`, run as a user runs it."""

import codecs
import gzip
import json
import subprocess
import sys
from pathlib import Path

import pexpect
import pytest

RESULT = [{"name": "Café Grinder", "price": 64}, {"name": "Kettle", "price": 31}]
TRUE, WRONG = "The Kettle is €31.", "Hello. The Café Grinder costs €31 now. Anything else?"
ARGUMENTS, OUTPUT = json.dumps({"query": "all"}), json.dumps(RESULT)


def case(reply, **more):
    return {"reply": reply, "tools": [{"name": "search", "result": RESULT}], **more}


def jsonl(*documents):
    return "".join(json.dumps(document, ensure_ascii=False) + "\n" for document in documents)


@pytest.fixture
def check(tmp_path):
    def run(content, *flags, piped=False):
        raw = content.encode() if isinstance(content, str) else content
        (tmp_path / "log").write_bytes(raw)
        command = [sys.executable, "-m", "grounded_agent", "check", "-" if piped else "log", *flags]
        done = subprocess.run(command, input=raw, capture_output=True, cwd=tmp_path, check=False)
        return done.returncode, done.stdout.decode(), done.stderr.decode()

    return run


def test_a_failing_value_is_shown_in_its_sentence(check):
    assert check(jsonl(case(TRUE), case(WRONG, id="c2"))) == (
        1,
        "log:2 c2\n"
        "  The Café Grinder costs »€31« now.\n"
        '    misattributed: "€31" is the price of Kettle; the price of Café Grinder is 64.'
        " (wrong_record)\n\n"
        "rule          replies failed  doubted\n"
        "wrong_record  1 (50.0%)       -\n\n"
        "1 of 2 replies passed. 4 values checked, 1 misattributed.\n",
        "",
    )


def test_all_pass(check):
    assert check(jsonl(case(TRUE)), piped=True) == (
        0,
        "1 of 1 reply passed. 2 values checked, none failed.\n",
        "",
    )


CLEAN = jsonl(case(TRUE), case(WRONG))
SAVED = {
    "bom": codecs.BOM_UTF8 + CLEAN.encode(),
    "utf-16": CLEAN.replace("\n", "\r\n").encode("utf-16"),
    "utf-16 with no bom": CLEAN.encode("utf-16-be"),
    "windows-1252": CLEAN.encode("cp1252"),
    "blank lines": "\n \n" + CLEAN.replace("\n", "\r\n\r\n"),
    "gzip": gzip.compress(CLEAN.encode("utf-16")),
    "array": json.dumps([case(TRUE), case(WRONG)], indent=2),
    "array on a line": json.dumps([case(TRUE), case(WRONG)]),
    "indented objects": json.dumps(case(TRUE), indent=1) + json.dumps(case(WRONG), indent=1),
}


@pytest.mark.parametrize("content", SAVED.values(), ids=SAVED)
def test_any_way_of_saving_gives_the_same_claims(check, content):
    code, out, _ = check(content, "--json", piped=True)
    report = json.loads(out)
    assert (code, report["errors"]) == (1, [])
    assert report["summary"] == {"replies": 2, "failed": 1, "supported": 3, "misattributed": 1}
    assert report["replies"][1]["claims"][0]["text"] == "Café Grinder"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "ascii"])
def test_a_corrupt_byte_is_named(audit, encoding):
    line = json.dumps(case(WRONG), ensure_ascii=encoding == "ascii").encode(encoding)
    for at in range(line.index(b"Caf"), line.index(b" now")):
        Path("log.json").write_bytes(line[:at] + b"\xff" + line[at + 1 :])
        code, _, errors = audit("log.json")
        if encoding == "ascii":  # nothing tells it from Windows-1252
            assert "warning: log.json:1 is not UTF-8" in errors
        else:
            assert (code, "error: log.json:1 is damaged" in errors) == (2, True)


@pytest.mark.parametrize("words", ["Sehr „groß“.", "Un «\xa0café\xa0».", "LIVRÉ\xa0!"])
def test_windows_1252_that_holds_valid_utf_8_by_chance(audit, words):
    Path("log.json").write_bytes(jsonl(case(f"{words} {WRONG}")).encode("cp1252"))
    code, report, _ = audit("log.json", "--json")
    assert (code, report["replies"][0]["text"]) == (1, f"{words} {WRONG}")


@pytest.mark.parametrize("words", ["Привет", "你好", "👍"])
def test_a_corrupt_byte_in_any_script_is_named(audit, words):
    Path("log.json").write_bytes(jsonl({"reply": f"{words} x"}).encode().replace(b"x", b"\xff"))
    code, _, errors = audit("log.json")
    assert (code, "error: log.json:1 is damaged" in errors) == (2, True)


def test_a_prompt_that_is_not_utf_8_is_read_with_a_warning(audit):
    Path("prompt.txt").write_bytes("Shipping is €5.".encode("cp1252"))
    code, _, errors = audit({"reply": "Shipping is €5."}, "--prompt", "prompt.txt")
    assert (code, errors) == (0, "warning: prompt.txt is not UTF-8, and is read as Windows-1252.\n")


def test_a_damaged_line_does_not_stop_the_others(check):
    halved = CLEAN.replace("Hello", "\ud83d").encode("utf-16", "surrogatepass")
    for content in (CLEAN.encode().replace(b"Hello", b"He\xfflo"), halved):
        code, out, errors = check(content)
        assert (code, errors.startswith("error: log:2 is damaged")) == (2, True)
        assert "1 of 1 reply passed" in out


def test_json_has_each_reply_s_doubts_which_fail_nothing(check):
    code, out, _ = check(jsonl(case(TRUE), case(f"{TRUE} It goes well with Lavazza.")), "--json")
    sure, doubted = json.loads(out)["replies"]
    assert (code, sure["doubts"], doubted["ok"]) == (0, [], True)
    assert doubted["claims"] == sure["claims"]
    assert [claim["rule"] for claim in sure["claims"]] == ["known_name", "in_field"]
    [doubt] = doubted["doubts"]
    assert doubted["text"][doubt["start"] : doubt["end"]] == "Lavazza"
    assert doubt["rule"] == "unfamiliar_name"


CHAT = [
    {"role": "system", "content": "Shipping is €5."},
    {"role": "user", "content": "Prices? I have €70."},
    {"role": "assistant", "content": None, "tool_calls": [
        {"id": "c1", "type": "function", "function": {"name": "search", "arguments": ARGUMENTS}}]},
    {"role": "tool", "tool_call_id": "c1", "content": OUTPUT},
]  # fmt: skip
SAID = "Shipping is €5, and your budget is €70. The Kettle is €64."
CONVERSATIONS = {
    "chat": jsonl([*CHAT, {"role": "assistant", "content": SAID}]),
    "chat, a message a line": jsonl(*CHAT, {"role": "assistant", "content": SAID}),
    "chat, request and response": jsonl({
        "request": {"messages": CHAT},
        "response": {"choices": [{"message": {"role": "assistant", "content": SAID}}]}}),
    "responses": jsonl({
        "instructions": "Shipping is €5.",
        "input": [
            {"role": "user", "content": [{"type": "input_text", "text": "Prices? I have €70."}]},
            {"type": "reasoning", "content": [{"type": "reasoning_text", "text": "Kettle is €64"}]},
            {"type": "function_call", "call_id": "c1", "name": "search", "arguments": ARGUMENTS},
            {"type": "function_call_output", "call_id": "c1", "output": OUTPUT}],
        "output": [{"type": "message", "role": "assistant",
                    "content": [{"type": "output_text", "text": SAID}]}]}),
    "anthropic": jsonl({
        "system": [{"type": "text", "text": "Shipping is €5."}],
        "messages": [
            {"role": "user", "content": "Prices? I have €70."},
            {"role": "assistant", "content": [
                {"type": "tool_use", "id": "c0", "name": "search", "input": {}},
                {"type": "tool_use", "id": "c1", "name": "search", "input": {"query": "all"}}]},
            {"role": "user", "content": [
                {"type": "tool_result", "tool_use_id": "c0", "is_error": True, "content": "64"},
                {"type": "tool_result", "tool_use_id": "c1",
                 "content": [{"type": "text", "text": OUTPUT}]}]},
            {"role": "assistant", "content": [{"type": "text", "text": SAID}]}]}),
    "bedrock": jsonl({
        "system": [{"text": "Shipping is €5."}],
        "messages": [
            {"role": "user", "content": [{"text": "Prices? I have €70."}]},
            {"role": "assistant", "content": [
                {"toolUse": {"toolUseId": "c1", "name": "search", "input": {"query": "all"}}}]},
            {"role": "user", "content": [
                {"toolResult": {"toolUseId": "c1", "content": [{"json": {"rows": RESULT}}]}}]},
            {"role": "assistant", "content": [{"text": SAID}]}]}),
}  # fmt: skip


@pytest.mark.parametrize("content", CONVERSATIONS.values(), ids=CONVERSATIONS)
def test_recorded_conversations(check, content):
    [reply] = json.loads(check(content, "--json")[1])["replies"]
    assert [(c["text"], c["verdict"], c["sources"][0]["call_id"]) for c in reply["claims"]] == [
        ("€5", "supported", None),
        ("€70", "echoed", None),
        ("Kettle", "supported", "c1"),
        ("€64", "misattributed", "c1"),
    ]


def test_an_earlier_reply_in_a_recording_proves_nothing(check):
    said = [{"role": "assistant", "content": "It is €99."}, {"role": "user", "content": "Sure?"}]
    assert "0 of 2 replies passed" in check(jsonl(said * 2))[1]


def test_bad_lines_are_named_and_the_rest_is_checked(check):
    bad = jsonl({"what": 1}, case(7), case(TRUE, today="soon"), case(TRUE, tools={}) | {"tools": 3})
    code, out, errors = check(
        '{"reply": "cut\n' + jsonl(case(TRUE)) + bad + "[" * 10**5 + "\n" + CLEAN
    )
    assert code == 2
    assert [line.split()[1] for line in errors.splitlines()] == [
        f"log:{n}" for n in (1, 3, 4, 5, 6, 7)
    ]
    assert out.endswith(
        "2 of 3 replies passed. 6 values checked, 1 misattributed.\n6 inputs could not be read.\n"
    )


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "log has no reply in it."),
        ('{\n "reply": "x",\n oops\n}', "log:3 is not JSON"),
        (gzip.compress(CLEAN.encode())[:-12], "cannot be read"),
        (b"\x89PNG\r\n\x1a\n\x00\x00", "log:1 is not JSON"),
    ],
)
def test_unreadable_files(check, content, message):
    code, _, errors = check(content)
    assert (code, message in errors, "Traceback" in errors) == (2, True, False)


def test_a_missing_file_does_not_stop_the_others(check):
    code, out, errors = check(jsonl(case(TRUE)), "gone.json")
    assert (code, errors) == (2, "error: gone.json cannot be read: No such file or directory.\n")
    assert "1 of 1 reply passed" in out


def test_control_characters_do_not_reach_the_terminal(check):
    assert "\x1b" not in check(jsonl(case("It is \x1b]0;x\x07 €9.", id="\x1b[2J")))[1]


def test_a_long_file_shows_a_progress_bar(tmp_path):
    (tmp_path / "log").write_text(jsonl(case(TRUE)) * 100_000, encoding="utf-8")
    arguments = ["-m", "grounded_agent", "check", str(tmp_path / "log")]
    with pexpect.spawn(sys.executable, arguments, encoding="utf-8", timeout=120) as terminal:
        terminal.expect(r"\[#*\.+\] +\d+%  [\d,]+ replies")
        terminal.sendintr()
        terminal.expect(pexpect.EOF)
    assert terminal.exitstatus == 130
