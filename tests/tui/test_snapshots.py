"""Every screen as text. After a change that is meant: `pytest tests/tui --snapshot-update`."""

import math
import shutil
import sqlite3
from contextlib import closing
from dataclasses import replace
from itertools import groupby
from types import SimpleNamespace

import pytest

from tests.tui.user import opened
from workbench.client import Client, RunnerState
from workbench.tui.pages import forecast, sql
from workbench.tui.study import draft

# All that differs between machines is replaced, and the last two runs are turned back in time.
STAGING = """
    UPDATE run SET version = 'c0de', data_key = 'da7a' || length(dataset), cost = 1,
        queued_at = '2030-01-01 12:00:00', started_at = '2030-01-01 12:00:0' || rowid,
        finished_at = '2030-01-01 12:01:0' || rowid, peak_mb = 100 + rowid,
        fit_seconds = 0.5 * rowid, transform_seconds = 0.1, classify_seconds = 0.2;
    UPDATE fold SET peak_mb = 100, worker = 'node07:4242', preprocess_seconds = 0,
        fit_seconds = 0.5, transform_seconds = 0.1, classify_seconds = 0.2;
    UPDATE run_detail SET provenance = '{"host": "node07"}';
    UPDATE run SET status = iif(rowid = 5, 'running', 'queued'), folds_done = rowid = 5,
        score = NULL, score_std = NULL, started_at = iif(rowid = 5, started_at, NULL)
        WHERE rowid > 4;
    UPDATE fold SET status = 'running', stage = 'classifying', progress = 0.5, accuracy = NULL
        WHERE run_id = 'abcdef000005' AND fold = 1;
    UPDATE fold SET status = 'queued', accuracy = NULL
        WHERE run_id = 'abcdef000006' OR (run_id = 'abcdef000005' AND fold = 2);
    DELETE FROM epoch WHERE run_id = 'abcdef000006'
        OR (run_id = 'abcdef000005' AND (fold = 2 OR (fold = 1 AND epoch > 3)));
"""
BUILT_IN = {"basic", "mlp", "auto", "cv", "file"}
SCREENS = {
    "queue": [],
    "live": ["3"],
    "results": ["4"],
    "run summary": ["enter"],
    "run folds": ["tab"],
    "run curves": ["tab"],
    "run classes": ["tab"],
    "run mistakes": ["tab"],
    "compare": ["5"],
    "data": ["6", "slash", "t", "i", "c", "k", "enter", "enter"],
    "plugins": ["7", "slash", "h", "a", "s", "h", "enter"],
    "sql": ["8", "x", "enter"],
    "new": ["1", "space", "tab", "space"],
    "options": ["o"],
    "help": ["escape", "question_mark"],
}


@pytest.fixture
def staged(finished, tmp_path, monkeypatch):
    """A client to which nothing about this machine or the built-in plugins' wording shows."""
    path = shutil.copy(finished.database, tmp_path / "staged.db")
    with closing(sqlite3.connect(path)) as db:
        for number, run_id in db.execute("SELECT rowid, run_id FROM run").fetchall():
            for table in ("run", "run_detail", "fold", "outcome", "epoch", "study_run"):
                renaming = f"UPDATE {table} SET run_id = ? WHERE run_id = ?"
                db.execute(renaming, [f"abcdef{number:06}", run_id])
        db.executescript(STAGING)
    client = Client(finished)
    client.store.path, manifest = path, client.manifest()

    def tidied(each):
        if each.source.label == "built-in":
            return replace(each, help="Built in.")
        return replace(each, origin="plugins/toys.py", version="c0de", libraries={})

    listed = {
        key: tidied(each)
        for key, each in manifest.descriptions.items()
        if each.name in BUILT_IN or each.source.label != "built-in"
    }
    manifest = replace(manifest, descriptions=listed)
    client.manifest, client.keep_running = lambda: manifest, lambda: None
    client.runners = lambda: [RunnerState(client.site, True, True, 2, 2, False)]
    estimate = SimpleNamespace(by_run={"abcdef000005": 12, "abcdef000006": 30})
    monkeypatch.setattr(forecast, "queued_time", lambda *_: estimate)
    # New gives a time once any test has planned its study, and SQL once a query was slow.
    monkeypatch.setattr(draft, "planned_time", lambda *_: SimpleNamespace(seconds=None))
    monkeypatch.setattr(sql, "_SLOW_SECONDS", math.inf)
    client.isolated._workspace = replace(finished, borrowed=path)
    return client


def condensed(screen):
    runs = ((line.rstrip(), len(list(same))) for line, same in groupby(screen.split("\n")))
    return "\n".join(line + f" ×{count}" * (count > 1) for line, count in runs)


@pytest.mark.parametrize("size", [(80, 24), (160, 48)], ids=["80x24", "160x48"])
async def test_screens(staged, size, snapshot):
    async with opened(None, size, staged) as user:
        await user.sees("● 2 workers")
        await user.settle()
        for name, keys in SCREENS.items():
            await user.press(*keys)
            assert condensed(user.screen) == snapshot(name=name)
