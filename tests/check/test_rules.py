"""Each rule by its name, and what `Checks` changes about them."""

import re

import pytest
from support.marked import check

from grounded_agent import Checks, verify
from grounded_agent.check import Checker, Evidence
from grounded_agent.check.rules import RULES
from grounded_agent.errors import ConfigurationError

BIKES = {
    "bikes": [
        {"name": "Heron", "price": 340, "deposit": 60, "weight_kg": 11, "maker": "Veldt", "status": "ready", "lights": True},
        {"name": "Marten", "price": 520, "deposit": 85, "weight_kg": 14, "maker": "Sorrel", "status": "reserved", "lights": False},
        {"name": "Osprey", "price": 790, "deposit": 125, "weight_kg": 9, "maker": "Veldt", "status": "ready", "lights": False},
    ]
}  # fmt: skip
HIRE = {"pickup": "2027-03-12", "return": "2027-03-17", "address": "16 Tanner Quay", "fee": 48}
TERMS = ["Helmets are free for all of our riders.", "You can hire a lock for €6 a day."]
NARROWED = {"question": "Any under 12 kg?"}
RERUN = {"call": {"arguments": {}}}


def after(result):
    return RERUN | {"earlier": [{"name": "look_up", "arguments": {}, "result": result}]}


CASES = {
    "known_name": ("Take the ‹Heron›.", BIKES, {}),
    "wrong_number_in_name": ("It is at «61» ‹Tanner Quay›.", HIRE, {}),
    "mixed_records": ("The «Heron» is made by «Sorrel».", BIKES, {}),
    "unknown_name": ("I suggest the «Condor Sprint».", BIKES, {}),
    "unfamiliar_name": ("People from ⟨Norway⟩ like it.", BIKES, {}),
    "repeated_name": ("I could not find the ‹Condor Sprint›.", BIKES, {"question": "Any Condor Sprint?"}),
    "in_field": ("The ‹Heron› costs ‹€340›.", BIKES, {}),
    "in_parts": ("It takes ‹3 hours and 20 minutes›.", {"hours": 3, "minutes": 20}, {}),
    "in_text": ("A lock is ‹€6›.", "Helmets are free, and a lock costs €6 a day.", {}),
    "denied_value": ("The ‹Heron› does not cost «€340».", BIKES, {}),
    "count": ("I found ‹3› bikes.", BIKES, {}),
    "wrong_count": ("I found «2» results, all of them here.", [{"id": n} for n in ("a", "b", "c", "d")], {}),
    "selection": ("Here are ‹2› options.", BIKES, {}),
    "partial_count": ("I like ⟨2⟩ bikes for hills.", BIKES, {}),
    "minor_units": ("The total is ⟨€48.50⟩.", {"amount": 4850, "currency": "EUR"}, {}),
    "number_in_code": ("It is a ⟨24 month⟩ lease.", {"plan": "LEASE_24"}, {}),
    "in_error": ("The limit is ⟨€500⟩.", None, {"call": {"error": "Over the limit of €500"}}),
    "guessed_deadline": (
        "You can return it until ⟨March 16⟩.",
        {"bought": "2027-03-02", "return_window_days": 14},
        {},
    ),
    "working": ("That leaves <<520 - 340>>‹€180›.", BIKES, {}),
    "wrong_result": ("That leaves <<520 - 340>>«€190».", BIKES, {}),
    "unknown_operand": ("That leaves <<520 - 330>>«€190».", BIKES, {}),
    "broken_working": ("That leaves <<sum(fee)>>«€190».", BIKES, {}),
    "wrong_rows": ('The ‹Sorrel› ones total <<sum(price where maker = "Veldt")>>«€1,130».', BIKES, {}),
    "extreme": ("The ‹Heron› is the ‹cheapest›.", BIKES, {}),
    "wrong_extreme": ("The ‹Marten› is the «cheapest».", BIKES, {}),
    "guessed_extreme": ("The ‹Marten› is the ⟨cheapest⟩.", BIKES, NARROWED),
    "direction": ("The ‹Heron› is ‹cheaper› than the ‹Marten›.", BIKES, {}),
    "wrong_direction": ("The ‹Osprey› is «cheaper» than the ‹Marten›.", BIKES, {}),
    "guessed_direction": ("The ‹Marten› is ⟨cheaper⟩ than the others.", BIKES, {}),
    "all_or_only": ("‹Only› the ‹Heron› has ‹lights›.", BIKES, {}),
    "wrong_all_or_only": ("«All» the bikes are ready.", BIKES, {}),
    "guessed_all_or_only": ("⟨All⟩ the bikes are ready.", BIKES, NARROWED),
    "absence": ("‹There are no› bikes.", {"bikes": []}, {}),
    "wrong_absence": ("«There are no» bikes.", BIKES, {}),
    "guessed_absence": ("⟨There are no⟩ bikes.", BIKES, NARROWED),
    "unchecked_absence": ("«You have no» fines.", "Timeout", {"tool": "list_fines", "call": {"error": True}}),
    "partial_list": ("The ‹Heron› is the ⟨cheapest⟩.", BIKES | {"has_more": True}, {}),
    "action_done": ("‹I've locked› the door.", "ok", {"tool": "lock_door"}),
    "action_in_data": ("Your parcel ‹has been cancelled›.", {"status": "cancelled"}, {}),
    "action_failed": ("«I've locked» the door.", {"error": "jammed"}, {"tool": "lock_door"}),
    "action_on_other_record": (
        "«I've held» ‹PL-377›.",
        {"ok": True},
        {"tool": "hold_pallet", "call": {"arguments": {"id": "PL-204"}}, "question": "Hold PL-377"},
    ),
    "pending_action": ("⟨I've refunded⟩ the payment.", {"status": "pending"}, {"tool": "refund"}),
    "action_not_done": ("«I've locked» the door.", {"door": "open"}, {}),
    "unconfirmed_action": ("⟨I've locked⟩ the door.", "ok", {"tool": "hub"}),
    "no_claim": ("Two things matter.", HIRE, {}),
    "within_limit": ("The ‹Heron› costs less than ‹€400›.", BIKES, {}),
    "wrong_limit": ("The ‹Marten› costs «less than €400».", BIKES, {}),
    "sum": ("The ‹Heron› (‹€340›) and the ‹Marten› (‹€520›) are ‹€860› together.", BIKES, {}),
    "breakdown": ("That is ‹€860› in total. The ‹Heron› is ‹€340›, and the ‹Marten› ‹€520›.", BIKES, {}),
    "repeated": ("The ‹Heron› (‹€340›) and the ‹Marten› (‹€520›) are ‹€860› together. Shall I charge ‹€860›?", BIKES, {}),
    "difference": ("The ‹Heron› is ‹€180› ‹cheaper› than the ‹Marten›.", BIKES, {}),
    "product": ("‹4 days› at ‹€48› each are ‹€192›.", {"fee": 48, "days": 4}, {}),
    "mean": ("The average price is ‹€550›.", BIKES, {}),
    "percent": ("The price ‹rose› from ‹€80› to ‹€92›, ‹up› ‹15%›.", {"old_price": 80, "price": 92}, {}),
    "unnamed_group": ("Those come to ⟨€1,130⟩ in total.", BIKES, {}),
    "duration": ("From ‹March 12› to ‹March 17› is ‹5 days›.", HIRE, {}),
    "offset": ("You have ‹14 days› from ‹March 12›, so until ‹March 26›.", {"bought": "2027-03-12", "return_days": 14}, {}),
    "weekday": ("Pickup is on ‹Friday›, ‹March 12›.", HIRE, {}),
    "wrong_weekday": ("Pickup is on «Tuesday», ‹March 12›.", HIRE, {}),
    "today": ("This is as of ‹March 8›.", BIKES, {}),
    "earlier_reply": ("A lock is ‹€6›.", BIKES, {"history": [{"role": "assistant", "content": "A lock is €6."}]}),
    "call_argument": ("I looked at the last ‹45 minutes›.", {"alerts": []}, {"call": {"arguments": {"minutes": 45}}}),
    "echo": ("Nothing fits your budget of ‹€200›.", BIKES, {"question": "I have €200."}),
    "confirmed_echo": ("Yes, the ‹Heron› costs «€200».", BIKES, {"question": "Is the Heron €200?"}),
    "guessed_echo": ("Pickup: ⟨March 20⟩", HIRE, {"question": "I prefer March 20."}),
    "prompt_context": ("We have ⟨70⟩ branches.", HIRE, {"prompt": "Answer in under 70 words."}),
    "stale_value": ("The fee is «€41».", {"fee": 48}, after({"fee": 41})),
    "older_value": ("The ‹Marten› costs ⟨€520⟩.", BIKES["bikes"][:1], after(BIKES["bikes"])),
    "wrong_record": ("The ‹Heron› costs «€520».", BIKES, {}),
    "guessed_record": ("The ‹Heron› is ⟨€520⟩.", [{"name": "Heron", "size": "M"}, {"name": "Marten", "size": "L", "price": 520}], {}),
    "wrong_field": ("The ‹Heron› has a deposit of «€340».", BIKES, {}),
    "guessed_field": ("It comes with ⟨48⟩ stickers.", HIRE, {}),
    "wrong_unit": ("The ‹Heron› weighs «11 lb».", BIKES, {}),
    "odd_one_out": ("It costs ‹€340› and has a deposit of ‹€60› and weighs «14 kg».", BIKES, {}),
    "unread_wording": ("‹Heron› i ‹Marten› kosztują łącznie ⟨860 €⟩ w naszym sklepie.", BIKES, {}),
    "not_in_data": ("The ‹Heron› costs «€345».", BIKES, {}),
    "cited_source": ("A lock is ‹€6› ‹[2]›.", TERMS, {}),
    "wrong_source": ("A lock is ‹€6› «[1]».", TERMS, {}),
    "unknown_source": ("A lock is ‹€6› «[3]».", TERMS, {}),
    "flag": ("The ‹Heron› has ‹lights›.", BIKES, {}),
    "wrong_flag": ("The ‹Marten› has «lights».", BIKES, {}),
    "guessed_flag": ("⟨Lights⟩: no", {"lights": True}, {}),
    "choice": ("The ‹Marten› is ‹reserved›.", BIKES, {}),
    "wrong_choice": ("The ‹Heron› is «reserved».", BIKES, {}),
}  # fmt: skip


