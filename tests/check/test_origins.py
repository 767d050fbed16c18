"""What a call's arguments, the user's words, an older result and a prompt can support."""

import pytest
from support.marked import check


@pytest.mark.parametrize(
    ("reply", "tool", "arguments", "result"),
    [
        ("‹No› alerts in the last ‹20 minutes›.", "list_alerts", {"minutes": 20}, []),
        ("‹No› alerts in the last «30 minutes».", "list_alerts", {"minutes": 20}, []),
        (
            "‹I set› a reminder for ‹October 6›.",
            "add_reminder",
            {"day": "2027-10-06"},
            {"ok": True},
        ),
        ("‹I refunded› «€300».", "refund", {"amount": 300}, {"amount": 30}),
        ("‹I refunded› ‹€30›.", "refund", {"amount": 300}, {"amount": 30}),
        ("«I refunded» «€300».", "refund", {"amount": 300}, {"error": "declined"}),
        ("The ‹Ember› costs «€90».", "search", {"max_price": 90}, [{"name": "Ember", "price": 38}]),
    ],
)
def test_a_calls_arguments_say_what_was_asked_or_done(reply, tool, arguments, result):
    check(reply, result, tool=tool, call={"arguments": arguments})


def test_an_argument_is_an_echo_of_the_call():
    call = {"arguments": {"minutes": 20}}
    [claim] = check("No alerts in the last ‹20 minutes›.", [], call=call).claims
    assert (claim.verdict, claim.sources[0].origin) == ("echoed", "call")


def test_the_records_that_come_with_an_error_are_evidence_and_its_text_is_a_doubt():
    result = {"error": "Full until 21:15", "alternatives": [{"time": "19:45", "area": "patio"}]}
    call = {"arguments": {"time": "19:00"}, "error": True}
    check("Would ‹7:45 pm› do, or ⟨9:15 pm⟩?", result, tool="book_table", call=call)
    check("«I've booked» your table.", result, tool="book_table", call=call)


@pytest.mark.parametrize(
    "result",
    [
        {"error": "over_limit", "daily_limit_eur": 500},
        {"error": {"code": "over_limit", "daily_limit_eur": 500}},
        {"success": False, "daily_limit_eur": 500},
    ],
)
def test_the_fields_that_explain_an_error_are_evidence(result):
    options = {"tool": "send_transfer", "call": {"arguments": {"eur": 900}, "error": True}}
    check("Your daily limit is ‹€500›, not ‹€900›.", result, question="Send €900", **options)
    check("Your daily limit is «€600».", result, **options)
    check("«I've sent» the transfer.", result, **options)


@pytest.mark.parametrize(
    "reply", ["Please call ⟨303-555-0142⟩.", "It costs «€900».", "It is at «db.example.com»."]
)
def test_an_errors_text_vouches_for_no_argument_and_no_address(reply):
    call = {"arguments": {"eur": 900}, "error": "db.example.com refused 900: call 303-555-0142"}
    check(reply, None, call=call)


def test_a_failed_calls_arguments_support_nothing():
    call = {"arguments": {"minutes": 20}, "error": "timed out"}
    check("No alerts in the last «20 minutes».", [], call=call)


@pytest.mark.parametrize(
    "reply",
    [
        "Yes, you were charged «€70».",
        "You were charged «€70».",
        "No, you were charged ‹€45›, and not ‹€70›.",
        "You asked about ‹€70›.",
    ],
)
def test_an_echo_is_never_a_confirmation(reply):
    check(reply, {"charged": 45}, question="Was I charged €70?")


@pytest.mark.parametrize("tool", ["get_account", "top_up"])
@pytest.mark.parametrize(
    "reply",
    [
        "Your balance is ‹€260›.",
        "Your balance is «€215».",
        "Your balance was ‹€215›, and is now ‹€260›.",
        "Your balance went from ‹€215› to ‹€260›.",
    ],
)
def test_a_newer_result_replaces_an_older_one(reply, tool):
    call = {"arguments": {"account_id": "AC-12"}}
    old = call | {"name": "get_account", "result": {"account_id": "AC-12", "balance": 215}}
    check(reply, {"account_id": "AC-12", "balance": 260}, tool=tool, call=call, earlier=[old])


def test_a_result_for_another_record_replaces_nothing():
    old = {"name": "look_up", "result": {"account_id": "AC-12", "balance": 215}}
    new = {"account_id": "AC-47", "balance": 260}
    check("‹AC-12› has ‹€215›, and ‹AC-47› has ‹€260›.", new, earlier=[old])


@pytest.mark.parametrize(
    "reply",
    [
        "It costs ‹€8› to deliver.",
        "The fee is «€60».",
        "Returns take ‹21 days›.",
        "Returns cost «€21».",
    ],
)
def test_a_prompts_values_keep_their_kind(reply):
    check(reply, {}, prompt="Answer in under 60 words. Delivery costs €8. Returns take 21 days.")
