"""Each message takes effect once, whoever is killed, paused or in the way."""

import sqlite3
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest

from workbench.store import inbox
from workbench.store import messages as m
from workbench.store.reader import Reader
from workbench.store.writer import LeaseLost, Writer


def enqueue(attempt="first", site="here", folds=2, **more):
    texts = "dataset preprocessor vectorizer evaluator protocol version data_key test_key"
    run = dict.fromkeys(texts.split(), "x") | {"run_id": "ab", "metric": "accuracy"}
    run |= dict.fromkeys(["seed", "leaky", "n_documents", "majority", "cost"], 0)
    detail = dict.fromkeys(["plan", "options", "dropped", "notes", "provenance"], "{}")
    return m.Enqueue(
        {"site_id": site, "description": {}},
        ["ab"],
        attempt,
        runs=[run | {"n_classes": 2, "n_folds": folds}],
        details=[detail | {"run_id": "ab", "classes": ["no", "yes"]}],
        **more,
    )


def finished(fold, right=3, attempt="first", predictions=()):
    """Of four documents of each class, all of the first are right, and `right` of the second."""
    cells = [[0, 0, 4], [1, 1, right], [1, 0, 4 - right]]
    result = {"accuracy": (4 + right) / 8, "peak_mb": 1}
    outcome = {"confusion": cells, "predictions": list(predictions)}
    return m.Finished("ab", fold, attempt, result, outcome, [])


@pytest.fixture
def writer(workspace):
    with closing(Writer(workspace, 1, lambda: True)) as writer:
        yield writer


@pytest.fixture
def store(workspace):
    with closing(Reader(workspace.database)) as store:
        yield store


@pytest.fixture
def send(workspace, writer, store):
    """Call it with messages, for the run as they leave it."""

    def send(*messages):
        assert writer.ingest([inbox.post(workspace, message) for message in messages])
        return store.find("ab")

    return send


def test_a_run_is_summed_up_when_its_last_fold_ends(send):
    assert send(enqueue(), finished(1, right=1)).status == "running"
    run = send(finished(0, right=3))
    assert (run.status, run.accuracy) == ("done", 0.75)
    assert run.accuracy_std == pytest.approx(0.25 / 2**0.5)
    assert run.macro_f1 == pytest.approx((16 / 20 + 8 / 12) / 2)


def test_a_fold_that_was_computed_twice_counts_once(send):
    run = send(enqueue(), finished(0), finished(0, right=0))
    assert (run.status, run.folds_done) == ("running", 1)
    assert send(finished(1), m.Failed("ab", 1, "first", "late"), enqueue("next")).score == 7 / 8


def test_news_of_an_earlier_attempt_is_ignored(send):
    assert send(enqueue(), finished(0), m.Cancel(["ab"]), finished(1)).status == "cancelled"
    run = send(enqueue("next"), m.Failed("ab", 1, "first", "late"), finished(1))
    assert (run.status, run.folds_done) == ("queued", 1)
    assert send(finished(1, attempt="next")).status == "done"


def test_a_run_stays_where_it_was_queued_unless_that_is_abandoned(send):
    assert send(enqueue(), enqueue("next", "there")).site_id == "here"
    assert send(enqueue("next", "there", abandoned=["here"])).site_id == "there"


def test_a_writer_killed_before_it_removes_a_message_applies_it_once(
    workspace, writer, send, monkeypatch
):
    send(enqueue())
    cancel = inbox.post(workspace, m.Cancel(["ab"]))
    with monkeypatch.context() as patch:
        patch.setattr(Path, "unlink", lambda *_, **__: None)
        writer.ingest([cancel])
    assert send(enqueue("next")).status == "queued"
    writer.ingest([cancel])
    assert send().status == "queued" and not cancel.exists()


def test_a_writer_writes_nothing_once_a_later_one_has(workspace, writer, send):
    send(enqueue())
    with closing(Writer(workspace, 2, lambda: True)) as later:
        later.ingest([])
    before = workspace.database.read_bytes()
    with pytest.raises(LeaseLost):
        send(finished(0))
    assert workspace.database.read_bytes() == before
    assert len(inbox.waiting(workspace)) == 1


def test_a_writer_that_loses_the_lease_in_mid_transaction_writes_nothing(workspace, send):
    send(enqueue())
    cancel = inbox.post(workspace, m.Cancel(["ab"]))
    paused = Writer(workspace, 1, iter([True, False]).__next__)
    with closing(paused), pytest.raises(LeaseLost):
        paused.ingest([cancel])
    assert send().status == "queued" and cancel.exists()


def test_a_damaged_message_is_set_aside_and_its_neighbours_count(workspace, writer, send):
    send(enqueue())
    paths = [inbox.post(workspace, finished(fold)) for fold in (0, 1)]
    paths[0].write_text('{"run_id": "a')
    writer.ingest(paths)
    assert send().folds_done == 1
    assert [path.stem for path in workspace.logs.glob("*.damaged")] == [paths[0].name]


def test_a_result_that_cannot_be_stored_fails_its_run(send):
    run = send(enqueue(), replace(finished(0), result={"n_test": 10**30}))
    assert run.status == "failed" and "cannot be stored" in run.error


def test_such_a_result_is_kept_until_its_failure_is_stored(workspace, writer, send):
    send(enqueue())
    paths = [inbox.post(workspace, replace(finished(0), result={"n_test": 10**30}))]
    with closing(sqlite3.connect(workspace.database)) as long:
        long.execute("BEGIN")
        long.execute("SELECT * FROM runs").fetchall()
        assert not writer.ingest(paths)
    assert writer.ingest(paths) and send().status == "failed"


def test_a_long_reader_loses_nothing_and_keeps_no_other_reader_out(
    workspace, writer, send, monkeypatch
):
    """The batch is larger than SQLite's page cache, which it would lock the file to empty."""
    send(enqueue(folds=4))
    rows = [[12345, 1, 1, 0.9876]] * 80_000
    paths = [inbox.post(workspace, finished(fold, predictions=rows)) for fold in range(4)]
    read, seen = inbox.read, []

    def read_beside_a_reader(path):
        with closing(sqlite3.connect(workspace.database, timeout=0)) as db:
            seen.extend(db.execute("SELECT folds_done FROM runs"))
        return read(path)

    monkeypatch.setattr(inbox, "read", read_beside_a_reader)
    with closing(sqlite3.connect(workspace.database)) as long:
        long.execute("BEGIN")
        long.execute("SELECT * FROM runs").fetchall()
        assert not writer.ingest(paths)
    assert seen == [(0,)] * 4
    assert writer.ingest(paths) and send().status == "done"
