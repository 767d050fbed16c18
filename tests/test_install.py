"""The package as users get it: installed outside the checkout."""

import shutil
import sys
from pathlib import Path

import pytest
from support.command import run
from support.server import Answer

pytestmark = pytest.mark.downloads
ROOT = Path(__file__).parents[1]
GUARDED = """
import asyncio
from grounded_agent import Guard

def write(note):
    return "It costs €89." if note else "It costs €79."

print(asyncio.run(Guard().run(write, [{"result": {"price_eur": 89}}])).text)
"""


@pytest.fixture
def source(tmp_path):
    copy = tmp_path / "source"
    shutil.copytree(ROOT / "src", copy / "src", ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, copy)
    return copy


def call(*command, **options):
    code, _, err = run(command, **options)
    assert code == 0, err


def installed(requirement, folder):
    call(sys.executable, "-m", "venv", "--without-pip", folder / "env")
    pip = [sys.executable, "-m", "pip", "--python", folder / "env"]
    call(*pip, "install", "--no-compile", requirement)
    return [folder / "env/bin/grounded-agent", "chat"]


def test_a_wheel_with_an_extra(source, tmp_path, server):
    call(sys.executable, "-m", "pip", "wheel", "--no-deps", "-w", tmp_path, source)
    chat = installed(f"{next(tmp_path.glob('*.whl'))}[openai]", tmp_path)
    server.script(Answer(calls=[("a", "track_order", '{"order_id": "1042"}')]), "DONE", "Shipped.")
    code, out, err = run([*chat, "--model", "openai:m"], "where is 1042?", cwd=tmp_path)
    assert (code, out) == (0, "Shipped.\n")
    assert "ui://shop/order-card" in err
    for name in ("py.typed", "server/static/index.html"):
        assert list(tmp_path.glob(f"env/lib/*/site-packages/grounded_agent/{name}"))


def test_a_git_url_with_no_extra(source, tmp_path):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
    for arguments in (["init"], ["add", "."], [*identity, "commit", "--no-gpg-sign", "-m", "Copy"]):
        call("git", *arguments, cwd=source)
    chat = installed(f"git+{source.as_uri()}", tmp_path)
    for extra in ("anthropic", "openai", "bedrock", "local"):
        code, _, err = run([*chat, "--model", f"{extra}:a/b"], cwd=tmp_path)
        assert (code, err.count("\n")) == (2, 1)
        assert f'pip install "grounded-agent[{extra}]"' in err
    others = {"server": ["serve"], "voice": ["voice"], "mcp": ["chat", "--mcp", "x"]}
    for extra, arguments in others.items():
        assert f'"grounded-agent[{extra}]"' in run([chat[0], *arguments], cwd=tmp_path)[2]
    for extra in ("pydantic-ai", "openai-agents", "langchain"):
        program = f"import grounded_agent.integrations.{extra.replace('-', '_')}"
        err = run([tmp_path / "env/bin/python", "-I", "-c", program])[2]
        assert err.endswith(f'pip install "grounded-agent[{extra}]"\n')
    assert run([tmp_path / "env/bin/python", "-I", "-c", GUARDED]) == (0, "It costs €89.\n", "")
