"""`Checks.load`."""

import re

import pytest

from grounded_agent import Checks, verify
from grounded_agent.errors import ConfigurationError

FILE = r"""
allow = ["Café Zoë", { pattern = '0800 \d+' }]  # general knowledge
strict = true
decide = "builtins:bool"

[levels]
wrong_record = "doubt"
"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_has_each_field(tmp_path, encoding):
    (file := tmp_path / "checks.toml").write_text(FILE, encoding, newline="\r\n")
    checks = Checks.load(file)
    allow, levels = ["Café Zoë", re.compile(r"0800 \d+")], {"wrong_record": "doubt"}
    assert checks == Checks(allow=allow, levels=levels, strict=True, decide=bool)
    assert [c.rule for c in verify("Call 0800 123456.", [], checks=checks).claims] == ["allow"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (b'alow = ["x"]', "no setting 'alow'. Use allow, levels, strict, decide"),
        (b'allow = "x"', "allow must be a list"),
        (b"allow = [911]", "not 911"),
        (b"allow = [{ pattern = '(' }]", "The pattern '(' is wrong"),
        (b'allow = ["a"]\nallow = ["b"]\n', "line 2"),
        (b'[levels]\nallow = ["a"]', "allow must stand above [levels]"),
        (b'levels.nothing = "off"', "The rules are: "),
        (b'strict = "yes"', "strict must be"),
        (b'decide = "no_such_module:f"', "No module named 'no_such_module'"),
        (b"decide = 1", "module:function"),
        (b'allow = ["caf\xe9"]', "must be saved as UTF-8"),
        (None, "No such file"),
    ],
)
def test_a_wrong_file_is_named_with_its_cause(tmp_path, text, cause):
    file = tmp_path / "checks.toml"
    if text:
        file.write_bytes(text)
    with pytest.raises(ConfigurationError, match=rf"checks\.toml.*{re.escape(cause)}"):
        Checks.load(file)
