"""The guard's sync core. No test here has an event loop."""

from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from grounded_agent import Checks, Fallback, Reply, verify
from grounded_agent.check import Evidence
from grounded_agent.guard.gate import Gate
from grounded_agent.types import CapturedToolResult

BIKES = [{"name": "Marlin Trail", "price_eur": 1299}, {"name": "Wren City", "price_eur": 640.5}]
TRUE, WRONG = "The Marlin Trail costs €1,299.00. ", "The Wren City costs €777. "
RIGHT = "The Wren City costs €640.50. "


def bikes():
    evidence = Evidence()
    evidence.add_result("look", "bikes", BIKES)
    return evidence


def new_gate(evidence=bikes, **options):
    tools = [CapturedToolResult("bikes", BIKES, id="look")]
    base = Reply(text="", outcome="unchecked", messages=[], tools=tools)
    settings = {"mode": "repair", "max_repairs": 1, "fallback": Fallback(), "checks": Checks()}
    return Gate(evidence, base, **settings | options)


def attempt(gate, chunks, truncated=False):
    """Drive one attempt. It gives the events that were released, and the last decision."""
    released = []
    for chunk in [*chunks, None]:
        gate.finish(truncated=truncated) if chunk is None else gate.feed(chunk)
        if gate.can_decide:
            decision = gate.decide()
            released += decision.released
            if decision.then != "read_on":
                break
    return released, decision


def outline(gate, text, **options):
    released, decision = attempt(gate, [text], **options)
    return [event.text for event in released], decision.then


def test_a_passage_waits_until_it_is_complete():
    gate = new_gate()
    assert (gate.feed("The Marlin Trail costs €1,299."), gate.can_decide) == ("", False)
    assert (gate.feed("00. The"), gate.can_decide) == ("", True)
    [event], then, note = gate.decide()
    assert (event.text, then, note, gate.can_decide) == (TRUE, "read_on", "", False)
    assert [claim.text for claim in event.claims] == ["Marlin Trail", "€1,299.00"]


def test_a_repair_goes_on_from_the_released_text():
    gate = new_gate()
    [first], decision = attempt(gate, [TRUE + WRONG + "Buy it. "])
    assert (first.text, decision.then) == (TRUE, "repair")
    assert TRUE.strip() in decision.note and WRONG.strip() not in decision.note
    assert outline(gate, f"I apologize for the mistake. {TRUE}{RIGHT}") == ([RIGHT], "finish")
    reply = gate.reply()
    assert (reply.text, reply.outcome) == (TRUE + RIGHT, "repaired")
    assert all(reply.text[claim.start : claim.end] == claim.text for claim in reply.claims)
    assert [claim.text for claim in gate.all_claims if not claim.ok] == ["€777"]


@pytest.mark.parametrize("repair", [WRONG, TRUE, ""], ids=["wrong", "repeated", "empty"])
def test_a_repair_that_adds_nothing_true_falls_back(repair):
    gate = new_gate()
    assert outline(gate, TRUE + WRONG) == ([TRUE], "repair")
    assert outline(gate, repair) == ([], "fall_back")
    ending = gate.fall_back().text
    assert ending == "\n\nHere is what I can confirm:\n\n- Wren City: price €640.50"
    assert (gate.reply().text, gate.reply().outcome) == (TRUE + ending, "fallback")


@pytest.mark.parametrize(
    ("options", "released", "then"),
    [
        ({"mode": "raise"}, [TRUE], "raise"),
        ({"max_repairs": 0}, [TRUE], "fall_back"),
        ({"all_or_nothing": True}, [], "repair"),
    ],
)
def test_what_a_wrong_value_leads_to(options, released, then):
    assert outline(new_gate(**options), TRUE + WRONG + RIGHT) == (released, then)


@pytest.mark.parametrize(
    ("mode", "outcome", "builds"), [("flag", "flagged", 1), ("off", "unchecked", 0)]
)
def test_a_mode_that_holds_nothing_hands_each_chunk_back(mode, outcome, builds):
    built = []
    gate = new_gate(lambda: built.append(1) or bikes(), mode=mode)
    assert ([gate.feed(letter) for letter in WRONG], gate.can_decide) == (list(WRONG), False)
    gate.finish()
    assert gate.decide() == ([], "finish", "")
    assert (gate.reply().text, gate.reply().outcome, len(built)) == (WRONG, outcome, builds)


def test_a_value_that_the_token_limit_may_have_cut_is_dropped():
    gate = new_gate()
    assert outline(gate, TRUE + "The Wren City costs €640", truncated=True) == ([TRUE], "finish")
    assert (gate.reply().truncated, gate.reply().rejected) == (True, [])


def test_a_check_that_raises_releases_nothing():
    gate = new_gate(lambda: 1 / 0)
    assert outline(gate, "Hello. " + TRUE) == ([], "fall_back")
    assert (gate.fall_back().text, type(gate.error)) == (Fallback().unsure, ZeroDivisionError)


PASSAGES = [
    *(TRUE, WRONG, RIGHT, "You pay €658.50. ", "Hello! ", "Ask Dr. Lee, e.g. today. ", "1. "),
    *("\n", "\r\n", "- Wren City: €640.5\n", "| Marlin Trail | 1299 |\n", "**€1,299**", "はい。"),
]


@st.composite
def chunked_texts(draw):
    text = "".join(draw(st.lists(st.sampled_from(PASSAGES), min_size=1, max_size=8)))
    cuts = sorted(draw(st.lists(st.integers(0, len(text)), max_size=30)))
    return [text[start:end] for start, end in pairwise([0, *cuts, len(text)])]


def whole_turn(attempts):
    gate, steps = new_gate(), []
    for chunks in attempts:
        released, decision = attempt(gate, chunks)
        steps.append((released, decision.then, decision.note))
        if decision.then != "repair":
            break
    reply = gate.reply()
    assert "".join(event.text for released, *_ in steps for event in released) == reply.text
    return steps, reply.claims, reply.rejected


@given(chunked_texts(), chunked_texts())
def test_any_chunking_gives_the_same_text_and_claims(first, repair):
    texts = ["".join(first), "".join(repair)]
    expected = whole_turn([[text] for text in texts])
    assert whole_turn([first, repair]) == expected
    assert whole_turn([list(text) for text in texts]) == expected


@given(chunked_texts())
def test_the_gate_passes_just_what_verify_passes(chunks):
    gate, text = new_gate(), "".join(chunks)
    released, decision = attempt(gate, chunks)
    report = verify(text, [{"id": "look", "name": "bikes", "result": BIKES}])
    assert (decision.then == "finish") == report.ok
    assert not report.ok or (gate.reply().text, gate.reply().claims) == (text, report.claims)
    assert not any("777" in event.text for event in released)
