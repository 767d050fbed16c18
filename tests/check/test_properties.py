"""What holds for any data, spelling or chunking."""

import json
from datetime import date
from itertools import pairwise

from babel.dates import format_date
from babel.numbers import format_currency
from hypothesis import given
from hypothesis import strategies as st
from support.marked import TODAY, resolve

from grounded_agent import verify
from grounded_agent.check import Checker, Evidence

NAMES = ["Alcor", "Brisa", "Corvid", "Dunlin"]
SENTENCES = {
    "en_US": "The {} is at {} for you.",
    "de_DE": "Das {} ist für Sie bei {} zu haben.",
    "fr_FR": "Le {} est à {} pour vous.",
    "es_ES": "El {} está en {} para usted.",
}

cents = st.integers(100, 99_999_999)
days = st.dates(date(2026, 1, 1), date(2029, 12, 31))
codes = st.from_regex(r"[A-Z]{2}-?[1-9][0-9]{4}", fullmatch=True)
tables = st.lists(
    st.tuples(cents, days, codes),
    min_size=2,
    max_size=4,
    unique_by=(lambda row: row[0], lambda row: row[1], lambda row: row[2][-5:]),
).map(
    lambda rows: [
        {"name": name, "price": price / 100, "due": str(day), "ref": code}
        for name, (price, day, code) in zip(NAMES, rows, strict=False)
    ]
)
PIECES = [
    *NAMES, "€", "1,299.00", "12", "3.", ". ", ".", "!", "\n", "\r\n", "\n\n", "- ", "1. ", "| ",
    "**", " ", "Dr. ", "z. B. ", "Juli", "May ", "It ", "costs ", "twenty", "-one ", "。",
    "https://a.example/b.", "価格", "e\u0301", ", ", "something " * 30, "4 p.m. ",
    "## ", "(", ") ", "total ",
]  # fmt: skip
texts = st.lists(st.sampled_from(PIECES), max_size=40).map("".join)


def spelled(row, field, locale, width):
    if field == "price":
        return format_currency(row["price"], "EUR", locale=locale)
    if field == "due":
        return format_date(date.fromisoformat(row["due"]), width, locale)
    return row["ref"]


statements = st.tuples(
    st.sampled_from(["price", "due", "ref"]),
    st.sampled_from(list(SENTENCES)),
    st.sampled_from(["medium", "long", "full"]),
)


def say(subject, row, statement):
    return SENTENCES[statement[1]].format(subject["name"], spelled(row, *statement))


def verdicts(reply, data):
    claims = verify(reply, [{"result": data}], today=TODAY).claims
    return [(claim.text, claim.verdict) for claim in claims]


@given(tables, texts, st.lists(st.integers(0, 600)))
def test_any_chunking_gives_the_same_passages_and_claims(data, text, cuts):
    def checked(chunks):
        evidence = Evidence(TODAY)
        evidence.add_result("0", "", data)
        checker = Checker(evidence)
        passages = [p for chunk in chunks for p in checker.feed(chunk)] + checker.feed(
            "", last=True
        )
        return [(passage.text, passage.claims) for passage in passages]

    whole = checked([text])
    assert "".join(part for part, _ in whole) == text
    assert checked(text[a:b] for a, b in pairwise([0, *sorted(cuts), 10**6])) == whole
    assert checked(text) == whole
    claims = [claim for _, claims in whole for claim in claims]
    assert claims == verify(text, [{"result": data}], today=TODAY).claims
    assert all(text[claim.start : claim.end] == claim.text for claim in claims)


@given(tables, statements)
def test_a_value_passes_on_its_own_record_alone(data, statement):
    assert verify(say(data[0], data[0], statement), [{"result": data}]).ok
    assert not verify(say(data[0], data[1], statement), [{"result": data}]).ok


@given(tables, statements, st.data())
def test_a_changed_digit_fails(data, statement, draw):
    reply = say(data[0], data[0], statement)
    at = draw.draw(st.sampled_from([at for at, sign in enumerate(reply) if sign.isdigit()]))
    digit = draw.draw(st.sampled_from([d for d in "0123456789" if d != reply[at]]))
    assert not verify(reply[:at] + digit + reply[at + 1 :], [{"result": data}]).ok


keys = st.lists(
    st.from_regex(r"[xz][a-z]{2}q[0-9]?", fullmatch=True), min_size=4, max_size=4, unique=True
)


@given(tables, statements, keys, st.randoms())
def test_field_names_and_order_change_no_verdict(data, statement, names, random):
    reply = f"{say(data[0], data[0], statement)} {say(data[1], data[0], statement)} It is €0.07."
    renamed = [dict(zip(names, row.values(), strict=True)) for row in data]
    random.shuffle(renamed)
    assert verdicts(reply, renamed) == verdicts(reply, data)


scalars = st.none() | st.booleans() | st.integers(0, 30) | st.floats() | texts | st.text(max_size=9)
documents = st.recursive(
    scalars,
    lambda inner: (
        st.lists(inner, max_size=4)
        | st.dictionaries(st.sampled_from(["a", "b/c", "~", "", "12", "Alcor"]), inner, max_size=4)
        | inner.map(json.dumps)
    ),
    max_leaves=15,
)


@given(documents, texts)
def test_every_source_resolves(data, text):
    reply = f"{text} {json.dumps(data, ensure_ascii=False)}"
    for claim in verify(reply, [{"result": data}], today=TODAY).claims:
        json.dumps(claim.to_dict(), allow_nan=False)
        for source in claim.sources:
            if source.origin == "tool":
                resolve(data, source)
        assert claim.ok == (claim.reason is None)
        assert claim.sources or not claim.ok