@pytest.mark.parametrize("name", CASES)
def test_a_finding_names_its_rule(name):
    reply, data, options = CASES[name]
    report = check(reply, data, **options)
    level = next(rule.level for rule in RULES if rule.name == name)
    passes = [claim for claim in report.claims if claim.ok]
    found = {None: passes, "fail": report.failures, "doubt": report.doubts}[level]
    rules = [claim.rule for claim in found]
    assert rules == [] if name == "no_claim" else name in rules, rules


@pytest.mark.parametrize(
    ("reply", "data"),
    [
        ("The ‹Heron› is fine for a ride along ⟨Lake Orta⟩.", BIKES),
        ("There are two things to know.", HIRE),
        ("‹Heron› ja ‹Marten› maksavat yhteensä ⟨860 €⟩ tänään myymälässä.", BIKES),
    ],
)
def test_a_guess_fails_no_reply(reply, data):
    check(reply, data)


def test_withheld_name():
    evidence, shown = Evidence(), {"name": "Heron"}
    evidence.add_result("0", "look_up", shown)
    evidence.add_output("0", '{"name": "Heron", "supplier": "Brackwater"}', shown)
    [passage] = Checker(evidence).feed("The Heron came by way of Brackwater.", last=True)
    assert [(claim.rule, claim.ok) for claim in passage.claims] == [
        ("known_name", True),
        ("withheld_name", False),
    ]


