"""Loading an extra leaves the garbage collector as the application set it."""

import gc
import sys

import pytest

from grounded_agent.errors import ConfigurationError
from grounded_agent.extras import import_extra


@pytest.fixture
def module(tmp_path, monkeypatch):
    (tmp_path / "an_extra.py").write_text("import gc\nwas_collecting = gc.isenabled()\n")
    monkeypatch.syspath_prepend(tmp_path)
    yield "an_extra"
    sys.modules.pop("an_extra", None)


def test_the_collector_pauses_only_for_the_import(module):
    assert not import_extra(module, "extra").was_collecting
    assert gc.isenabled()


def test_it_goes_on_after_a_missing_extra():
    with pytest.raises(ConfigurationError, match=r"grounded-agent\[extra\]"):
        import_extra("no_such_extra", "extra")
    assert gc.isenabled()


def test_one_that_was_switched_off_stays_off(module):
    gc.disable()
    try:
        import_extra(module, "extra")
        assert not gc.isenabled()
    finally:
        gc.enable()


def test_frozen_objects_stay_frozen(module):
    frozen = [[]]
    gc.freeze()
    try:
        import_extra(module, "extra")
        assert not any(tracked is frozen for tracked in gc.get_objects())
    finally:
        gc.unfreeze()
