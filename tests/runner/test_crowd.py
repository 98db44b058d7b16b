"""Many clients, a long reader and several hosts on one workspace."""

import os
import sqlite3
import subprocess
import time
from contextlib import closing

import psutil
import pytest

from tests.runner.bench import WORKBENCH, arguments, until
from tests.runner.terminal import Terminal

pytestmark = pytest.mark.slow

SILENT_SECONDS = 600


def start_eight(bench, first):
    """Each asks for a run of its own, and for one that all ask for."""
    return [
        bench.start(*arguments("act=gate", variants=[0, variant]), "--workers", 2, "--detach")
        for variant in range(first, first + 8)
    ]


def acknowledged(clients):
    outputs = [client.communicate(timeout=240)[0] for client in clients]
    assert not any(client.returncode for client in clients), outputs
    return {run_id for output in outputs for run_id in output.split()[-2:]}


def test_eight_clients_and_a_long_reader_lose_nothing_and_freeze_no_app(bench):
    bench.gate.touch()
    run_ids = acknowledged(start_eight(bench, 1))  # there is no database yet
    # Both workers are given folds of one run, but a quick one could pass the gate twice.
    until(lambda: len(bench.trace("start")) == 2)
    bench.gate.write_text("2")
    until(lambda: bench.client.store.counts().get("done"))
    with closing(Terminal(*WORKBENCH)) as app:
        app.expect("stage or score")
        with closing(sqlite3.connect(bench.workspace.database, timeout=60)) as reader:
            reader.execute("BEGIN")
            reader.execute("SELECT * FROM runs").fetchall()
            held = time.monotonic()
            bench.gate.unlink()
            late = start_eight(bench, 9)
            app.expect("Another program holds a transaction")
            until(lambda: len(list(bench.workspace.inbox.glob("[!.]*.Enqueue"))) == 8, 240)
            until(lambda: len(bench.trace("end")) == 18)
            app.press("4")  # a page that has not read the database before
            app.expect("majority")
            app.press("2")
            app.expect("stage or score")
            time.sleep(max(0, held + 30 - time.monotonic()))
            assert bench.client.store.counts()["done"] == 1
        run_ids |= acknowledged(late)
        app.expect("17 done")
    assert {run_id for (run_id,) in bench.sql("SELECT run_id FROM results")} == run_ids
    assert len(run_ids) == 17 and len(bench.trace("start")) == 34
    assert bench.sql("PRAGMA integrity_check") == [("ok",)]


@pytest.fixture
def on(monkeypatch):
    """Call it with a host name, for the arguments that start a command on that host."""
    monkeypatch.setenv("WORKBENCH_SILENT_SECONDS", str(SILENT_SECONDS))

    def host(name):
        return {"prefix": ["unshare", "--uts", "sh", "-c", 'hostname "$0" && exec "$@"', name]}

    if subprocess.run(["sh", "-c", "unshare --uts true"], capture_output=True).returncode:
        pytest.skip("giving a process a host name of its own needs root on Linux")
    return host


def fall_silent(bench):
    """As if the dead or suspended runner had last written its file long ago."""
    for path in bench.workspace.runners.glob("*.runner"):
        os.utime(path, (time.time() - 2 * SILENT_SECONDS,) * 2)


def test_another_host_watches_cancels_and_resumes_what_a_dead_one_left(bench, on):
    bench.gate.write_text("1")
    queued = arguments("act=gate", folds=3, variants=[0, 1])
    kept, dropped = bench.call(*queued, "--workers", 1, "--detach", **on("a")).split()[-2:]
    until(lambda: len(bench.trace("start")) == 2)
    assert "2 runs on a: working" in bench.call("status", **on("b"))
    bench.call("cancel", dropped, **on("b"))
    psutil.Process(bench.computing()[0]["pid"]).parent().kill()
    until(lambda: not bench.computing())
    fall_silent(bench)
    assert "The runner on a is gone" in bench.call("wait", status=2, **on("b"))
    assert {note["host"] for note in bench.trace()} == {"a"}, "a watcher computes nothing"
    bench.gate.unlink()
    bench.call("retry", **on("b"))
    assert dict(bench.sql("SELECT run_id, status FROM runs")) == {
        kept: "done",
        dropped: "cancelled",
    }
    assert [note["host"] for note in bench.trace("end")] == ["a", "b", "b"]


def test_a_paused_holder_loses_the_lease_and_then_goes_on_without_it(bench, on):
    bench.gate.touch()
    bench.call(*arguments("act=gate"), "--workers", 1, "--detach", **on("a"))
    until(lambda: bench.rests_at(fold=0))
    holder = psutil.Process(bench.trace()[0]["pid"]).parent()
    generation = bench.client.store.state()[0]
    try:
        with closing(sqlite3.connect(bench.workspace.database, timeout=60)) as db:
            db.execute("BEGIN EXCLUSIVE")  # suspended in a read, it would keep every writer out
            holder.suspend()
            until(lambda: holder.status() == psutil.STATUS_STOPPED)
        fall_silent(bench)
        bench.call(*arguments(), **on("b"))
        assert bench.client.store.state()[0] > generation
        bench.gate.unlink()
    finally:
        holder.resume()
    until(lambda: bench.client.store.counts() == {"done": 2})
    assert [note["host"] for note in bench.trace("end")] == ["b", "b", "a", "a"]
    assert bench.sql("PRAGMA integrity_check") == [("ok",)]
