"""What `grounded-agent check` tells, and its settings for CI."""

import json
import os
import signal
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from support.command import COMMAND, run
from support.logs import PRODUCTS
from support.server import Failure

from grounded_agent import Checks
from grounded_agent.cli import jobs
from grounded_agent.cli.logs import Case, Location


def case(reply, **more):
    return {"reply": reply, "tools": [{"name": "search", "result": PRODUCTS}], **more}


TRUE, SWAPPED = case("The Kettle is €31."), case("The Kettle is €64.")
HOTLINE, BRAND = case("Call 911, or else 911."), case("The Kettle goes well with Lavazza.")


def test_the_summary_groups_replies_by_rule_and_by_repeated_value(audit):
    log = [TRUE, SWAPPED, HOTLINE, BRAND, HOTLINE, BRAND, HOTLINE, {"reply": "Hello."}]
    code, out, _ = audit(*log)
    assert code == 1
    assert out.endswith(
        "\n\n"
        "rule             replies failed  doubted\n"
        "not_in_data      3 (37.5%)       -\n"
        "wrong_record     1 (12.5%)       -\n"
        "unfamiliar_name  -               2 (25.0%)\n"
        "\n"
        "repeated value  replies    rule             if a false alarm, in --checks\n"
        '911             3 failed   not_in_data      allow = ["911"]\n'
        'Lavazza         2 doubted  unfamiliar_name  allow = ["Lavazza"]\n'
        "\n"
        "4 of 8 replies passed. 12 values checked, 6 unsupported, 1 misattributed.\n"
    )
    report = audit(*log, "--json")[1]
    assert report["rules"][0] == {"rule": "not_in_data", "failed": 3, "doubted": 0}
    assert report["tools"] == [
        {"tool": "search", "failed": 4, "doubted": 2, "replies": 7},
        {"tool": "(no call)", "failed": 0, "doubted": 0, "replies": 1},
    ]


@pytest.mark.parametrize("strict", ["", "strict = true\n"])
@pytest.mark.parametrize(
    "reply",
    [
        "The Kettle is €64.",
        "The Kettle weighs 2.5\u00a0kg.",
        "The Kettle is 3x2cm.",
        'It goes well with "Illy" 😀.',
        "See https://example.com/a_(b)?q=1.",
        "I have refunded it.",
        "The Kettle is the most expensive.",
    ],
)
def test_the_suggested_line_clears_its_finding(audit, reply, strict):
    log = [case(reply, available_tools=[{"name": "refund"}])] * 2
    Path("checks.toml").write_text(strict)
    first, *_ = audit(*log, "--json", "--checks", "checks.toml")[1]["values"]
    assert len(tomllib.loads(first["setting"])) == 1
    Path("checks.toml").write_text(strict + first["setting"], "utf-8")
    left = audit(*log, "--json", "--checks", "checks.toml")[1]["values"]
    assert (first["value"], first["level"]) not in [(one["value"], one["level"]) for one in left]


def test_a_finding_that_allow_cannot_take_is_cleared_by_its_level(audit):
    passages = [{"result": "[1] Returns take 30 days.\n[2] Shipping is free."}]
    [row] = audit(*[{"reply": "Returns take 30 days [6].", "tools": passages}] * 2, "--json")[1][
        "values"
    ]
    assert (row["value"], row["setting"]) == ("[6]", f'levels.{row["rule"]} = "doubt"')


@pytest.mark.parametrize(("rate", "code"), [("0", 1), ("28.9%", 1), ("0.29", 0), ("29%", 0)])
def test_a_failure_rate(audit, rate, code):
    found, out, _ = audit(*[SWAPPED] * 29, *[TRUE] * 71, "--max-failure-rate", rate)
    assert (found, f"rate is 29.0%, {'above' if code else 'within'} the limit" in out) == (
        code,
        True,
    )


@pytest.mark.parametrize("rate", ["2", "-1", "nan", "inf", "2,5%", ""])
def test_a_rate_that_is_no_share_is_refused(audit, capsys, rate):
    with pytest.raises(SystemExit, match="2"):
        audit(TRUE, f"--max-failure-rate={rate}")
    assert "Write 0.02 or 2%" in capsys.readouterr().err


def test_only_failures_that_the_baseline_lacks_fail(audit):
    asked = SWAPPED | {"question": "I am Ann. How much?"}
    flags = ("--baseline", "known.json")
    assert audit(asked, HOTLINE, *flags, "--update-baseline")[0] == 0
    assert "Ann" not in Path("known.json").read_text("utf-8")

    reworded = asked | {"reply": "Sure! Our Kettle costs €64."}
    code, out, _ = audit(TRUE, HOTLINE, reworded, *flags)
    assert (code, "»" in out) == (0, False)
    assert out.endswith("0 replies have a failure that is not in the baseline.\n")
    for new in (asked, SWAPPED, asked | {"reply": "The Kettle is €65."}):
        code, out, _ = audit(asked, new, *flags)
        assert (code, "log:1" in out, "log:2" in out) == (1, False, True)
    assert audit(asked, SWAPPED, *flags, "--max-failure-rate", "50%")[0] == 0

    report = audit(asked, SWAPPED, *flags, "--json")[1]
    assert (report["summary"]["failed"], report["summary"]["new"]) == (2, 1)
    assert [r["claims"][1].get("in_baseline") for r in report["replies"]] == [True, None]

    audit(asked, *flags, "--update-baseline")
    assert audit(HOTLINE, *flags)[0] == 1


