"""The only code that changes `results.db`. Each message takes effect exactly once."""

import errno
import json
import logging
import sqlite3
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import suppress
from itertools import groupby
from pathlib import Path
from typing import Any

from workbench import space
from workbench.store import database, inbox
from workbench.store import messages as m
from workbench.store.database import AMONG, UNFINISHED
from workbench.store.summary import summarise
from workbench.text import printable
from workbench.workspace import Workspace

# A writer that waits for a long reader blocks every new reader, so it gives up and comes back.
_PATIENCE_SECONDS = 0.05
_ITS_FAULT = sqlite3.SQLITE_ERROR, sqlite3.SQLITE_CONSTRAINT, sqlite3.SQLITE_TOOBIG
log = logging.getLogger(__name__)


class LeaseLost(Exception):
    """Another runner has become the writer."""


class Writer:
    def __init__(
        self, workspace: Workspace, generation: int, still_held: Callable[[], bool]
    ) -> None:
        self._workspace, self._generation, self._still_held = workspace, generation, still_held
        if not workspace.database.exists():  # SQLite would let everyone read it
            workspace.database.touch(mode=0o600)
        self._db = database.connect(workspace.database, timeout=_PATIENCE_SECONDS)
        # Spilling a large batch to the file would keep new readers out while an old one stays.
        self._db.execute("PRAGMA cache_spill = OFF")
        self._migrated = False

    def close(self) -> None:
        self._db.close()

    def ingest(self, paths: Sequence[Path]) -> bool:
        """Apply these messages together, then remove them. False if a reader is in the way.

        A full disk raises `OSError`. Either way nothing has changed, and they can be given again.
        """
        try:
            if not self._migrated:
                database.migrate(self._db, self._workspace.database)
                self._migrated = True
            self._db.execute("BEGIN IMMEDIATE")
            self._claim()
            applied = {name for (name,) in self._db.execute("SELECT name FROM applied")}
            for name in applied:
                if not (self._workspace.inbox / name).exists():
                    self._db.execute("DELETE FROM applied WHERE name = ?", [name])
            faults = {path: self._take(path) for path in paths if path.name not in applied}
            self._claim()  # again, in case this process was paused in between
            self._db.execute("COMMIT")
        except sqlite3.OperationalError as error:
            code = error.sqlite_errorcode & 0xFF
            if code == sqlite3.SQLITE_BUSY:
                return False
            # SQLite calls an exhausted quota an I/O error.
            if code == sqlite3.SQLITE_FULL or space.lacking(self._workspace.home):
                raise OSError(errno.ENOSPC, str(error)) from error
            raise
        finally:
            self._db.rollback()
        for path in paths:
            if fault := faults.get(path):
                log.error("%s is damaged, and is set aside", path, exc_info=fault)
                with suppress(OSError):
                    path.rename(self._workspace.logs / f"{path.name}.damaged")
            path.unlink(missing_ok=True)
        return True

    def _claim(self) -> None:
        (generation,) = self._db.execute("SELECT generation FROM state").fetchone()
        if generation > self._generation or not self._still_held():
            raise LeaseLost
        if generation < self._generation:
            self._db.execute("UPDATE state SET generation = ?", [self._generation])

    def _take(self, path: Path) -> Exception | None:
        """Apply a message, or return what is wrong with it."""
        self._db.execute("SAVEPOINT message")
        message = fault = None
        try:
            self._apply(message := inbox.read(path))
            self._db.execute("INSERT INTO applied VALUES (?)", [path.name])
        except FileNotFoundError:
            pass  # the last writer applied and removed it
        except (ValueError, TypeError, LookupError, ArithmeticError, sqlite3.Error) as error:
            if getattr(error, "sqlite_errorcode", sqlite3.SQLITE_ERROR) & 0xFF not in _ITS_FAULT:
                raise
            fault = error
            self._db.execute("ROLLBACK TO message")
            if isinstance(message, m.Finished | m.Failed):  # computing it again would not help
                why = f"The result of fold {message.fold} cannot be stored: {error}"
                self._apply(m.Failed(message.run_id, message.fold, message.attempt, why))
        self._db.execute("RELEASE message")
        return fault

    def _apply(self, message: m.Message) -> None:
        if isinstance(message, m.Request | m.Failed):
            self._db.execute("UPDATE state SET revision = revision + 1")
        match message:
            case m.Enqueue():
                self._enqueue(message)
            case m.Merge(tables):
                self._merge(tables)
            case m.Cancel(run_ids):
                self._stop(run_ids, "cancelled", None, message.at)
            case m.Delete(run_ids):
                self._stop(run_ids, "cancelled", None, message.at)
                self._db.execute(f"DELETE FROM run WHERE {AMONG}", [json.dumps(run_ids)])
            case m.MoveToFront(run_ids):
                front = f"SELECT max(priority) + 1 FROM run WHERE {UNFINISHED}"
                self._db.execute(
                    f"UPDATE run SET priority = ({front}) WHERE {UNFINISHED} AND {AMONG}",
                    [json.dumps(run_ids)],
                )
            case m.Configure(site):
                self._upsert("site", site)
            case m.Event() if self._is_expected(message):
                self._record(message)

    def _enqueue(self, request: m.Enqueue) -> None:
        among = json.dumps(request.run_ids)
        self._upsert("site", request.site)
        self._insert("run", request.runs)
        self._insert("run_detail", request.details)
        self._insert(
            "fold",
            (
                {"run_id": run["run_id"], "fold": fold}
                for run in request.runs
                for fold in range(run["n_folds"])
            ),
        )
        if request.study:
            self._upsert("study", {**request.study, "queued_at": request.at})
            self._insert("study_run", request.members)
        self._db.execute(
            f"""UPDATE run SET status = 'queued', error = NULL, finished_at = NULL, priority = 0,
                               site_id = ?, attempt = ?, queued_at = ?
                WHERE {AMONG} AND status != 'done' AND (
                    attempt IS NULL OR NOT {UNFINISHED}
                    OR site_id IN (SELECT value FROM json_each(?)))""",
            [
                request.site["site_id"],
                request.attempt,
                request.at,
                among,
                json.dumps(request.abandoned),
            ],
        )
        self._db.execute(
            f"""UPDATE fold SET status = 'queued', stage = NULL, progress = NULL
                WHERE status != 'done'
                AND run_id IN (SELECT run_id FROM run WHERE {AMONG} AND attempt = ?)""",
            [among, request.attempt],
        )
        self._db.execute(
            f"""UPDATE run_detail SET plan = json_set(plan, '$.time_limit', ?)
                WHERE run_id IN (SELECT run_id FROM run WHERE {AMONG} AND attempt = ?)""",
            [request.time_limit, among, request.attempt],
        )
        self._reset_idle_sites(request.run_ids)

    def _merge(self, tables: dict[str, list[m.Row]]) -> None:
        done = "SELECT 1 FROM run WHERE run_id = :run_id AND status = 'done'"
        new = {run["run_id"]: run for run in tables.get("run", ()) if not self._has(done, run)}
        for run in new.values():
            self._upsert("run", run)  # in place, so that it stays in this workspace's studies
        for table in ("run_detail", "fold", "outcome", "epoch"):
            self._db.execute(f"DELETE FROM {table} WHERE {AMONG}", [json.dumps(list(new))])
            self._insert(table, (row for row in tables.get(table, ()) if row["run_id"] in new))
        for table in ("study", "study_run"):
            self._insert(table, tables.get(table, ()))

    def _reset_idle_sites(self, run_ids: list[str]) -> None:
        """A number of workers is for the work at hand, not for next week's."""
        self._db.execute(
            f"""UPDATE site SET workers = NULL
                WHERE site_id IN (SELECT site_id FROM run WHERE {AMONG}) AND NOT EXISTS (
                    SELECT 1 FROM run WHERE {UNFINISHED} AND site_id = site.site_id)""",
            [json.dumps(run_ids)],
        )

    def _stop(self, run_ids: list[str], status: str, error: str | None, at: str) -> None:
        among = json.dumps(run_ids)
        self._db.execute(
            f"""UPDATE run SET status = ?, error = ?, finished_at = ?
                WHERE {UNFINISHED} AND {AMONG}""",
            [status, error, at, among],
        )
        self._db.execute(
            f"UPDATE fold SET status = 'cancelled' WHERE {UNFINISHED} AND {AMONG}", [among]
        )
        self._reset_idle_sites(run_ids)

    def _is_expected(self, event: m.Event) -> bool:
        query = f"""SELECT 1 FROM fold WHERE run_id = ?1 AND fold = ?2 AND {UNFINISHED}
                    AND (SELECT attempt FROM run WHERE run_id = ?1) = ?3"""
        return self._has(query, [event.run_id, event.fold, event.attempt])

    def _record(self, event: m.Event) -> None:
        run, fold = {"run_id": event.run_id}, {"run_id": event.run_id, "fold": event.fold}
        self._db.execute(
            """UPDATE run SET status = 'running', started_at = coalesce(started_at, ?)
               WHERE run_id = ? AND status = 'queued'""",
            [event.at, event.run_id],
        )
        starting = isinstance(event, m.Progressed) and "started_at" in event.state
        if starting or isinstance(event, m.Finished):
            self._db.execute("DELETE FROM epoch WHERE run_id = :run_id AND fold = :fold", fold)
        match event:
            case m.Progressed():
                self._update("fold", fold, {"status": "running", **event.state})
                self._insert("epoch", ({**fold, **epoch} for epoch in event.epochs))
            case m.Interrupted():
                self._update("fold", fold, {"status": "queued", "stage": None, "progress": None})
            case m.Failed():
                self._update("fold", fold, {"status": "failed", "finished_at": event.at})
                self._stop([event.run_id], "failed", printable(event.error), event.at)
            case m.Finished():
                self._update(
                    "fold", fold, {"status": "done", "finished_at": event.at, **event.result}
                )
                self._insert("outcome", [{**fold, **event.outcome}])
                self._insert("epoch", ({**fold, **epoch} for epoch in event.epochs))
                self._db.execute(
                    "UPDATE run SET folds_done = folds_done + 1 WHERE run_id = :run_id", run
                )
                complete = "SELECT 1 FROM run WHERE run_id = :run_id AND folds_done = n_folds"
                if self._has(complete, run):
                    summary = summarise(self._db, event.run_id)
                    self._update("run", run, {"status": "done", "finished_at": event.at, **summary})
                    self._reset_idle_sites([event.run_id])

    def _has(self, query: str, values: m.Row | list[Any]) -> bool:
        return bool(self._db.execute(query, values).fetchall())

    def _insert(self, table: str, rows: Iterable[m.Row]) -> None:
        for columns, alike in groupby(rows, tuple):
            insertion = f"{_insertion(table, columns)} ON CONFLICT DO NOTHING"
            self._db.executemany(insertion, map(_values, alike))

    def _upsert(self, table: str, row: m.Row) -> None:
        changes = ", ".join(f"{column} = excluded.{column}" for column in row)
        key = next(iter(row))
        self._db.execute(
            f"{_insertion(table, row)} ON CONFLICT ({key}) DO UPDATE SET {changes}", _values(row)
        )

    def _update(self, table: str, key: m.Row, row: m.Row) -> None:
        changes, where = ([f"{column} = ?" for column in part] for part in (row, key))
        self._db.execute(
            f"UPDATE {table} SET {', '.join(changes)} WHERE {' AND '.join(where)}",
            _values(row) + _values(key),
        )


def _insertion(table: str, columns: Collection[str]) -> str:
    return f"INSERT INTO {table} ({', '.join(columns)}) VALUES ({', '.join('?' * len(columns))})"


def _values(row: m.Row) -> list[Any]:
    return [
        json.dumps(value, separators=(",", ":")) if isinstance(value, (list, dict)) else value
        for value in row.values()
    ]
