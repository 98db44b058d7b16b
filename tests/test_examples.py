import json
import re
import shlex
import shutil
import sqlite3
from contextlib import closing

import pytest

import workbench
from tests.authoring import ROOT, command, reviews, write_reviews
from workbench.api import preprocess
from workbench.catalog.loading import build
from workbench.catalog.manifest import Manifest

EXAMPLES = sorted((ROOT / "examples").glob("*.py"))


@pytest.fixture(autouse=True)
def installed(workspace, tmp_path, monkeypatch):
    """The examples as plugins, and small stand-ins for the data that their commands name."""
    monkeypatch.chdir(tmp_path)
    write_reviews(tmp_path / "reviews.csv")
    with closing(sqlite3.connect("helpdesk.db")) as db, db:
        db.execute("CREATE TABLE ticket (body, queue, customer)")
        rows = zip(*reviews(), (row // 3 for row in range(120)), strict=True)
        db.executemany("INSERT INTO ticket VALUES (?, ?, ?)", [*rows, ("no queue", None, 0)])
    for path in EXAMPLES:
        shutil.copy(path, workspace.plugins)


def test_each_example_runs_by_the_command_in_its_docstring():
    run_ids = []
    for path in EXAMPLES:
        line = re.search("`workbench (run .*?)`", path.read_text())[1]
        arguments = shlex.split(line.replace("-d mr", "-d reviews.csv"))
        queued = command(*arguments, "--max-folds", 1, "--workers", 1, "--detach")
        run_ids += queued.stdout.split()
    command("wait")
    assert {run.run_id for run in workbench.results()} == set(run_ids)
    epochs = workbench.sql(
        "SELECT * FROM epochs JOIN runs USING (run_id) WHERE evaluator = 'softmax'"
    )
    assert epochs[-1]["loss"] < epochs[0]["loss"]
    assert json.loads(epochs[-1]["extra"])["weight_norm"] > 0


def test_negation_marks_words_up_to_punctuation():
    chain = [build("preprocessor", name) for name in ("basic", "negation")]
    assert " ".join(preprocess(["Isn't very good, but cheap"], chain)[0]) == (
        "is n't ~very ~good , but cheap"
    )


@pytest.mark.slow
def test_each_example_keeps_the_contract(workspace):
    found = [d for d in Manifest.load(workspace).descriptions.values() if d.source.is_file]
    assert {each.kind for each in found} == {"dataset", "preprocessor", "vectorizer", "evaluator"}
    for each in found:
        command("plugins", "check", each.name + ":database=helpdesk.db" * each.is_reader)
