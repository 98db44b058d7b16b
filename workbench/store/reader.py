"""Every query that the program makes. Each is read whole, so that no lock outlives its call."""

import json
import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import fields
from pathlib import Path
from typing import Any, TypeVar

from workbench.errors import InputError
from workbench.experiment.plan import METRICS, Plan, Task
from workbench.store import database
from workbench.store.database import AMONG, UNFINISHED
from workbench.store.messages import Row
from workbench.store.records import (
    ClassScore,
    Detail,
    Epoch,
    Fold,
    Member,
    Prediction,
    Run,
    SiteState,
    Timing,
)

T = TypeVar("T")

_QUEUE_ORDER = "priority DESC, queued_at, cost, run.rowid"
_JSON = {
    "plan",
    "options",
    "classes",
    "dropped",
    "notes",
    "provenance",
    "recorded",
    "warnings",
    "extra",
    "description",
}


def open_for_reading(path: Path) -> sqlite3.Connection | None:
    """None until a runner has made the database."""
    if not path.exists():
        return None
    connection = database.connect(path, timeout=30)
    connection.execute("PRAGMA query_only = ON")
    try:
        if database.version(connection, path) == database.VERSION:
            return connection
    except BaseException:
        connection.close()
        raise
    connection.close()
    return None


def unreadable(path: Path, error: sqlite3.Error) -> InputError:
    return InputError(f"{path} cannot be read: {error}. `workbench doctor` may say why.")


