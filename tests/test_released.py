"""A program written for a release keeps working. `released.txt` lists what it may use."""

import inspect
import re
from pathlib import Path
from pkgutil import resolve_name
from typing import Unpack, get_args, get_origin

import pytest

from grounded_agent.cli import main

LINES = [
    line
    for line in Path(__file__).with_name("released.txt").read_text("utf-8").splitlines()
    if line and not line.startswith("#")
]
COMMANDS = [line for line in LINES if line.startswith("grounded-agent ")]
NAMES = [line for line in LINES if line not in COMMANDS]


def find(path):
    """The object at a path. A dataclass field with no default is there only in an instance."""
    owner, _, name = f"grounded_agent.{path}".rpartition(".")
    owner = resolve_name(owner)
    if name in getattr(owner, "__dataclass_fields__", ()):
        return owner.__dataclass_fields__[name]
    return getattr(owner, name)


def hidden_keywords(thing, rest):
    """The keywords that a `**` parameter stands for."""
    if get_origin(rest.annotation) is Unpack:
        return list(get_args(rest.annotation)[0].__annotations__)
    options = inspect.signature(thing).parameters.get("options")
    kind = get_args(options.annotation)[0] if options and options != rest else thing
    if hasattr(kind, "__dataclass_fields__"):
        return list(kind.__dataclass_fields__)
    if inspect.isclass(thing) and thing.__base__.__module__.startswith("grounded_agent"):
        return list(parameters(thing.__base__)[1])
    return []


def parameters(thing):
    """The names of the positional parameters, and for each parameter whether it is required."""
    try:
        found = [p for p in inspect.signature(thing).parameters.values() if p.name != "self"]
    except ValueError:  # an exception with no constructor of its own
        return [], {}
    positional, required = [], {}
    for one in found:
        if one.kind is one.VAR_POSITIONAL:
            required["*args"] = False
        elif one.kind is one.VAR_KEYWORD:
            hidden = hidden_keywords(thing, one)
            required |= {name: False for name in hidden or ["**kwargs"] if name not in required}
        else:
            required[one.name] = one.default is one.empty
            positional += [one.name] * (one.kind is not one.KEYWORD_ONLY)
    return positional, required


def breaks(released, thing):
    """How a call with the released parameters would fail on `thing`."""
    was = {}
    exec(f"def call({released.replace('=', '=None')}): ...", was)
    (old_order, old), (new_order, new) = parameters(was["call"]), parameters(thing)
    problems = [f"{name} is gone" for name in old if name not in new]
    problems += [f"{name} is now required" for name in new if new[name] and not old.get(name)]
    return problems + ["the order changed"] * (new_order[: len(old_order)] != old_order)


def problems_of(line):
    form = r"(async )?([\w.]+)(?:\((.*)\))?(?: (is|extends) ([\w.]+))?"
    is_async, path, released, relation, other = re.fullmatch(form, line).groups()
    try:
        thing = find(path)
    except AttributeError:
        return ["it is gone"]
    problems = [] if released is None else breaks(released, thing)
    if released is not None and inspect.iscoroutinefunction(thing) != bool(is_async):
        problems.append("it is no longer awaited" if is_async else "it must now be awaited")
    if relation == "is" and thing is not find(other):
        problems.append(f"it is not {other}")
    if relation == "extends" and not issubclass(thing, find(other)):
        problems.append(f"it does not extend {other}")
    return problems


def test_each_released_name_takes_what_it_took():
    assert len(NAMES) > 300
    assert {line: problems for line in NAMES if (problems := problems_of(line))} == {}


@pytest.mark.parametrize("line", COMMANDS, ids=lambda line: line.split()[1])
def test_each_command_has_its_released_flags(line, capsys):
    _, command, *flags = line.split()
    with pytest.raises(SystemExit, match="0"):
        main([command, "--help"])
    listed = re.findall(r"^  (-.*?)(?:  |$)", capsys.readouterr().out, re.M)
    assert set(flags) <= set(re.findall(r"--?[a-z][\w-]*", " ".join(listed)))


@pytest.mark.parametrize(
    ("now", "problems"),
    [
        (lambda a, b=1, new=1, *, c=1, newer=1: None, []),
        (lambda a=1, b=1, c=1: None, []),
        (lambda a, b=1: None, ["c is gone"]),
        (lambda a, b, *, c=1: None, ["b is now required"]),
        (lambda a, b=1, *, c=1, new: None, ["new is now required"]),
        (lambda a, new=1, b=1, *, c=1: None, ["the order changed"]),
        (lambda a, *, b=1, c=1: None, ["the order changed"]),
    ],
)
def test_a_signature_may_only_grow(now, problems):
    assert breaks("a, b=, *, c=", now) == problems
