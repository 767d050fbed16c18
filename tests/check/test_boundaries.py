"""The rules never read a reply's text, and words live in the languages' files alone."""

import ast
import re
from dataclasses import fields
from pathlib import Path
from typing import get_args, get_type_hints

import pytest

import grounded_agent.check
from grounded_agent.check.assertions import Assertion
from grounded_agent.check.languages import LANGUAGES
from grounded_agent.check.parse.sentence import Sentence
from grounded_agent.check.text.normalize import Folded
from grounded_agent.check.text.split import Passage

PACKAGE = "grounded_agent.check"
ROOT = Path(grounded_agent.check.__file__).parent
RULES = sorted(ROOT.glob("rules/*.py"))
READERS = sorted([*ROOT.glob("text/*.py"), *ROOT.glob("parse/*.py"), ROOT / "subjects.py"])
FOR_TEXT = ("re", f"{PACKAGE}.text", f"{PACKAGE}.parse", f"{PACKAGE}.languages")
HTML_TAGS = ("code", "em", "su")  # the last is that of su[bp]
WORDS = {
    word
    for language in LANGUAGES
    for phrases in language.cues.values()
    for word in re.split("[ _\n]", phrases)
    if word.isalpha() and (len(word) > 1 or not word.isascii())
}


def name_of(path):
    return path.relative_to(ROOT).as_posix()


def text_imports(source):
    """What a module of the rules imports that could read text."""
    names = []
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            above = f"{PACKAGE}.rules".rsplit(".", node.level - 1)[0] if node.level else None
            names += [".".join(filter(None, [above, node.module, a.name])) for a in node.names]
    return [name for name in names if any(f"{name}.".startswith(f"{x}.") for x in FOR_TEXT)]


def is_literal(node):
    return isinstance(node, ast.Subscript) and ast.unparse(node.value) == "Literal"


def strings_in(node):
    """The strings of an expression, but for tags and for what is handed to a function."""
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        yield node
    elif not (is_literal(node) or isinstance(node, ast.Call | ast.Subscript)):
        for child in ast.iter_child_nodes(node):
            yield from strings_in(child)


def matched_parts(node):
    """The parts of a node that text may be matched against."""
    if isinstance(node, ast.Compare | ast.Set | ast.Tuple | ast.List | ast.Dict | ast.MatchValue):
        return [node]
    if isinstance(node, ast.Assign):
        return [node.value] if ast.unparse(node.targets[0]).isupper() else []
    if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute):
        if ast.unparse(node.func.value) == "re" or node.func.attr in ("startswith", "endswith"):
            return node.args[:1]
        return [node.func.value] if node.func.attr == "split" else []
    return []


def words_in(source, tags=frozenset()):
    """The cue words that a module matches against, with their lines."""
    found, tags = set(), {*tags, *re.findall(r"\(\?P<(\w+)>", source)}
    source = re.sub(r"__slots__ = \(.*\)", "pass", source)
    for part in (part for node in ast.walk(ast.parse(source)) for part in matched_parts(node)):
        for string in strings_in(part):
            if string.value not in tags:
                # A pattern's escapes, classes and names of groups are no words.
                text = re.sub(r"\\.|\[[^]]*]|\(\?p[<=]\w+", " ", string.value.lower())
                found |= {(string.lineno, w) for w in re.findall(r"\w+", text) if w in WORDS}
    return sorted(found)


@pytest.fixture(scope="module")
def tags():
    """The members of each `Literal`, and the roles that the languages file their words under."""
    paths = [*ROOT.rglob("*.py"), ROOT.parent / "types/claims.py"]
    nodes = (node for path in paths for node in ast.walk(ast.parse(path.read_text("utf-8"))))
    members = {s.value for node in nodes if is_literal(node) for s in strings_in(node.slice)}
    return members.union(*({*x.keys, *x.numerals.spoken, *x.units} for x in LANGUAGES))


@pytest.mark.parametrize("path", RULES, ids=name_of)
def test_a_rule_imports_nothing_that_reads_text(path):
    assert text_imports(path.read_text("utf-8")) == []


def test_an_assertion_holds_no_text():
    hints = get_type_hints(Assertion)
    for field in fields(Assertion):
        kinds = {hints[field.name], *get_args(hints[field.name])}
        assert kinds.isdisjoint({str, Folded, Passage, Sentence}), field.name


@pytest.mark.parametrize("path", READERS, ids=name_of)
def test_words_live_in_the_languages_alone(path, tags):
    found = words_in(path.read_text("utf-8"), tags)
    html = HTML_TAGS if name_of(path) == "text/normalize.py" else ()
    assert [(line, word) for line, word in found if word not in html] == []


@pytest.mark.parametrize(
    "source",
    [
        "import re",
        "from re import compile",
        "from grounded_agent.check import parse",
        "from grounded_agent.check.text.words import read_key",
        "def rule():\n    from ..languages import Cue",
    ],
)
def test_an_import_across_the_boundary_is_found(source):
    assert text_imports(source)


@pytest.mark.parametrize(
    "source",
    [
        'word == "not"',
        'word in ("aber", "xq")',
        'cues = {"respectively": 1}',
        r're.compile(rf"\b(?:{x}|about)\b")',
        '_PATTERN = r"(?:than) "',
        'text.startswith("yes")',
        'stops = "but and".split()',
    ],
)
def test_a_word_across_the_boundary_is_found(source):
    assert words_in(source)
