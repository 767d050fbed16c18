import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.turns import one_call

from grounded_agent import AgentTool
from grounded_agent.tools.excerpts import cut_data, cut_text

ROWS = [{"id": n, "name": f"Product {n}", "price": 10.5 + n} for n in range(2000)]


def parts(text):
    body, _, note = text.partition("\n[Cut to size. ")
    return body, note


@pytest.mark.parametrize("value", [ROWS, json.dumps(ROWS)], ids=["data", "json text"])
async def test_both_models_see_the_same_whole_records(value):
    reply, output = await one_call(AgentTool("all", func=lambda: value))
    body, note = parts(output.content)
    kept = json.loads(body)
    assert 19_900 < len(body) <= 20_000
    assert kept == ROWS[: len(kept)]
    assert note == f"Missing: {2000 - len(kept)} of 2000 items.]"
    body, feed_note = parts(reply.feed.removeprefix("### all\n"))
    assert (json.loads(body), feed_note) == (kept, note)
    assert reply.tools[0].result is value


def test_small_fields_around_a_long_list_stay():
    body, note = parts(cut_data({"total": 2000, "rows": ROWS, "next": "p2"}, 500))
    kept = json.loads(body)
    assert (kept["total"], kept["next"], kept["rows"]) == (2000, "p2", ROWS[: len(kept["rows"])])
    assert note == f"Missing: {2000 - len(kept['rows'])} of 2000 items in /rows.]"


def test_records_by_key_stay_whole():
    by_id = {f"p{row['id']}": row for row in ROWS}
    kept = json.loads(parts(cut_data(by_id, 500))[0])
    assert len(kept) > 5 and kept.items() <= by_id.items()


def test_one_huge_record_keeps_its_short_fields():
    body, note = parts(cut_data([{"text": "It is long. " * 999, "id": 7}], 300))
    [kept] = json.loads(body)
    assert kept["id"] == 7 and kept["text"].endswith("long.")
    assert "characters in /0/text" in note


@pytest.mark.parametrize(
    "unit", ["p1,Halo,89.50\n", "It costs 89.50 euros. ", "89.50 ", "价格是89元。"]
)
def test_text_is_cut_at_a_line_a_sentence_or_a_word(unit):
    body, note = parts(cut_text(unit * 100, 200))
    assert body.endswith(unit.strip()) and 150 < len(body) <= 200
    assert note == f"Missing: {len(unit) * 100 - len(body)} of {len(unit) * 100} characters.]"


values = st.recursive(
    st.none() | st.integers() | st.text(max_size=300),
    lambda inner: st.lists(inner, max_size=12) | st.dictionaries(st.text(max_size=8), inner),
    max_leaves=60,
)


def is_part_of(part, whole):
    if isinstance(part, dict):
        return all(is_part_of(value, whole[key]) for key, value in part.items())
    if isinstance(part, list):
        return part[1:] == whole[1 : len(part)] and all(map(is_part_of, part[:1], whole))
    return whole.startswith(part) if isinstance(part, str) else part in (whole, None)


@given(values, st.integers(100, 400))
def test_any_data_fits_stays_true_and_says_when_it_is_cut(data, limit):
    body, note = parts(cut_data(data, limit))
    kept = json.loads(body)
    assert len(body) <= limit
    assert is_part_of(kept, data)
    assert bool(re.match("Missing: .", note)) == (kept != data)


def test_several_lists_share_the_room_and_a_dropped_one_is_named():
    data = dict.fromkeys(["flights", "hotels", "cars", "trains", "ferries"], ROWS[:160])
    body, note = parts(cut_data(data, 20_000))
    assert [len(rows) > 90 for rows in json.loads(body).values()] == [True] * 4
    assert "1 of 5 entries (ferries)" in note
