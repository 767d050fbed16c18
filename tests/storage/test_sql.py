import asyncio
import shutil
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

import psycopg
import pytest
from support.bank import Bank
from support.postgres import free_port

from grounded_agent import AgentSquad, SqlChatStorage
from grounded_agent.errors import ConfigurationError, StorageError
from grounded_agent.storage import SavedTurn
from grounded_agent.storage import database as schema
from grounded_agent.storage.database import Transaction
from grounded_agent.types import ConversationMessage

VERSION_1 = Path(__file__).with_name("version_1.db")


def connect(url):
    if url.startswith("sqlite"):
        return closing(sqlite3.connect(url.removeprefix("sqlite:///"), isolation_level=None))
    return psycopg.connect(url, autocommit=True)


async def save(storage, text="Hi"):
    await storage.save_chat_messages("u", "s", "shop", [ConversationMessage("user", text)])


async def texts(storage):
    return [message.text for message in await storage.fetch_chat("u", "s", "shop")]


async def test_a_version_1_database_opens_whole_and_its_paused_turn_resumes(tmp_path):
    storage, bank = SqlChatStorage(shutil.copy(VERSION_1, tmp_path)), Bank()
    [session] = await storage.list_sessions("ü#1")
    first, second, third = await storage.fetch_turns("ü#1", "a/😀")
    assert (session.id, session.title) == ("a/😀", "Hi\0")
    assert (first.text, second.text, third.outcome) == ("Hello.", "You have €250.", "paused")
    assert second.claims[0].sources[0].call_id == second.messages[1].tool_calls[0].id
    assert second.messages[2].feed.results[0]["data"] == {"balance_eur": 250}
    assert second.widget.ui.security.prefers_border
    reply = await AgentSquad(agents=[bank.agent], storage=storage).resume(
        third.paused, True, "ü#1", "a/😀"
    )
    assert (reply.text, bank.ran) == ("Paid.", ["pay 5 as ü#1"])
    assert [result.name for result in reply.tools] == ["balance", "pay"]


async def test_a_turn_that_was_stored_without_doubts_or_rules_loads(tmp_path):
    storage = SqlChatStorage(shutil.copy(VERSION_1, tmp_path))
    turns = await storage.fetch_turns("ü#1", "a/😀")
    assert [turn.doubts for turn in turns] == [[], [], []]
    assert [(claim.text, claim.rule) for claim in turns[1].claims] == [("€250", None)]


async def test_a_newer_schema_is_refused_and_left_as_it_is(database):
    await save(SqlChatStorage(database))
    with connect(database) as connection:
        connection.execute("UPDATE grounded_schema SET version = 99")
        with pytest.raises(StorageError, match=r"schema version 99.*Upgrade grounded-agent"):
            await save(SqlChatStorage(database))
        counts = "SELECT version, (SELECT count(*) FROM grounded_turns) FROM grounded_schema"
        assert connection.execute(counts).fetchall() == [(99, 1)]


async def test_a_migration_is_made_whole_or_not_at_all(database, monkeypatch):
    await save(SqlChatStorage(database))
    released, step = schema.MIGRATIONS, ["ALTER TABLE grounded_turns ADD COLUMN more TEXT"]
    monkeypatch.setattr(schema, "MIGRATIONS", [*released, step, ["NOT SQL"]])
    with pytest.raises(StorageError):
        await SqlChatStorage(database).initialize()
    monkeypatch.setattr(schema, "MIGRATIONS", [*released, step])
    starting = [texts(SqlChatStorage(database)) for _ in range(6)]
    assert await asyncio.gather(*starting) == [["Hi"]] * 6
    with connect(database) as connection:
        assert connection.execute("SELECT more FROM grounded_turns").fetchall() == [(None,)]


async def test_many_can_prepare_an_empty_database_at_once(database):
    await asyncio.gather(*(save(SqlChatStorage(database)) for _ in range(6)))
    assert await texts(SqlChatStorage(database)) == ["Hi"] * 6


async def test_a_turn_reads_by_index_and_sorts_nothing(database, monkeypatch):
    storage, reads, rows = SqlChatStorage(database), [], Transaction.rows
    old = [
        SavedTurn(agent_id="bank", messages=[ConversationMessage("user", "Hi")])
        for _ in range(1500)
    ]
    await storage.save_turns("u", "s", old)
    for other in range(40):  # where one session is the whole table, a scan is as good as an index
        await storage.save_turns("u", str(other), old[:50])
    monkeypatch.setattr(
        Transaction, "rows", lambda db, *asked: reads.append(asked) or rows(db, *asked)
    )
    await AgentSquad(agents=[Bank().agent], storage=storage).run("Hi", "u", "s")
    await storage.fetch_turns("u", "s", last=10)
    with connect(database) as connection:
        connection.execute("ANALYZE")
        for statement, *values in (read for read in reads if "grounded_turns" in read[0]):
            explain = f"EXPLAIN QUERY PLAN {statement}"
            if database.startswith("postgres"):
                explain = f"EXPLAIN {statement.replace('?', '%s')}"
            plan = str(connection.execute(explain, values).fetchall()).upper()
            assert "INDEX" in plan and not any(w in plan for w in ("SORT", "B-TREE", "SEQ SCAN")), (
                plan
            )
    assert len(reads) >= 3


