import os
import signal

import pytest
from hypothesis import settings
from support.postgres import Postgres, programs
from support.server import Server
from support.wires import WIRES

from grounded_agent.storage import InMemoryChatStorage, SqlChatStorage

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True, scope="session")
def ctrl_c_works():
    """A background job starts with Ctrl-C ignored, so a test that presses it would hang."""
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def no_real_accounts(monkeypatch, tmp_path):
    """No key or endpoint from this shell reaches a test."""
    for name in list(os.environ):
        if name.startswith(
            ("ANTHROPIC_", "OPENAI_", "AWS_", "PG", "GROUNDED_AGENT_", "LANGSMITH_", "LANGCHAIN_")
        ):
            monkeypatch.delenv(name)
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
    monkeypatch.setenv("AWS_CONFIG_FILE", os.devnull)
    monkeypatch.setenv("AWS_SHARED_CREDENTIALS_FILE", os.devnull)
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    monkeypatch.setenv("HF_HUB_DISABLE_TELEMETRY", "1")


@pytest.fixture
def server(no_real_accounts, monkeypatch):
    """A loopback server that speaks every provider's protocol, with each SDK pointed at it."""
    with Server() as server:
        environment = {
            "ANTHROPIC_BASE_URL": server.url,
            "ANTHROPIC_API_KEY": "dummy",
            "OPENAI_BASE_URL": f"{server.url}/v1",
            "OPENAI_API_KEY": "dummy",
            "AWS_ENDPOINT_URL": server.url,
            "AWS_REGION": "eu-west-1",
            "AWS_ACCESS_KEY_ID": "dummy",
            "AWS_SECRET_ACCESS_KEY": "dummy",
            "AWS_MAX_ATTEMPTS": "1",
        }
        for name, value in environment.items():
            monkeypatch.setenv(name, value)
        yield server
    assert not server.complaints


@pytest.fixture(params=WIRES)
def provider(request):
    return request.param


@pytest.fixture(scope="session")
def small_gguf():
    """The smallest real chat model, fetched and converted as a user's would be."""
    from grounded_agent.models.local.weights import gguf_file

    return gguf_file("HuggingFaceTB/SmolLM2-135M-Instruct")


@pytest.fixture(scope="session")
def postgres():
    if not programs() and not os.environ.get("CI"):
        pytest.skip("PostgreSQL is not installed")
    with Postgres() as server:
        yield server


def _new_database(kind, request):
    if kind == "sqlite":
        return f"sqlite:///{request.getfixturevalue('tmp_path')}/chat.db"
    return request.getfixturevalue("postgres").new_database()


@pytest.fixture(params=["sqlite", "postgres"])
def database(request):
    """The URL of an empty one."""
    return _new_database(request.param, request)


@pytest.fixture(params=["memory", "sqlite", "postgres"])
async def storage(request):
    in_memory = request.param == "memory"
    storage = (
        InMemoryChatStorage()
        if in_memory
        else SqlChatStorage(_new_database(request.param, request))
    )
    yield storage
    await storage.close()