def test_a_run_with_unread_input_leaves_the_baseline(audit):
    audit(HOTLINE, "--baseline", "known.json", "--update-baseline")
    before = Path("known.json").read_bytes()
    code, _, err = audit("gone.jsonl", "--baseline", "known.json", "--update-baseline")
    assert (code, "is unchanged" in err, Path("known.json").read_bytes()) == (2, True, before)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--baseline none.json", "--update-baseline makes it"),
        ("--update-baseline", "needs --baseline"),
        ("--baseline other.jsonl --update-baseline", "is not a baseline"),
        ("--baseline no/known.json --update-baseline", "folder does not exist"),
        ("--html other.jsonl", "would write over other.jsonl"),
        ("--html no/page.html", "folder does not exist"),
        ("--checks other.jsonl", "is not TOML"),
        ("--prompt none.txt", "No such file"),
    ],
)
def test_a_wrong_flag_is_refused_before_the_run_and_loses_nothing(audit, flags, message):
    Path("other.jsonl").write_text(json.dumps(TRUE))
    code, out, err = audit(SWAPPED, *flags.split())
    assert (code, out, message in err) == (2, "", True)
    assert json.loads(Path("other.jsonl").read_text()) == TRUE


@pytest.mark.parametrize("decide", ["vouch", "unnamed"])
def test_several_processes_give_what_one_does(tmp_path, decide):
    (tmp_path / "ours.py").write_text(
        "def vouch(claim):\n"
        "    return 1 / 0 if claim.text == '€1260' else claim.text == '€1250' or None\n"
        "unnamed = lambda claim: vouch(claim)\n"
    )
    (tmp_path / "checks.toml").write_text(f'allow = ["€1240"]\ndecide = "ours:{decide}"')
    log = [case(f"The Kettle is €{1000 + n}.") if n % 100 else {} for n in range(330)]
    command = [*COMMAND, "check", "-", "--json", "--checks", "checks.toml", "--jobs"]
    one, three = (run([*command, n], "\n".join(map(json.dumps, log)), cwd=tmp_path) for n in "13")
    assert one == three
    report = json.loads(one[1])
    assert [reply["line"] for reply in report["replies"] if reply["ok"]] == [241, 251]
    assert [error["line"] for error in report["errors"]] == [1, 101, 201, 261, 301]
    assert "ZeroDivisionError" in report["errors"][3]["error"] and "Traceback" not in one[2]


def test_the_reader_stays_a_few_batches_ahead():
    endless = (Case(Location("log", n), "Hello.", [], {}) for n in range(10**9))
    results = jobs.check_all(endless, Checks(), None, 2)
    assert [next(results).case.location.line for _ in range(400)] == list(range(400))
    results.close()
    assert next(endless).location.line <= 400 + 5 * jobs.BATCH_CASES


@pytest.mark.skipif(sys.platform == "win32", reason="It sends signals")
@pytest.mark.parametrize("how", ["ctrl-c", "kill"])
def test_no_process_outlives_the_command(tmp_path, how):
    (tmp_path / "log").write_text(f"{json.dumps(SWAPPED)}\n" * 50_000)
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    command = [*COMMAND, "check", tmp_path / "log", "--jobs", "2"]
    with subprocess.Popen(command, **pipes, start_new_session=True) as process:
        next(line for line in process.stdout if line.endswith(b"log:300\n"))
        os.killpg(process.pid, signal.SIGINT) if how == "ctrl-c" else process.kill()
        _, err = process.communicate(timeout=120)  # the pipes stay open while any process lives
    assert b"Traceback" not in err
    assert process.returncode == (130 if how == "ctrl-c" else -signal.SIGKILL)


OBJECTION = json.dumps([{"quote": "It is free to return", "reason": "No data says so."}])
PROMISE = case("The Kettle is €31. It is free to return.")


def test_a_judge_s_objections_are_in_the_summary_and_the_baseline(audit, server):
    server.respond = lambda request: OBJECTION if "free to return" in str(request.items) else "[]"
    log = [PROMISE, TRUE, PROMISE, SWAPPED, BRAND, "--judge", "openai:gpt-5.5", "--jobs", "3"]
    code, report, err = audit(*log, "--json")
    assert (code, err) == (1, "")
    assert [reply["ok"] for reply in report["replies"]] == [False, True, False, False, True]
    assert [(row["rule"], row["failed"]) for row in report["rules"]] == [
        ("judge", 2),
        ("wrong_record", 1),
    ]
    assert [(row["value"], row["setting"]) for row in report["values"]] == [
        ("It is free to return", None)
    ]
    assert "»It is free to return«" in audit(*log)[1]
    audit(*log, "--baseline", "known.json", "--update-baseline")
    assert audit(*log, "--baseline", "known.json")[0] == 0


def test_a_judge_that_keeps_failing_ends_the_run(audit, server):
    server.respond = lambda request: Failure(401)
    code, _, err = audit(*[TRUE] * 100, "--judge", "openai:gpt-5.5", "--jobs", "2")
    assert (code, err.count("gave no ruling"), "10 times in a row" in err) == (2, 10, True)
    assert len(server.requests) <= 11
