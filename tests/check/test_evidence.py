"""Any form of result gives records, pointers and spans. Bad input gives a clear error."""

import json
from dataclasses import dataclass
from datetime import date
from decimal import Decimal

import pytest
from support.marked import check, resolve

from grounded_agent import ToolResult, verify
from grounded_agent.errors import InvalidInputError, TooLargeError

ROWS = [{"ferry": "Skua", "fare": 14.5}, {"ferry": "Puffin", "fare": 22}]


@dataclass
class Ferry:
    ferry: str
    fare: Decimal


FORMS = {
    "rows": ROWS,
    "nested": {"a/b": {"c~d": ROWS}},
    "map": {"Skua": {"fare": 14.5}, "Puffin": {"fare": 22}},
    "pairs": {"Skua": 14.5, "Puffin": 22},
    "header row": [["ferry", "fare"], ["Skua", 14.5], ["Puffin", 22]],
    "columns and rows": {"columns": ["ferry", "fare"], "rows": [["Skua", 14.5], ["Puffin", 22]]},
    "bare rows": [["Skua", 14.5], ["Puffin", 22]],
    "columns": {"ferry": ["Skua", "Puffin"], "fare": [14.5, 22]},
    "json text": json.dumps(ROWS, indent=2),
    "json in prose": f"Found these:\n```json\n{json.dumps(ROWS)}\n```\nThat is all.",
    "json in json": {"content": [{"type": "text", "text": json.dumps({"body": json.dumps(ROWS)})}]},
    "json lines": "\n".join(map(json.dumps, ROWS)),
    "cut json": json.dumps([*ROWS, {"ferry": "Tern"}])[:-6],
    "python text": str(ROWS),
    "csv": 'ferry,fare\r\n"Skua",14.5\r\nPuffin,22\r\n',
    "csv with semicolons": "\ufeffferry;fare\nSkua;14,5\nPuffin;22",
    "tsv": "# fares\nferry\tfare\nSkua\t14.5\nPuffin\t22\n",
    "markdown": "Fares:\n\n| Ferry | Fare |\n|:--|--:|\n| Skua | €14.50 |\n| **Puffin** | €22 |\n",
    "fields": "Ferry: Skua\nFare: €14.50\nFerry: Puffin\nFare: €22",
    "fields in blocks": "Ferry: Skua\nFare: €14.50\n\nFerry: Puffin\nFare: €22",
    "list": "- Skua\n  - Fare: €14.50\n- Puffin\n  - Fare: €22",
    "labelled lines": "Skua: €14.50\nPuffin: €22",
    "sentences": "The Skua sails daily. It is €14.50. The Puffin is €22.",
    "strings": ["Skua sails for €14.50", "Puffin sails for €22"],
}


@pytest.mark.parametrize("result", FORMS.values(), ids=FORMS)
def test_each_form_has_records_and_sources(result):
    report = check("The ‹Skua› costs ‹€14.50›, and the ‹Puffin› costs «€14.50».", result)
    [source] = next(claim for claim in report.claims if claim.kind == "money").sources
    assert "14" in str(resolve(result, source))
    assert report.failures[0].verdict == "misattributed"


@pytest.mark.parametrize(
    "result",
    [
        [Ferry("Skua", Decimal("14.50")), Ferry("Puffin", Decimal(22))],
        ToolResult("Two ferries.", ROWS),
        tuple(ROWS),
    ],
)
def test_python_objects_are_read_as_their_json(result):
    check("The ‹Skua› costs ‹€14.50›, and the ‹Puffin› costs «€14.50».", result)


def test_a_list_of_labels_and_values_is_one_record():
    specs = [{"k": "Screen", "v": "6.1 inches, OLED"}, {"k": "Chip", "v": "Helix"},
             {"k": "Weight", "v": "174 g"}]  # fmt: skip
    check("With its ‹Helix› chip it has ‹6.1 inches› and weighs ‹174 g›.", {"specs": specs})


def test_a_source_names_the_call():
    tools = [{"result": 1}, {"name": "fares", "id": "call_7", "result": ROWS}, {"result": 99}]
    first, second = verify("22 or 99", tools).claims
    assert first.to_dict()["sources"] == [
        {"origin": "tool", "call_id": "call_7", "tool": "fares", "pointer": "/1/fare",
         "span": None, "value": 22, "record": "Puffin", "label": "fare", "unit": None}
    ]  # fmt: skip
    assert second.sources[0].call_id == "2"


def nested(depth):
    data = 7
    for _ in range(depth):
        data = {"in": data}
    return data


def cyclic():
    data = {"rows": []}
    data["rows"] += [data, data]
    return data


def cyclic_object():
    ferry = Ferry("Skua", None)
    ferry.fare = ferry
    return ferry


def doubled(times):
    data = [1]
    for _ in range(times):
        data = [data, data]
    return data


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: nested(5000), "nested more than 100"),
        (cyclic, "holds itself"),
        (cyclic_object, "holds itself"),
        (lambda: '[{"a":' * 5000, "nested more than 100"),
        (lambda: doubled(80), "longer than 20,000,000"),
        (lambda: "x" * 20_000_001, "longer than 20,000,000"),
        (lambda: {"n": 10**5000}, "integer of more than"),
    ],
)
def test_data_past_a_limit_is_refused(make, message):
    with pytest.raises(TooLargeError, match=message):
        verify("It is 7.", [{"result": make()}])


def test_a_reply_past_the_limit_is_refused():
    with pytest.raises(TooLargeError, match="The reply is longer"):
        verify("x" * 20_000_001, [])


def test_odd_numbers_get_a_verdict():
    data = {
        "a": float("nan"),
        "b": float("inf"),
        "c": 10**400,
        "d": 1e308,
        "e": nested(90),
        5: None,
    }
    check("It is ‹7›, not «8», «€9», about «10 kg» or under «11%» in total.", data)


@pytest.mark.parametrize(
    "unit",
    ["1", ",", "[", "{", "(", "1,", "1.", "1 ", "a-", "A ", "|", "*", "one ", "$", "a@", "a."],
)
def test_long_runs_get_a_verdict(unit):
    run = unit * (30_000 // len(unit))
    assert verify(f"{run} costs €5.", [{"result": run}, {"result": {"x": [run]}}]).failures


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"text": None}, "text must be a string"),
        ({"tools": {"result": 1}}, "tools must be a list"),
        ({"tools": [{"name": "x"}]}, r'tools\[0\] must be a dict with a "result"'),
        ({"history": ["hi"]}, r"history\[0\] must have a role"),
        ({"today": "2027-03-08"}, "today must be a date"),
    ],
)
def test_wrong_arguments_are_named(arguments, message):
    with pytest.raises(InvalidInputError, match=message):
        verify(**{"text": "Hi", "tools": [], "today": date(2027, 3, 8)} | arguments)
