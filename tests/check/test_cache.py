"""A conversation's results are indexed once, in bounded memory, and never served stale."""

import gc
import weakref

import pytest
from support.marked import check

from grounded_agent import verify
from grounded_agent.check import Evidence
from grounded_agent.check.evidence import document
from grounded_agent.check.limits import CACHED_CHARS


@pytest.fixture(autouse=True)
def empty_cache():
    document.cache.clear()


def document_of(result):
    evidence = Evidence()
    evidence.add_result("0", "look_up", result)
    return evidence.results[0]


def fill(around=lambda: None):
    for number in range(25):
        document_of(f"{number} " + "x" * (CACHED_CHARS // 20))
        around()


@pytest.mark.parametrize("make", [lambda: {"kiln": "Ember", "fee": 38}, lambda: "Ember: €38"])
def test_a_result_is_indexed_once(make, monkeypatch):
    indexed, contents = [], document.Contents

    def counting(data, provenance):
        indexed.append(provenance.origin)
        return contents(data, provenance)

    monkeypatch.setattr(document, "Contents", counting)
    for _ in range(3):
        check("‹Ember› is ‹€38›, not «€83».", make())
    assert indexed.count("tool") == 1


def test_the_results_used_longest_ago_make_room():
    unused, used = weakref.ref(document_of({"fee": 38})), document_of({"fee": 39})
    gc.collect()
    assert unused() is not None
    fill(lambda: document_of({"fee": 39}))
    gc.collect()
    assert unused() is None
    assert document_of({"fee": 39}) is used


def test_a_large_result_is_not_kept_and_pushes_nothing_out():
    small, large = document_of({"fee": 38}), "x" * CACHED_CHARS
    assert document_of(large) is not document_of(large)
    assert document_of({"fee": 38}) is small


def test_a_changed_result_is_read_again():
    result = {"kilns": [{"fee": 38}]}
    check("It is ‹€38›, or «€52».", result)
    result["kilns"][0]["fee"] = 52
    check("It is «€38», or ‹€52›.", result)


def test_a_change_after_caching_and_before_indexing_does_not_reach_the_cache():
    result = {"kilns": [{"fee": 38}]}
    document_of(result)
    result["kilns"][0]["fee"] = 52
    check("It is ‹€38›, or «€52».", {"kilns": [{"fee": 38}]})


def test_values_that_python_calls_equal_are_kept_apart():
    assert len({id(document_of({"fee": value})) for value in (1, 1.0, True)}) == 3


def test_one_result_in_two_calls_cites_each():
    for call_id in ("first", "second"):
        [claim] = verify("It is €38.", [{"id": call_id, "result": {"fee": 38}}]).claims
        assert claim.sources[0].call_id == call_id
