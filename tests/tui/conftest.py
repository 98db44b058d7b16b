import csv
import os
import shutil
import sqlite3
import time
from contextlib import closing
from pathlib import Path

import pytest

from tests.tui.user import PATIENCE_SECONDS, study
from workbench.client import Client
from workbench.runner.placement import Placement
from workbench.workspace import Workspace

HOSTILE_LABELS = ["[/x]", "\x1b[31m😀"]
HOSTILE_TEXT = "[bold]a[/] \x1b]0;owned\x07 👩‍💻 \u202eשלום"


def furnish(workspace):
    workspace.create()
    shutil.copy(Path(__file__).with_name("toys.py"), workspace.plugins)


def see_off_runner(workspace):
    (workspace.home / "gate").unlink(missing_ok=True)
    deadline = time.monotonic() + PATIENCE_SECONDS
    with Client(workspace) as client:
        while client.site.has_runner(workspace):
            assert time.monotonic() < deadline, "the runner stayed"
            time.sleep(0.05)


def ran(workspace, *studies):
    furnish(workspace)
    with Client(workspace) as client:
        for planned in map(client.plan, studies):
            client.settle(client.submit(planned, Placement(workers=1)))  # so they end in order
        list(client.watch([run.run_id for run in client.store.runs()]))
    see_off_runner(workspace)
    return workspace


@pytest.fixture(autouse=True)
def ordinary_terminal(monkeypatch):
    monkeypatch.setenv("COLORTERM", "truecolor")
    for name in [name for name in os.environ if name == "NO_COLOR" or name.startswith("SLURM_")]:
        monkeypatch.delenv(name)


@pytest.fixture
def empty(workspace):
    """A workspace with the toy plugins and no runs."""
    furnish(workspace)
    yield workspace
    see_off_runner(workspace)


@pytest.fixture(scope="session")
def _finished(tmp_path_factory, shared_cache):
    return ran(
        Workspace(tmp_path_factory.mktemp("finished"), shared_cache),
        study(vectorizers=["length", "letters", "hashed"], name="first"),
        study(["tickets:seed_of_texts=1"], ["length", "letters", "hashed"]),
    )


@pytest.fixture
def finished(_finished, monkeypatch):
    """Three methods on two data sets. Tests share it, so they change no run."""
    for name, value in _finished.environment().items():
        monkeypatch.setenv(name, value)
    return _finished


@pytest.fixture(scope="session")
def hostile(tmp_path_factory, shared_cache):
    """A run on a file full of markup and control codes, and one that failed with more of them."""
    folder = tmp_path_factory.mktemp("hostile")
    path = folder / "[b]odd.csv"
    rows = [(f"{HOSTILE_TEXT} {n}", HOSTILE_LABELS[n % 2]) for n in range(60)]
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([("text", "label"), *rows])
    asked = study([str(path)], evaluators=["softmax", "softmax:fail=true"])
    return ran(Workspace(folder / "home", shared_cache), asked)


@pytest.fixture
def sql():
    """The oracle: the documented views, read by SQLite alone."""

    def query(workspace, text, *values):
        with closing(sqlite3.connect(workspace.database, timeout=60)) as db:
            return db.execute(text, values).fetchall()

    return query
