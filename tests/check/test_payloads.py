"""Results as real services, databases and spreadsheets give them."""

import sqlite3
from contextlib import closing

import pandas as pd
import polars as pl
import pytest
from support.marked import check

from grounded_agent import verify


@pytest.mark.parametrize(
    ("reply", "data"),
    [
        ("The fee is ‹$27.40›, or «$2,740».", {"fee_cents": 2740}),
        ("The fee is ‹£27.40›, or «£27.04».", {"amount_minor": 2740, "currency": "GBP"}),
        ("The cost is ‹$3.25›, or «$32.50».", {"cost_micros": 3_250_000}),
        ("It is ‹€27.40›, or «€274».", {"amount": 2740, "currency": "EUR", "exponent": 2}),
        ("It is ‹€27.40›, or «€274».", {"amount": 2740, "unit": "cents"}),
        ("It is ⟨€27.40⟩, or ‹€2,740›, or «€274».", {"amount": 2740, "currency": "EUR"}),
        ("It is ‹¥2,740›, or «¥27.40».", {"amount": 2740, "currency": "JPY"}),
    ],
)
def test_minor_units(reply, data):
    check(reply, data)


@pytest.mark.parametrize(("unit", "amount"), [("cents", 2740), ("micros", 27_400_000)])
def test_a_schema_gives_the_minor_unit(unit, amount):
    schema = {"properties": {"amount": {"description": f"The charge, in {unit}."}}}
    data = {"amount": amount, "currency": "EUR"}
    check("It is ‹€27.40›, or «€2,740».", data, call={"schema": schema})


@pytest.mark.parametrize("stamp", [1804865400, 1804865400000, "1804865400", "1804865400000"])
def test_unix_times(stamp):
    reply = "It was sent on ‹March 12› at ‹15:30 UTC›. It was sent on «March 13» at «16:30 UTC»."
    check(reply, {"sent_at": stamp})


@pytest.mark.parametrize("zone", [{"timezone": "Asia/Tokyo"}, {"utc_offset": "+09:00"}])
def test_a_zone_in_the_data(zone):
    data = {"starts": "2027-03-12T15:30:00Z"} | zone
    check("It starts on ‹March 13› at ‹00:30›. It starts at «01:30».", data)


def test_each_record_has_its_own_zone():
    talks = [
        {"talk": "Glazes", "starts": "2027-03-12T08:00:00Z", "timezone": "Asia/Tokyo"},
        {"talk": "Wheels", "starts": "2027-03-12T08:00:00Z", "timezone": "Europe/Oslo"},
    ]
    check("‹Glazes› starts at ‹17:00›. ‹Wheels› starts at «17:00».", talks)


COLUMNS = {"kiln": ["Ember", "Cinder"], "fee": [38.5, 64.0], "day": ["2027-04-03", "2027-04-19"]}


def sql_rows(factory):
    with closing(sqlite3.connect(":memory:")) as db:
        db.row_factory = factory
        db.execute("create table kilns (kiln, fee, day)")
        db.executemany("insert into kilns values (?, ?, ?)", zip(*COLUMNS.values(), strict=True))
        return db.execute("select * from kilns").fetchall()


