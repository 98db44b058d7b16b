import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from workbench.errors import InputError
from workbench.store import console, database
from workbench.store.reader import Reader
from workbench.store.writer import Writer


def migrate(workspace):
    with closing(Writer(workspace, 1, lambda: True)) as writer:
        assert writer.ingest([])


def execute(path, statement):
    with closing(sqlite3.connect(path, isolation_level=None)) as db:
        return db.execute(statement).fetchall()


@pytest.fixture
def upgrade(tmp_path, monkeypatch):
    """Call it with the script of one more migration."""

    def add(script):
        (path := tmp_path / "99_later.sql").write_text(script)
        monkeypatch.setattr(database, "MIGRATIONS", [*database.MIGRATIONS, path])
        monkeypatch.setattr(database, "VERSION", database.VERSION + 1)

    return add


def test_a_new_database_is_private_and_has_no_write_ahead_log(workspace):
    migrate(workspace)
    assert workspace.database.stat().st_mode & 0o777 == 0o600
    assert execute(workspace.database, "PRAGMA journal_mode") == [("delete",)]
    assert execute(workspace.database, "SELECT count(*) FROM results") == [(0,)]


def test_a_migration_keeps_the_rows(workspace, upgrade):
    migrate(workspace)
    execute(workspace.database, "INSERT INTO study VALUES ('mine', '', '')")
    upgrade("ALTER TABLE study ADD COLUMN owner TEXT DEFAULT 'me';")
    migrate(workspace)
    assert execute(workspace.database, "SELECT name, owner FROM study") == [("mine", "me")]
    assert execute(workspace.database, "PRAGMA user_version") == [(database.VERSION,)]


def test_a_migration_that_fails_changes_nothing(workspace, upgrade):
    migrate(workspace)
    before = execute(workspace.database, "SELECT sql FROM sqlite_master")
    upgrade("CREATE TABLE half (done); SELECT * FROM absent;")
    with pytest.raises(sqlite3.OperationalError, match="absent"):
        migrate(workspace)
    assert execute(workspace.database, "SELECT sql FROM sqlite_master") == before
    assert execute(workspace.database, "PRAGMA user_version") == [(database.VERSION - 1,)]


@pytest.mark.parametrize(
    ("statement", "complaint"),
    [
        (f"PRAGMA user_version = {database.VERSION + 1}", "newer workbench"),
        ("PRAGMA application_id = 0", "not a workbench database"),
        (None, "not a database"),
    ],
)
def test_a_file_that_is_not_ours_to_use_is_refused_untouched(workspace, statement, complaint):
    migrate(workspace)
    if statement:
        execute(workspace.database, statement)
    else:
        workspace.database.write_text("text,label\n" * 100)
    before = workspace.database.read_bytes()
    with closing(Reader(workspace.database)) as store:
        for use in (store.runs, lambda: migrate(workspace), lambda: console.views(store.path)):
            with pytest.raises(InputError, match=f"{complaint}.*untouched"):
                use()
    assert workspace.database.read_bytes() == before


def test_a_file_that_cannot_be_opened_is_named(workspace):
    workspace.database.mkdir()
    with closing(Reader(workspace.database)) as store:
        for use in (store.runs, lambda: console.views(store.path)):
            with pytest.raises(InputError, match=r"results\.db cannot be read"):
                use()


def test_a_reader_undoes_what_a_killed_writer_left_half_done(workspace):
    migrate(workspace)
    killed = """
import os, sqlite3, sys
db = sqlite3.connect(sys.argv[1])
db.execute("PRAGMA cache_size = 1")
db.execute("INSERT INTO study VALUES ('half', zeroblob(500000), '')")
os._exit(0)"""
    size = workspace.database.stat().st_size
    subprocess.run([sys.executable, "-c", killed, workspace.database], check=True)
    assert workspace.database.stat().st_size > size
    with closing(Reader(workspace.database)) as store:
        assert store.studies() == {}
        store.check()


@pytest.mark.parametrize(
    "statement",
    [
        "DELETE FROM run",
        "DROP VIEW results",
        "PRAGMA query_only = OFF",
        "PRAGMA journal_mode = WAL",
        "ATTACH '{folder}/other.db' AS other",
        "VACUUM INTO '{folder}/other.db'",
    ],
)
def test_the_console_changes_nothing(workspace, statement):
    migrate(workspace)
    before = workspace.database.read_bytes()
    with pytest.raises(InputError, match="read-only"):
        console.query(workspace.database, statement.format(folder=workspace.home))
    assert workspace.database.read_bytes() == before
    assert not (workspace.home / "other.db").exists()
