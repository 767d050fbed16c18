import json
import logging
import sys
from pathlib import Path

import pytest

from grounded_agent.cli import main


@pytest.fixture
def audit(tmp_path, monkeypatch, capsys):
    """Runs `check` in this process and an empty folder. A list or a dict is saved as a log."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    for log in map(logging.getLogger, ("grounded_agent", "mcp")):
        monkeypatch.setattr(log, "handlers", [])
        monkeypatch.setattr(log, "level", log.level)

    def run(*arguments):
        documents = [a for a in arguments if isinstance(a, list | dict)]
        Path("log").write_text("".join(json.dumps(one) + "\n" for one in documents))
        flags = [str(a) for a in arguments if not isinstance(a, list | dict)]
        capsys.readouterr()
        code = main(["check", *["log"] * bool(documents), *flags])
        out, err = capsys.readouterr()
        return code, json.loads(out) if "--json" in flags and out else out, err

    return run
