"""Citation markers, against the passages that a search returned."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.marked import check

from grounded_agent import verify

RETURNS = "You can return any item within 30 days of its delivery."
POSTAGE = "We charge €4.90 for the postage of each returned parcel."
LISTED = [{"id": "returns-policy", "text": RETURNS}, {"id": "postage", "text": POSTAGE}]
FORMS = {
    "records": LISTED,
    "wrapped": {"query": "returns", "hits": {"items": LISTED}},
    "strings": [RETURNS, POSTAGE],
    "JSON text": json.dumps(LISTED),
    "numbered text": f"[1] {RETURNS}\n\n[2] {POSTAGE}",
    "headed text": f"Source 1: {RETURNS}\nSource 2: {POSTAGE}",
    "own numbers": [{"n": 2, "text": POSTAGE}, {"n": 1, "text": RETURNS}],
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(
    "reply",
    [
        "You have ‹30 days› ‹[1]›. It costs ‹€4.90› ‹[2]›.",
        "You have ‹30 days› «[2]».",
        "You have ‹30 days› «[3]».",
        "You have ‹30 days›. ‹[1]› It costs ‹€4.90›. «[1]»",
        "You have ‹30 days›, and pay ‹€4.90› ‹[1]›‹[2]›.",
        "You have ‹30 days›, and pay ‹€4.90› ‹[Source 1, 2]›.",
        "You have ‹30 days›, and pay ‹€4.90› «[^1]».",
        "You can send it back «[1-3]».",
        "You can send it back «[1\u20133]».",
        "You have ‹30 days›, and pay ‹€4.90› ‹[Source 1, Source 2]›.",
        "You have ‹30 days›, and pay ‹€4.90› ‹[1; 2]›.",
        "You have ‹30 days› «[Source 1; Source 3]».",
        "It costs «€5.90» ‹[2]›.",
    ],
)
def test_a_marker_names_a_source_that_has_the_values(reply, form):
    check(reply, FORMS[form])


def test_a_marker_may_be_an_id():
    tools = [{"name": "search", "result": LISTED}]
    [claim] = verify("You have 30 days [postage].", tools).failures
    assert claim.reason == '"[postage]" is the wrong source for "30 days", which is in source 1.'
    claims = verify("You have 30 days [returns-policy].", tools).claims
    assert [c.sources[0].pointer for c in claims if c.kind == "citation"] == ["/0"]


@pytest.mark.parametrize(
    "reply",
    [
        "You have ‹30 days› «[refund-policy]».",
        "You have ‹30 days› ‹[Source: returns-policy]›.",
        "You have ‹30 days› «[Source: postage]».",
        "You have ‹30 days›, and pay ‹€4.90› ‹[returns-policy, postage]›.",
        "You have ‹30 days› «[returns-policy, refund-policy]».",
    ],
)
def test_each_id_in_a_marker_has_to_exist(reply):
    check(reply, LISTED)


@pytest.mark.parametrize(
    ("reply", "data"),
    [
        ("It costs ‹€4.90› [3].", {"price": 4.9}),
        ("It is [see below] within ‹30 days›.", LISTED),
        ("You have ‹30 days› [non-binding].", [RETURNS, POSTAGE]),
        ("It is a [gift-card].", {"hits": LISTED, "kind": "any gift-card here"}),
        ("It is free [7].", ["The return of any item is free [7]."]),
    ],
)
def test_what_is_no_citation(reply, data):
    check(reply, data)


def test_a_value_may_be_from_the_question_or_another_tool():
    tools = [{"name": "search", "result": LISTED}, {"name": "order", "result": {"total": "€4.90"}}]
    assert verify("You can return your €4.90 order within 30 days [1].", tools).ok


def test_sources_may_be_numbered_through_several_searches():
    tools = [{"name": "search", "result": [text]} for text in (RETURNS, POSTAGE)]
    assert verify("It costs €4.90 [2].", tools).ok
    assert not verify("You have 30 days [2].", tools).ok


@given(st.lists(st.sampled_from([*"[]^12,-.\n", "[1]", ". ", "Postage ", "€4.90"])).map("".join))
def test_any_marker_is_where_its_claim_says(text):
    for claim in verify(text, [{"result": LISTED}]).claims:
        assert text[claim.start : claim.end] == claim.text
        assert claim.sources or not claim.ok
