"""The tables, and the steps from each version to the next."""

from collections.abc import Sequence

from grounded_agent.errors import StorageError
from grounded_agent.storage.drivers import Transaction

# A released step never changes. A new version is a new step at the end.
MIGRATIONS: list[Sequence[str]] = [
    (
        """CREATE TABLE grounded_sessions (
            session_key TEXT PRIMARY KEY,
            user_key TEXT NOT NULL,
            user_id TEXT NOT NULL,
            session_id TEXT NOT NULL,
            title TEXT NOT NULL,
            updated_at TEXT NOT NULL
        )""",
        "CREATE INDEX grounded_sessions_by_user ON grounded_sessions (user_key, updated_at)",
        """CREATE TABLE grounded_turns (
            seq {serial_key},
            session_key TEXT NOT NULL REFERENCES grounded_sessions ON DELETE CASCADE,
            agent_key TEXT NOT NULL,
            turn_key TEXT NOT NULL,
            paused_key TEXT,
            body TEXT NOT NULL,
            widget TEXT,
            paused TEXT
        )""",
        "CREATE UNIQUE INDEX grounded_turns_by_id ON grounded_turns (turn_key)",
        "CREATE INDEX grounded_turns_by_session ON grounded_turns (session_key, seq)",
        "CREATE INDEX grounded_turns_by_agent ON grounded_turns (agent_key, seq)",
        """CREATE INDEX grounded_turns_paused ON grounded_turns (session_key, seq)
            WHERE paused_key IS NOT NULL""",
    ),
]


def is_current(database: Transaction) -> bool:
    """It only reads, so a database that is up to date may be read-only."""
    return _version(database) == len(MIGRATIONS)


def migrate(database: Transaction) -> None:
    """All steps or none. The version is read under the lock, as others may be starting too."""
    database.lock_schema()
    for step in MIGRATIONS[_version(database) :]:
        for statement in step:
            database.run(statement.format(serial_key=database.driver.serial_key))
    database.run("CREATE TABLE IF NOT EXISTS grounded_schema (version INTEGER NOT NULL)")
    database.run("DELETE FROM grounded_schema")
    database.run("INSERT INTO grounded_schema VALUES (?)", len(MIGRATIONS))


def _version(database: Transaction) -> int:
    rows = database.has_table("grounded_schema") and database.rows(
        "SELECT version FROM grounded_schema"
    )
    version: int = rows[0][0] if rows else 0
    if version > len(MIGRATIONS):
        raise StorageError(
            f"{database.driver.name} has schema version {version}, and this release reads up to "
            f"{len(MIGRATIONS)}. Upgrade grounded-agent. The database was not changed."
        )
    return version