class Reader:
    """Safe to share between threads. Before the database exists, it reads as empty."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._lock = threading.Lock()
        self._db: sqlite3.Connection | None = None
        self._empty: sqlite3.Connection | None = None

    def close(self) -> None:
        with self._lock:
            for connection in (self._db, self._empty):
                if connection:
                    connection.close()
            self._db = self._empty = None

    def changes(self) -> int:
        """A number that differs after each write. Cheap enough to poll."""
        count = self._rows("PRAGMA data_version")[0][0]
        return int(count) if self._db else 0

    def runs(self, run_ids: Sequence[str] | None = None, study: str | None = None) -> list[Run]:
        """These runs, or a study's, or all; in the order in which they were first asked for."""
        where, values = "1", []
        if run_ids is not None:
            where, values = AMONG, [json.dumps(run_ids)]
        elif study is not None:
            where, values = "run_id IN (SELECT run_id FROM study_run WHERE study = ?)", [study]
        return self._records(Run, f"run WHERE {where} ORDER BY rowid", values)

    def unfinished(self) -> list[Run]:
        """In the order in which they will run."""
        return self._records(Run, f"run WHERE {UNFINISHED} ORDER BY {_QUEUE_ORDER}")

    def ended(self, limit: int) -> list[Run]:
        """The latest first."""
        return self._records(
            Run, f"run WHERE NOT {UNFINISHED} ORDER BY finished_at DESC LIMIT ?", [limit]
        )

    def find(self, prefix: str) -> Run:
        """The one run whose id starts so."""
        found = self._records(Run, "run WHERE substr(run_id, 1, length(?1)) = ?1 LIMIT 2", [prefix])
        if len(found) != 1 or not prefix:
            problem = "More than one run's id starts with" if found else "There is no run"
            raise InputError(f'{problem} "{prefix}". `workbench status` lists their ids.')
        return found[0]

    def counts(self) -> dict[str, int]:
        """How many runs have each status."""
        return dict(map(tuple, self._rows("SELECT status, count(*) FROM run GROUP BY 1")))

    def progress(self) -> tuple[Any, ...]:
        """Differs whenever a run has come, gone, changed its status or finished a fold."""
        query = """SELECT status, count(*), total(folds_done), max(queued_at), total(rowid)
                   FROM run GROUP BY 1"""
        return tuple(map(tuple, self._rows(query)))

    def detail(self, run_id: str) -> Detail:
        [row] = self._rows("SELECT * FROM run_detail WHERE run_id = ?", [run_id])
        plan, *rest = (json.loads(row[field.name]) for field in fields(Detail))
        return Detail(Plan.from_json(plan), *rest)

    def folds(self, run_id: str) -> list[Fold]:
        return self._records(Fold, "fold WHERE run_id = ? ORDER BY fold", [run_id])

    def running_folds(self) -> list[Fold]:
        return self._records(Fold, "fold WHERE status = 'running' ORDER BY started_at")

    def epochs(self, run_id: str) -> list[Epoch]:
        return self._records(
            Epoch, "epoch WHERE run_id = ? ORDER BY fold, kind DESC, epoch", [run_id]
        )

    def confusion(self, run_id: str) -> dict[tuple[str, str], int]:
        """Documents by true and predicted class, over the finished folds."""
        rows = self._rows(
            "SELECT label, predicted, documents FROM confusion WHERE run_id = ?", [run_id]
        )
        return {(label, predicted): documents for label, predicted, documents in rows}

    def class_scores(self, run_id: str) -> list[ClassScore]:
        query = "SELECT class, support, precision, recall, f1 FROM class_scores WHERE run_id = ?"
        return [ClassScore(*row) for row in self._rows(query, [run_id])]

    def predictions(self, run_id: str) -> Iterator[Prediction]:
        classes = self.detail(run_id).classes
        query = "SELECT fold, predictions FROM outcome WHERE run_id = ? ORDER BY fold"
        for fold, rows in self._rows(query, [run_id]):
            for document, label, predicted, probability in json.loads(rows):
                yield Prediction(fold, document, classes[label], classes[predicted], probability)

    def outcomes(self, run_id: str) -> list[list[float]]:
        """`predictions` as stored: row, true class, predicted class and its probability."""
        rows = self._rows(
            "SELECT predictions FROM outcome WHERE run_id = ? ORDER BY fold", [run_id]
        )
        return [each for (fold,) in rows for each in json.loads(fold)]

    def fold_scores(
        self, run_ids: Sequence[str], metric: str
    ) -> dict[str, list[tuple[float, int, int]]]:
        """For each run: the score, training rows and test rows of each fold that has a score."""
        assert metric in METRICS
        query = f"""SELECT run_id, {metric}, n_train, n_test FROM fold
                    WHERE {AMONG} AND {metric} IS NOT NULL ORDER BY run_id, fold"""
        found: dict[str, list[tuple[float, int, int]]] = {run_id: [] for run_id in run_ids}
        for run_id, score, n_train, n_test in self._rows(query, [json.dumps(run_ids)]):
            found[run_id].append((score, n_train, n_test))
        return found

    def fold_seconds(self, run_id: str) -> list[float]:
        """What each fold cost, from tokens to predictions."""
        query = "SELECT fit_seconds, transform_seconds, classify_seconds FROM fold WHERE run_id = ?"
        return [sum(filter(None, row)) for row in self._rows(query, [run_id])]

    def plans(self, run_ids: Sequence[str]) -> dict[str, Plan]:
        query = f"SELECT run_id, plan FROM run_detail WHERE {AMONG}"
        rows = self._rows(query, [json.dumps(run_ids)])
        return {run_id: Plan.from_json(json.loads(plan)) for run_id, plan in rows}

    def timings(self, limit: int) -> list[Timing]:
        """Of the latest runs that have finished a fold."""
        rows = self._rows(
            """SELECT vectorizer, evaluator, json_extract(plan, '$.guess'),
                      avg(fold.fit_seconds), avg(fold.transform_seconds), avg(fold.classify_seconds)
               FROM (SELECT * FROM run WHERE folds_done ORDER BY started_at DESC LIMIT ?) AS run
               JOIN run_detail USING (run_id) JOIN fold USING (run_id)
               WHERE fold.status = 'done' GROUP BY run_id ORDER BY run.started_at DESC""",
            [limit],
        )
        return [Timing(row[0], row[1], json.loads(row[2]), row[3:]) for row in rows]

    def studies(self) -> dict[str, str]:
        """Each study's definition by its name, the latest first."""
        rows = self._rows("SELECT name, definition FROM study ORDER BY queued_at DESC")
        return dict(map(tuple, rows))

    def members(self, study: str) -> list[Member]:
        return self._records(Member, "study_run WHERE study = ? ORDER BY rowid", [study])

    def sites(self) -> list[SiteState]:
        unfinished = f"SELECT count(*) FROM run WHERE {UNFINISHED} AND site_id = site.site_id"
        return self._records(SiteState, f"(SELECT *, ({unfinished}) AS unfinished FROM site)")

    def state(self) -> tuple[int, int]:
        """The lease's generation, and a number that rises when the queue must be read again."""
        generation, revision = self._rows("SELECT generation, revision FROM state")[0]
        return generation, revision

    def tasks(self, site_id: str) -> list[Task]:
        """A site's unfinished tasks, in order."""
        rows = self._rows(
            f"""SELECT plan, attempt, (SELECT json_group_array(fold) FROM fold
                                       WHERE run_id = run.run_id AND {UNFINISHED})
                FROM run JOIN run_detail USING (run_id)
                WHERE {UNFINISHED} AND site_id = ? ORDER BY {_QUEUE_ORDER}""",
            [site_id],
        )
        return [
            Task(plan, fold, attempt)
            for text, attempt, folds in rows
            for plan in [Plan.from_json(json.loads(text))]
            for fold in sorted(json.loads(folds))
        ]

    def table(self, name: str, run_ids: Sequence[str] | None = None) -> list[Row]:
        """A table's rows as they are stored, with the columns that this version's schema has."""
        with closing(database.empty()) as ours:
            columns = [row["name"] for row in ours.execute(f"PRAGMA table_info({name})")]
        select = f"SELECT {', '.join(columns)} FROM"
        if run_ids is None:
            rows = self._rows(f"{select} {name} ORDER BY rowid")
        else:
            query = f"{select} json_each(?) CROSS JOIN {name} ON run_id = value"  # in their order
            rows = self._rows(query, [json.dumps(run_ids)])
        return [dict(zip(columns, row, strict=True)) for row in rows]

    def check(self) -> None:
        """Raise whatever SQLite finds wrong with the file."""
        if (verdict := self._rows("PRAGMA quick_check(1)")[0][0]) != "ok":
            raise self._damaged(verdict.splitlines()[-1])

    def _damaged(self, how: object) -> InputError:
        return InputError(
            f"{self.path} is damaged: {how}. "
            "Restore it from a backup, or try `sqlite3 results.db .recover`."
        )

    def _records(self, record: type[T], source: str, values: Sequence[Any] = ()) -> list[T]:
        names = [field.name for field in fields(record)]  # type: ignore[arg-type]
        rows = self._rows(f"SELECT {', '.join(names)} FROM {source}", values)
        if _JSON.isdisjoint(names):
            return [record(*row) for row in rows]
        return [
            record(*(json.loads(row[n]) if n in _JSON and row[n] else row[n] for n in names))
            for row in rows
        ]

    def _rows(self, query: str, values: Sequence[Any] = ()) -> list[sqlite3.Row]:
        with self._lock:
            try:
                self._db = self._db or open_for_reading(self.path)
                if (connection := self._db) is None:
                    connection = self._empty = self._empty or database.empty()
                return connection.execute(query, values).fetchall()
            except sqlite3.DatabaseError as error:
                if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_CORRUPT:
                    raise self._damaged(error) from error
                raise unreadable(self.path, error) from error
