"""Nothing that a model, a user or a tool can say crashes the check."""

import json
from contextlib import suppress

from hypothesis import given, settings
from hypothesis import strategies as st
from support.marked import TODAY

from grounded_agent import verify
from grounded_agent.errors import TooLargeError

PIECES = [
    "\ud800", "\udfff", "\x00", "\u202e", "\n", "\n\n", " ", ",", ";", "\t", "|", "|--|--|\n", ": ",
    "- ", "{", "}", "[", "]", "(", ")", "'", '"', "&a ", "*a", "!!set ", "&#", "&#xD800;", "<b>",
    "0", "7", "-0", "1e999", "9" * 400, "²", "½", "٣", "NaN", "€", "%", " km", "万", "年", "点",
    "0000-00-00", "9999-12-31T23:59:59-23:59", "0001-01-01T00:00+14:00", "February 30", "24:60",
    "tomorrow", " days ago", " years later", " in total ", " average ", " more than ", "I found ",
    "Ember ", " is ", "Europe/Oslo", "Decimal('", "datetime.date(", "1804510800000", "İß",
]  # fmt: skip
KEYS = ["", "~/", "name", "id", "price", "amount_cents", "currency", "total", "created_at",
        "timezone", "utc_offset", "rows", "columns", "in_stock", "status", "error", "exponent"]  # fmt: skip

pieces = st.sampled_from(PIECES) | st.text(st.characters(), max_size=4)
texts = st.lists(pieces, max_size=14).map("".join)
extremes = st.sampled_from(
    [float("nan"), float("inf"), -float("inf"), 1e308, 5e-324, 10**400, -(10**30), 10**12, 0]
)
keys = st.sampled_from(KEYS) | texts | st.none() | st.integers() | st.floats() | st.booleans()


def buried(value, depth):
    for _ in range(depth):
        value = [value]
    return value


values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | extremes | texts,
    lambda inner: (
        st.lists(inner, max_size=4)
        | st.dictionaries(keys, inner, max_size=4)
        | st.lists(st.fixed_dictionaries({"name": texts, "price": inner}), max_size=3)
        | inner.map(json.dumps)
        | inner.map(repr)
    ),
    max_leaves=10,
)
results = values | st.builds(buried, values, st.sampled_from([20, 90, 99, 101, 2000]))
PROBE = "I found 2. Ember is €7 in total, 5% more, and in stock on March 12 at 9:30, in 3 days.\n"


@settings(max_examples=150)
@given(texts | values.map(json.dumps), texts, st.lists(st.tuples(results, values), max_size=2))
def test_any_text_and_any_json_get_a_verdict(text, question, calls):
    reply = PROBE + text
    tools = [{"name": "find", "result": result, "arguments": given} for result, given in calls]
    with suppress(TooLargeError):
        report = verify(reply, tools, question=question, today=TODAY)
        for claim in (*report.claims, *report.doubts):
            assert reply[claim.start : claim.end] == claim.text
            json.dumps(claim.to_dict(), allow_nan=False)