FORMS = {
    "yaml": "kilns:\n- kiln: Ember\n  fee: 38.5\n  day: 2027-04-03\n- kiln: Cinder\n  fee: 64\n  day: 2027-04-19\n",
    "yaml map": "---\nEmber: {fee: 38.5, day: 2027-04-03}\nCinder: {fee: 64, day: 2027-04-19}\n",
    "repr": "[{'kiln': 'Ember', 'fee': Decimal('38.50'), 'day': datetime.date(2027, 4, 3)}, {'kiln': 'Cinder', 'fee': Decimal('64'), 'day': datetime.date(2027, 4, 19)}]",
    "repr of objects": "[Slot(kiln='Ember', fee=38.5, day='2027-04-03'), Slot(kiln='Cinder', fee=64, day='2027-04-19')]",
    "sql tuples": sql_rows(None),
    "sql tuples in print": str(sql_rows(None)),
    "sql rows": sql_rows(sqlite3.Row),
    "psql": "  kiln  | fee  |    day\n--------+------+------------\n Ember  | 38.5 | 2027-04-03\n Cinder |   64 | 2027-04-19\n(2 rows)\n",
    "pandas": pd.DataFrame(COLUMNS),
    "pandas with an index": pd.DataFrame(COLUMNS).set_index("kiln"),
    "pandas in print": str(pd.DataFrame(COLUMNS)),
    "polars": pl.DataFrame(COLUMNS),
    "csv with a title": "Firing slots\nkiln,fee,day\nEmber,38.5,2027-04-03\nCinder,64,2027-04-19\n",
    "csv with blank rows": "Firing slots,,\n,,\nkiln,fee,day\nEmber,38.5,2027-04-03\n\nCinder,64,2027-04-19\n",
    "csv, day first": "kiln,fee,day\nEmber,38.5,03/04/2027\nCinder,64,19/04/2027\n",
    "csv, decimal commas": 'kiln,fee,day\nEmber,"38,50",03.04.2027\nCinder,"64,00",19.04.2027\n',
}  # fmt: skip


@pytest.mark.parametrize("result", FORMS.values(), ids=FORMS)
def test_each_form_has_records(result):
    check("‹Ember› is ‹€38.50› on ‹April 3›. ‹Cinder› is ‹€64›.", result)
    check("‹Cinder› is «€38.50». ‹Ember› is on «March 4».", result)


SPENDING = [{"category": "groceries", "spent": 412}, {"category": "transport", "spent": 96}]
MONTHS = "month,revenue\nJanuary,5200\nFebruary,6100\n"
PHONES = [{"name": "iPhone 15", "price": 699}, {"name": "iPhone 16", "price": 829}]
PAGE = {"total": 57, "orders": [{"id": "A-71"}, {"id": "A-72"}, {"id": "A-73"}]}


@pytest.mark.parametrize(
    ("reply", "data"),
    [
        ("You spent ‹€412› on groceries, and «€412» on transport.", SPENDING),
        ("Revenue was ‹$5,200› in ‹January›. In ‹February› it was «$5,200».", MONTHS),
        ("The ‹iPhone 15› is ‹$699›, and the ‹iPhone 16› is ‹$829›.", PHONES),
        ("The ‹iPhone 16› is «$699».", PHONES),
        ("I suggest the ‹iPhone› «17».", PHONES),
        ("You have ‹57› orders. Here are the first ‹3›.", PAGE),
        ("You have «3» orders in total.", PAGE),
    ],
)
def test_names_of_rows_and_pages(reply, data):
    check(reply, data)


def test_each_tool_has_its_own_enum():
    def schema(*choices):
        return {"schema": {"properties": {"status": {"enum": list(choices)}}}}

    payment = {"name": "get_payment", "result": {"payment": "P-31", "status": "pending"}}
    options = {
        "tool": "get_parcel",
        "call": schema("packed", "delivered"),
        "earlier": [payment | schema("pending", "settled")],
    }
    parcel = {"parcel": "K-58", "status": "packed"}
    check("‹K-58› is ‹packed›. ‹P-31› is ‹pending›.", parcel, **options)
    check("‹K-58› is «delivered». ‹P-31› is «settled».", parcel, **options)
    check("‹K-58› is settled.", parcel, **options)


def test_a_pydantic_model_as_str_prints_it():
    text = "kiln='Émber x=1' fee_eur=Decimal('38.50') day=datetime.date(2027, 4, 3) door=Door(open=True, at=None)"
    report = verify("It is fired on 3 April 2027, for €38.50.", [{"result": text}])
    assert [claim.rule for claim in report.claims] == ["in_field", "in_field"]
    start, end = report.claims[1].sources[0].span
    assert text[start:end] == "38.50"


@pytest.mark.parametrize(
    "text", ["kiln=Cinder fee=64", "kiln='Cinder' fee=64) or so", "fee=64 kiln='Cinder' is hot"]
)
def test_a_line_that_only_looks_like_one_loses_nothing(text):
    report = verify("You can book Cinder for 64.", [{"result": text}])
    assert [claim.text for claim in report.claims if claim.ok] == ["Cinder", "64"]
