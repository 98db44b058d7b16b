"""The user's own SQL, which can read everything and change nothing."""

import sqlite3
import threading
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from workbench.errors import InputError
from workbench.store import database
from workbench.store.reader import open_for_reading, unreadable

_HARMLESS_PRAGMAS = {
    "table_info", "table_xinfo", "table_list", "index_list", "index_info", "foreign_key_list",
    "integrity_check", "quick_check",
}  # fmt: skip


@dataclass(frozen=True)
class Answer:
    columns: Sequence[str]
    rows: Sequence[Sequence[Any]]
    more: bool = False


def query(
    path: Path,
    sql: str,
    *,
    offset: int = 0,
    limit: int | None = None,
    cancelled: threading.Event | None = None,
) -> Answer:
    """One statement's rows, or a page of them. No lock is held once this returns."""
    try:
        with closing(open_for_reading(path) or database.empty()) as db:
            db.execute("PRAGMA query_only = ON")
            db.set_authorizer(_authorise)
            # Calling back into Python also lets Ctrl+C through.
            db.set_progress_handler(lambda: bool(cancelled and cancelled.is_set()), 100_000)
            with closing(db.execute(sql)) as cursor:
                end = None if limit is None else offset + limit
                rows = [tuple(row) for row in islice(cursor, offset, end)]
                columns = [column[0] for column in cursor.description or ()]
                return Answer(columns, rows, more=cursor.fetchone() is not None)
    except sqlite3.Error as error:
        raise InputError(_explain(error, path)) from None


def views(path: Path) -> dict[str, list[str]]:
    """The documented views, with their columns."""
    rows = query(
        path,
        """SELECT v.name, c.name FROM sqlite_master v, pragma_table_info(v.name) c
           WHERE v.type = 'view'""",
    ).rows
    found: dict[str, list[str]] = {}
    for view, column in rows:
        found.setdefault(view, []).append(column)
    return found


def _authorise(action: int, name: str | None, value: str | None, *_: object) -> int:
    # `query_only` stops writes. These are the ways around it, or to other files.
    setting = (
        action == sqlite3.SQLITE_PRAGMA and value and (name or "").lower() not in _HARMLESS_PRAGMAS
    )
    return sqlite3.SQLITE_DENY if setting or action == sqlite3.SQLITE_ATTACH else sqlite3.SQLITE_OK


def _explain(error: sqlite3.Error, path: Path) -> str:
    code = getattr(error, "sqlite_errorcode", None)
    if code in (sqlite3.SQLITE_READONLY, sqlite3.SQLITE_AUTH) or "cannot modify" in str(error):
        return "SQL here is read-only. To remove runs, use `workbench delete`."
    if code in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_CANTOPEN):
        return str(unreadable(path, error))
    if code == sqlite3.SQLITE_INTERRUPT:
        return "The query was cancelled."
    if str(error).startswith("no such table"):
        return f"SQL: {error}. The views are: {', '.join(views(path))}."
    return f"SQL: {str(error).rstrip('.')}."
