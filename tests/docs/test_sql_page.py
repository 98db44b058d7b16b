import json
import re
import shutil
import sqlite3
import subprocess
from contextlib import closing

import pytest
from click.testing import CliRunner
from sqlite_utils.cli import cli as sqlite_utils

import workbench
from tests.authoring import ROOT, command, edit, write_reviews
from tests.docs.pages import blocks
from workbench.store.examples import EXAMPLES
from workbench.workspace import Workspace

PAGE = (ROOT / "docs/sql.md").read_text("utf-8")
QUERIES = blocks("sql.md", "sql")


@pytest.fixture(scope="module")
def database(tmp_path_factory, shared_cache):
    """With epochs, mistakes, a failure and an edited plugin, so that every query has rows."""
    place = Workspace(tmp_path_factory.mktemp("home"), shared_cache)
    place.create()
    shutil.copy(ROOT / "examples/softmax.py", place.plugins)
    data = write_reviews(place.home / "reviews.csv")
    data.write_text(data.read_text() + "good great works,neg\n")
    asked = {"datasets": data, "evaluators": "softmax", "protocols": "cv:folds=2", "workers": 1}
    with pytest.MonkeyPatch.context() as patch:
        for name, value in place.environment().items():
            patch.setenv(name, value)
        with pytest.warns(UserWarning, match="failed"):
            workbench.run(**asked, vectorizers=["bow", "bow:weighting=freq", "bow:min_count=999"])
        edit(place.plugins / "softmax.py", "1e-8", "1e-7")
        workbench.run(**asked, vectorizers="bow")
    return place.database


def test_the_page_has_the_consoles_queries():
    titles = re.findall(r"^### (.*)", PAGE, re.MULTILINE)
    assert list(zip(titles, map(str.strip, QUERIES), strict=True)) == [
        (example.title, example.sql) for example in EXAMPLES
    ]
    assert len(EXAMPLES) == 10


def test_the_page_lists_every_view_and_column(database):
    rows = re.findall(r"^\| `(\w+)` \| [^|]+ \| (`.*) \|$", PAGE, re.MULTILINE)
    listed = {view: re.findall(r"\w+", columns) for view, columns in rows}
    with closing(sqlite3.connect(database)) as db:
        views = db.execute("SELECT name FROM sqlite_master WHERE type = 'view'").fetchall()
        found = {v: [c[1] for c in db.execute(f"PRAGMA table_info({v})")] for (v,) in views}
    assert listed == found


def through_sqlite_utils(database, query):
    return json.loads(CliRunner().invoke(sqlite_utils, ["query", str(database), query]).stdout)


def test_every_query_has_an_answer_in_sqlite_utils(database):
    best, against, _, weightings, curve, classes, mistakes, _, versions, failed = answers = [
        through_sqlite_utils(database, query) for query in QUERIES
    ]
    assert all(answers)
    [top] = through_sqlite_utils(database, "SELECT max(score) AS score FROM results")
    assert [row["score"] for row in best] == [round(top["score"], 4)]
    assert [row["vectorizer"] for row in against] == ["bow:weighting=freq"]
    assert {row["weighting"]: row["runs"] for row in weightings} == {"binary": 2, "freq": 1}
    assert [row["epoch"] for row in curve] == list(range(1, 51))
    assert {row["class"]: row["support"] for row in classes} == {"pos": 60, "neg": 61}
    assert mistakes[0]["document"] == 120
    assert [row["vectorizer"] for row in versions] == ["bow", "bow"]
    assert [row["vectorizer"] for row in failed] == ["bow:min_count=999"]


def through_the_shell(database, query):
    if not shutil.which("sqlite3"):
        pytest.skip("needs the sqlite3 shell")
    line = ["sqlite3", "-init", "/dev/null", "-readonly", "-cmd", ".timeout 60000", database, query]
    return subprocess.run(line, capture_output=True, text=True, check=True).stdout.splitlines()


def test_the_shell_gives_as_many_rows(database):
    for query in QUERIES:
        assert len(through_the_shell(database, query)) == len(through_sqlite_utils(database, query))


@pytest.mark.slow
def test_the_queries_work_while_runs_are_written(database, workspace, tmp_path):
    through_the_shell(database, "SELECT 1")  # skip before anything is queued
    shutil.copy(ROOT / "examples/softmax.py", workspace.plugins)
    data = write_reviews(tmp_path / "reviews.csv")
    command("run", "-d", data, "-v", "bow", "-e", "softmax:epochs=500", "--detach")
    while True:
        for query in QUERIES:
            through_sqlite_utils(workspace.database, query)
            unfinished = through_the_shell(workspace.database, query)
        assert "failed" not in str(unfinished)
        if not unfinished:
            break
    assert workbench.sql("SELECT count(*) AS n FROM epochs") == [{"n": 5000}]