def test_each_rule_has_a_case():
    assert {*CASES, "withheld_name", "wrong_way_round"} == {rule.name for rule in RULES}


MIXED = "The ‹Heron› costs {}. It would please {}."


def test_a_doubt_is_no_claim_and_stops_nothing():
    report = check(MIXED.format("‹€340›", "⟨Aunt Marisol⟩"), BIKES)
    [doubt] = report.doubts
    assert report.ok
    assert doubt not in report.claims
    assert (doubt.ok, doubt.reason) == (False, '"Aunt Marisol" is not in the data.')


@pytest.mark.parametrize(
    ("price", "place", "checks"),
    [
        ("«€345»", "⟨Aunt Marisol⟩", Checks()),
        ("«€345»", "‹Aunt Marisol›", Checks(allow=["aunt marisol"])),
        ("‹€345›", "⟨Aunt Marisol⟩", Checks(allow=[re.compile(r"€\d+")])),
        ("«€345»", "⟨Aunt Marisol⟩", Checks(allow=["€34", "Aunt"])),
        ("⟨€345⟩", "⟨Aunt Marisol⟩", Checks(levels={"not_in_data": "doubt"})),
        (
            "€345",
            "«Aunt Marisol»",
            Checks(levels={"not_in_data": "off", "unfamiliar_name": "fail"}),
        ),
        ("«€345»", "«Aunt Marisol»", Checks(strict=True)),
        ("«€345»", "Aunt Marisol", Checks(strict=True, levels={"unfamiliar_name": "off"})),
        ("‹€345›", "‹Aunt Marisol›", Checks(decide=lambda claim: True)),
        ("«€345»", "«Aunt Marisol»", Checks(decide=lambda claim: False)),
        ("«€345»", "⟨Aunt Marisol⟩", Checks(decide=lambda claim: None)),
        (
            "«€345»",
            "‹Aunt Marisol›",
            Checks(strict=True, decide=lambda c: c.kind == "name" or None),
        ),
    ],
)
def test_checks_change_what_a_finding_is(price, place, checks):
    check(MIXED.format(price, place), BIKES, checks=checks)


