"""Opening `results.db`, and bringing its schema up to date.

It keeps SQLite's rollback journal: a write-ahead log does not work on network file systems.
"""

import sqlite3
from pathlib import Path
from typing import Any

from workbench.errors import InputError

MIGRATIONS = sorted(
    Path(__file__).with_name("migrations").glob("*.sql"), key=lambda p: int(p.stem.split("_")[0])
)
VERSION = len(MIGRATIONS)
UNFINISHED = "status IN ('queued', 'running')"
AMONG = "run_id IN (SELECT value FROM json_each(?))"
_APPLICATION_ID = int.from_bytes(b"wkbn")


def connect(path: Path, *, timeout: float) -> sqlite3.Connection:
    """A connection in autocommit mode.

    Readers too ask for write access, which SQLite drops where the file forbids it: only such a
    connection can roll back what a killed writer left half done.
    """
    uri = f"{path.absolute().as_uri()}?mode=rw"
    connection = sqlite3.connect(
        uri, timeout, isolation_level=None, uri=True, check_same_thread=False
    )
    connection.row_factory = sqlite3.Row
    connection.execute("PRAGMA foreign_keys = ON")
    return connection


def empty() -> sqlite3.Connection:
    """A database with no runs, for a workspace that has none yet."""
    connection = sqlite3.connect(":memory:", isolation_level=None, check_same_thread=False)
    connection.row_factory = sqlite3.Row
    for migration in MIGRATIONS:
        connection.executescript(migration.read_text())
    return connection


def version(connection: sqlite3.Connection, path: Path) -> int:
    """The schema's version, 0 for a new file. Refuses a file that this program cannot use."""
    try:
        found, owner, tables = connection.execute(
            "SELECT user_version, application_id, "
            "(SELECT count(*) FROM sqlite_master WHERE name NOT LIKE '%sqlite%') "
            "FROM pragma_user_version, pragma_application_id"
        ).fetchone()
    except sqlite3.OperationalError:
        raise
    except sqlite3.DatabaseError as error:
        raise InputError(f"{path} cannot be read: {error}. It is left untouched.") from None
    if tables and owner != _APPLICATION_ID:
        raise InputError(f"{path} is not a workbench database. It is left untouched.")
    if found > VERSION:
        raise InputError(
            f"{path} was written by a newer workbench (format {found}; this one reads up to "
            f"{VERSION}). It is left untouched: upgrade to open it."
        )
    return int(found)


def migrate(connection: sqlite3.Connection, path: Path) -> None:
    """Apply the pending migrations. They take no lock of their own: hold the lease."""
    if version(connection, path) == VERSION:
        return
    import sqlite_utils  # slow where pandas is installed, so only when there is work for it

    migrations = sqlite_utils.Migrations("workbench")
    for number, script in enumerate(MIGRATIONS, 1):

        def apply(db: Any, number: int = number, script: Path = script) -> None:
            db.executescript(script.read_text())
            db.execute(f"PRAGMA application_id = {_APPLICATION_ID}")
            db.execute(f"PRAGMA user_version = {number}")

        migrations(name=script.stem)(apply)
    migrations.apply(sqlite_utils.Database(connection, execute_plugins=False))