async def test_a_locked_database(database):
    storage = SqlChatStorage(database, timeout=0.2)
    await save(storage)
    with connect(database) as other:
        other.execute("BEGIN")
        other.execute("UPDATE grounded_sessions SET title = ''")
        with pytest.raises(StorageError, match="is locked by another program"):
            await save(storage, "lost")
        other.execute("ROLLBACK")
    await save(storage, "again")
    assert await texts(storage) == ["Hi", "again"]


async def test_a_read_only_database(database, monkeypatch):
    await save(SqlChatStorage(database))
    opened = sqlite3.connect  # as root, a file's mode would not stop a write
    monkeypatch.setattr(
        sqlite3, "connect", lambda path, *a, **k: opened(f"file:{path}?mode=ro", *a, uri=True, **k)
    )
    monkeypatch.setenv("PGOPTIONS", "-c default_transaction_read_only=on")
    storage = SqlChatStorage(database)
    assert await texts(storage) == ["Hi"]
    with pytest.raises(StorageError, match="is read-only"):
        await save(storage)


async def test_files_that_cannot_be_a_database(tmp_path):
    (tmp_path / "notes.txt").write_text("These are my notes. " * 20)
    causes = {
        "no/chat.db": "folder does not exist",
        "": "is a folder",
        "notes.txt": "not a SQLite file",
    }
    for name, cause in causes.items():
        with pytest.raises(StorageError, match=cause):
            await SqlChatStorage(tmp_path / name).initialize()
    assert (tmp_path / "notes.txt").read_text() == "These are my notes. " * 20


async def test_a_file_is_private_and_forgets_a_deleted_user(tmp_path):
    storage = SqlChatStorage(file := tmp_path / "chat.db")
    await save(storage, "my-secret")
    assert b"my-secret" in file.read_bytes() and file.stat().st_mode & 0o077 == 0
    await storage.delete_user("u")
    assert b"my-secret" not in file.read_bytes()


@pytest.mark.parametrize(
    "url", ["sqlite:///a b.db", "a b.db", " file:a b.db\n", "sqlite+aiosqlite:///./a b.db"]
)
async def test_ways_to_name_a_file(url, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    await save(SqlChatStorage(url))
    assert await texts(SqlChatStorage(tmp_path / "a b.db")) == ["Hi"]


@pytest.mark.parametrize(
    "url",
    ["", None, "mysql://u:hunter2@127.0.0.1/x", "sqlite://x.db", "host=127.0.0.1 password=hunter2"]
    + [
        f"postgresql://u:{password}@127.0.0.1/x"
        for password in ("hunter2%zz", "a@hunter2", "a/hunter2")
    ],
)
def test_a_bad_url_is_refused_without_its_password(url):
    with pytest.raises(ConfigurationError, match="postgresql://") as caught:
        SqlChatStorage(url)
    assert "hunter2" not in f"{caught.value} {caught.value.__cause__}"


def test_the_missing_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "psycopg", None)
    with pytest.raises(ConfigurationError, match=r"grounded-agent\[postgres\]"):
        SqlChatStorage("postgresql://127.0.0.1/x")


async def test_an_unreachable_server_and_a_missing_database(postgres):
    with pytest.raises(StorageError, match="cannot be reached") as caught:
        await save(SqlChatStorage(f"postgres://u:hunter2@127.0.0.1:{free_port()}/x"))
    assert "hunter2" not in str(caught.value)
    with pytest.raises(StorageError, match="does not exist"):
        await save(SqlChatStorage(postgres.new_database() + "x"))


async def test_a_restarted_server_is_reconnected_to(postgres):
    storage = SqlChatStorage(postgres.new_database())
    await asyncio.gather(*(save(storage) for _ in range(10)))
    postgres.stop()
    try:
        with pytest.raises(StorageError, match="cannot be reached"):
            await save(storage)
    finally:
        postgres.start()
    await asyncio.gather(*(save(storage) for _ in range(10)))
    assert len(await texts(storage)) == 20


def test_one_store_serves_several_event_loops(database):
    squad = AgentSquad(agents=[Bank().agent], storage=SqlChatStorage(database))
    for _ in range(2):
        squad.run_sync("Hi", "u", "s")
        asyncio.run(squad.storage.close())
    assert len(asyncio.run(squad.storage.fetch_turns("u", "s"))) == 2
