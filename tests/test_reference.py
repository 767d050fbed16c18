"""The API reference has each public name and no other, with parameters that exist."""

import importlib
import inspect
import re
import sys
from pathlib import Path

import pytest
from support.command import run

from grounded_agent import agents

DOCS = Path(__file__).parents[1] / "docs"
SECTIONS = dict(
    re.findall(
        r"^## `(\S+)`\n(.*?)(?=^## |\Z)", (DOCS / "reference.md").read_text("utf-8"), re.M | re.S
    )
)


def described(module):
    table = SECTIONS[module].split("| name | is |")[1].split("\n\n")[0]
    firsts = " ".join(row.split("|")[1] for row in table.strip().splitlines())
    return dict(re.findall(r"`(\w+)(?:\((.*?)\))?`", firsts))


@pytest.mark.parametrize("name", SECTIONS)
def test_a_module_exports_what_is_described(name):
    module = importlib.import_module(name)
    exported = getattr(module, "__all__", None) or [n for n in vars(module) if n.endswith("Error")]
    assert sorted(described(name)) == sorted(exported)
    for public, listed in described(name).items():
        thing = getattr(module, public)
        if listed:
            takes = inspect.signature(getattr(agents, f"{public}Options", thing)).parameters
            inherited = getattr(
                getattr(agents, f"{public}Options", None), "__dataclass_fields__", {}
            )
            assert set(listed.replace("*", "").split(", ")) <= {*takes, *inherited}, public


@pytest.mark.parametrize("name", [*SECTIONS, "grounded_agent.orchestrator", "grounded_agent.utils"])
def test_a_module_can_be_the_first_import(name):
    assert run([sys.executable, "-c", f"from {name} import *"]) == (0, "", "")


def test_a_name_loads_only_what_it_needs():
    program = """
import sys, grounded_agent
assert "asyncio" not in sys.modules and not hasattr(grounded_agent, "nothing")
assert grounded_agent.verify("It is €5.", [{"result": {"price": 5}}]).ok
assert "grounded_agent.agents" not in sys.modules
assert grounded_agent.GroundedAgent and grounded_agent.models.Model
assert not {"pydantic", "openai", "anthropic", "boto3", "mcp"} & sys.modules.keys()
"""
    assert run([sys.executable, "-c", program]) == (0, "", "")


def test_the_index_has_each_page():
    linked = set(re.findall(r"\]\(([\w-]+\.md)\)", (DOCS / "README.md").read_text("utf-8")))
    assert linked == {page.name for page in DOCS.glob("*.md")} - {"README.md"}
