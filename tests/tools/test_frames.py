import json
import sqlite3
from contextlib import closing

import numpy as np
import pandas as pd
import polars as pl
import pytest
from support.turns import one_call

from grounded_agent import AgentTool
from grounded_agent.types.results import plain_data

SALES = {"city": ["Oslo", "Rome", "Oslo"], "year": [2025, 2025, 2026], "eur": [10, 20, 30]}
sales = pd.DataFrame(SALES)
days = pd.to_datetime(["2027-01-02", None])


def assert_plain(value, expected):
    assert repr(plain_data(value)) == repr(expected)  # so the classes and the order count too


@pytest.mark.parametrize(
    ("series", "expected"),
    [
        (sales.groupby("city").eur.sum(), {"Oslo": 40, "Rome": 20}),
        (sales.groupby("year").eur.sum(), {"2025": 30, "2026": 30}),
        (
            sales.groupby(["city", "year"]).eur.sum(),
            {"Oslo,2025": 10, "Oslo,2026": 30, "Rome,2025": 20},
        ),
        (sales.iloc[1], {"city": "Rome", "year": 2025, "eur": 20}),
        (sales.eur, [10, 20, 30]),
        (pd.Series([5, 6]).rename_axis("floor"), {"0": 5, "1": 6}),
        (pd.Series([5, 6], index=[False, True]), {"false": 5, "true": 6}),
        (pd.Series([5, 6], index=days), {"2027-01-02T00:00:00": 5, "null": 6}),
        (pd.Series([5], index=pd.PeriodIndex(["2027-01"], freq="M")), {"2027-01": 5}),
        (sales.set_index("city").eur, {"city": SALES["city"], "eur": SALES["eur"]}),
        (pd.Series([], dtype=float), []),
        (pl.Series("eur", [10, None]), [10, None]),
    ],
)
def test_a_series_keeps_its_labels(series, expected):
    assert_plain(series, expected)


@pytest.mark.parametrize(
    ("frame", "expected"),
    [
        (sales, SALES),
        (sales.set_index("city"), SALES),
        (sales.set_index(["city", "year"]), SALES),
        (sales.set_index("city", drop=False), {"city_2": SALES["city"]} | SALES),
        (pd.DataFrame({"eur": [1]}, index=["Oslo"]), {"index": ["Oslo"], "eur": [1]}),
        (pd.DataFrame({"eur": [1]}, index=[2026]), {"index": [2026], "eur": [1]}),
        (
            sales.groupby("city").agg({"eur": ["min", "max"]}),
            {"city": ["Oslo", "Rome"], "eur,min": [10, 20], "eur,max": [30, 20]},
        ),
        (pd.DataFrame([[1, 2]], columns=["a", "a"]), {"a": [1], "a_2": [2]}),
        (pd.DataFrame({"tolist": [1], "get_columns": [2]}), {"tolist": [1], "get_columns": [2]}),
        (sales[sales.eur > 99], {"city": [], "year": [], "eur": []}),
        (pl.DataFrame(SALES), SALES),
        (pl.DataFrame({"a": [{"b": [1.5, float("nan")]}]}), {"a": [{"b": [1.5, None]}]}),
        (pl.DataFrame({"on": days.to_numpy()}), {"on": ["2027-01-02T00:00:00", None]}),
    ],
)
def test_a_frame_is_read_by_column_with_an_index_that_means_something(frame, expected):
    assert_plain(frame, expected)


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        (pd.Timestamp("2027-01-02 09:30", tz="UTC"), "2027-01-02T09:30:00Z"),
        (pd.Timedelta(hours=2), "PT2H"),
        ([pd.NaT, pd.NA, np.nan, np.float64("nan"), np.datetime64("NaT", "ns")], [None] * 5),
        (pd.Series([1, None], dtype="Int64"), [1, None]),
        (pd.Series(days), ["2027-01-02T00:00:00", None]),
        (days, ["2027-01-02T00:00:00", None]),
        (days.as_unit("ns"), ["2027-01-02T00:00:00", None]),
        (np.datetime64("2027-01-02", "ns"), "2027-01-02T00:00:00"),
        (np.array([7200 * 10**9], dtype="timedelta64[ns]"), ["PT2H"]),
        ([np.int64(1), np.float64(1.5), np.float32(2), np.True_], [1, 1.5, 2.0, True]),
        (np.str_("Oslo"), "Oslo"),
    ],
)
def test_dates_gaps_and_numpy_scalars_become_plain(value, expected):
    assert_plain(value, expected)


def test_database_rows_keep_their_column_names():
    with closing(sqlite3.connect(":memory:")) as db:
        db.row_factory = sqlite3.Row
        rows = db.execute("select 'Oslo' as city, null as eur").fetchall()
    assert_plain(rows, [{"city": "Oslo", "eur": None}])


@pytest.mark.parametrize("frame", [sales.set_index("city"), pl.DataFrame(SALES)])
async def test_both_models_read_a_frame(frame):
    reply, output = await one_call(AgentTool("sales", func=lambda: frame))
    assert json.loads(output.content) == json.loads(reply.feed.partition("\n")[2]) == SALES
    assert reply.tools[0].result is frame