def test_an_allowed_value_passes_in_any_grouping_and_cites_the_prompt():
    checks = Checks(allow=iter(["0800 555 0142"]))
    for reply in ("Call ‹0800-555-0142›.", "Call ‹08005550142›, or «0800 555 0143»."):
        claim = check(reply, BIKES, checks=checks).claims[0]
        assert (claim.rule, claim.sources[0].origin) == ("allow", "prompt")


def test_an_allowed_value_supports_nothing_else():
    reply = "The ‹Heron› is ‹€340› and a bell ‹€7›, so «€347» in total."
    check(reply, BIKES, checks=Checks(allow=["€7"]))


def test_decide_sees_each_failure_and_doubt_and_no_pass():
    seen = []
    check(MIXED.format("«€345»", "⟨Aunt Marisol⟩"), BIKES, checks=Checks(decide=seen.append))
    assert [claim.rule for claim in seen] == ["not_in_data", "unfamiliar_name"]


async def decide_later(claim):
    return True


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"allow": "SEPA"}, "allow must be a list"),
        ({"allow": re.compile("SEPA")}, "allow must be a list"),
        ({"allow": None}, "allow must be a list"),
        ({"allow": [12]}, "allow takes strings and compiled patterns"),
        ({"allow": [" "]}, "allow takes strings and compiled patterns"),
        ({"allow": [re.compile(b"x")]}, "allow takes strings and compiled patterns"),
        ({"levels": ["wrong_unit"]}, "levels must be a dict"),
        ({"levels": {"wrong_units": "off"}}, "no rule 'wrong_units'. The rules are: .*wrong_unit"),
        ({"levels": {"in_field": "off"}}, "no rule 'in_field'"),
        ({"levels": {"wrong_unit": "warn"}}, "not 'warn'"),
        ({"strict": "yes"}, "strict must be True or False"),
        ({"decide": True}, "decide must be a sync function"),
        ({"decide": decide_later}, "decide must be a sync function"),
    ],
)
def test_a_bad_setting_is_named(options, message):
    with pytest.raises(ConfigurationError, match=message):
        Checks(**options)


@pytest.mark.parametrize(
    ("checks", "message"),
    [
        ({"strict": True}, "checks must be a Checks, not dict"),
        (Checks(decide=lambda claim: "yes"), "decide must return True, False or None, not str"),
    ],
)
def test_verify_refuses_bad_checks(checks, message):
    with pytest.raises(ConfigurationError, match=message):
        verify("It is €5.", [], checks=checks)
