"""The commands, as a user calls them, with a real runner."""

import csv
import io
import json
import random
import subprocess
import sys

import pytest

from workbench.client import Client


def workbench(*arguments, status=0):
    command = [sys.executable, "-m", "workbench", *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=300)
    assert done.returncode == status, done.stderr
    assert "Traceback" not in done.stderr
    return done


def sql(query):
    return json.loads(workbench("sql", query, "--format", "json").stdout)


@pytest.fixture
def reviews(tmp_path, monkeypatch):
    monkeypatch.setenv("WORKBENCH_IDLE_SECONDS", "0")
    rng, path = random.Random(0), tmp_path / "reviews.csv"
    words = {"=up": ["good", "fine", "plot"], "[b]down": ["bad", "dull", "plot"]}
    noise = [f"w{number}" for number in range(40)]
    rows = [
        (" ".join([rng.choice(words[label]), *rng.sample(noise, 4)]), label)
        for label in [*words] * 150
    ]
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([("text", "label"), *rows])
    return path


def test_run_query_repeat_and_delete(reviews, workspace):
    study = ["run", "-d", reviews, "-v", "bow", "-e", "mlp:epochs=30", "--protocol", "cv:folds=3"]
    assert "reviews.csv" in workbench(*study, "--workers", 2).stdout
    [result] = sql("SELECT * FROM results")
    assert (result["vectorizer"], result["n_documents"], result["n_folds"]) == ("bow", 300, 3)
    assert 0.7 < result["accuracy"] < 0.95
    [check] = sql(
        """SELECT (SELECT count(*) FROM epochs) AS epochs,
                  (SELECT avg(accuracy) FROM epochs WHERE epoch = 30) AS last,
                  (SELECT avg(label = predicted) FROM predictions) AS predictions,
                  (SELECT avg(f1) FROM class_scores) AS f1"""
    )
    accuracy = result["accuracy"]
    assert check == pytest.approx(
        {"epochs": 90, "last": accuracy, "predictions": accuracy, "f1": result["macro_f1"]},
        abs=1e-3,
    )
    labels = workbench("sql", "SELECT class FROM class_scores", "--format", "csv").stdout
    assert sorted(csv.reader(io.StringIO(labels))) == [["'=up"], ["[b]down"], ["class"]]

    stored = workspace.database.read_bytes()
    assert "1 already done" in workbench(*study).stderr
    assert "read-only" in workbench("sql", "DELETE FROM run", status=2).stderr
    assert workspace.database.read_bytes() == stored

    scores = "SELECT fold, epoch, loss, accuracy FROM epochs"
    with_two = sql(scores)
    workbench("delete", result["run_id"][:6], "--yes")
    assert sql(scores) == []
    workbench(*study, "--workers", 1)
    assert sql(scores) == with_two


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["-v", "bwo"], 'Did you mean "bow"'),
        (["-v", "bow:weigthing=count"], 'Did you mean "weighting"'),
        (["-v", "bow:min_count=-1"], "at least"),
        (["-v", "bow", "-d", "trek"], 'Did you mean "trec"'),
        (["-v", "bow", "-d", "missing.csv"], "no file or folder missing.csv"),
        (["-v", "bow", "--metric", "macro"], 'Did you mean "macro_f1"'),
    ],
)
def test_bad_input_queues_nothing(arguments, message, workspace):
    assert message in workbench("run", *arguments, status=2).stderr
    assert not list(workspace.inbox.iterdir())
    assert not workspace.database.exists()


def test_a_failed_run_says_why_and_spares_the_others(reviews):
    arguments = ["-v", "bow:min_count=9999", "-v", "bow", "--protocol", "cv:folds=2"]
    assert "vocabulary is empty" in workbench("run", "-d", reviews, *arguments, status=1).stderr
    with Client() as client:
        failed, done = client.store.runs()
    assert (failed.status, done.status) == ("failed", "done")
    assert "min_count" in workbench("logs", failed.run_id).stdout


def test_help_imports_nothing_heavy():
    probe = "import sys, workbench.cli; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", probe], text=True).split()
    assert not {"numpy", "rich", "textual", "sqlite3", "pluggy"} & set(loaded)


def test_output_is_utf_8_in_any_locale(workspace, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "ascii")
    command = [sys.executable, "-m", "workbench", "sql", "SELECT char(233, 23383)"]
    assert "é字" in subprocess.check_output(command).decode()
