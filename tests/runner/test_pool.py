"""The limits within which a site's tasks run."""

import fcntl
import math
import time

import psutil
import pytest

from tests.runner.bench import study, until
from workbench.experiment.cache import Cache
from workbench.runner import allocation, pool, tidying, vigil


def test_a_hung_plugin_fails_alone_and_slow_ones_do_not(bench, serve_here, monkeypatch):
    monkeypatch.setattr(vigil, "STALLED_SECONDS", 2.0)
    monkeypatch.setattr(vigil, "_LONGEST_STEP", 0.2)  # or one stall of the runner would pass it
    serve_here()
    runs = bench.run(study("act=hang", "act=toil", "act=drowse"), workers=3)
    assert [run.status for run in runs] == ["failed", "done", "done"]
    assert "seems to hang" in runs[0].error


def test_waiting_for_a_shared_entry_is_no_hang(bench, serve_here, monkeypatch):
    monkeypatch.setattr(vigil, "STALLED_SECONDS", 1.0)
    monkeypatch.setattr(vigil, "_LONGEST_STEP", 0.2)
    serve_here()
    bench.run(study())
    [entry] = [path for path, _ in Cache(bench.workspace).entries() if "splits" in path.name][-1:]
    entry.unlink()
    with entry.with_name(f".{entry.name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        run_ids = bench.submit(study("tag=second"))
        until(bench.client.store.running_folds)
        time.sleep(2 * vigil.STALLED_SECONDS)
        assert len(bench.trace("start")) == 2
    assert bench.finish(run_ids)[0].status == "done"


def test_a_time_limit_is_for_one_attempt(bench):
    bench.gate.touch()
    [run] = bench.run(study("seconds=1.5,act=gate"), time_limit="1s", workers=2)
    assert "time limit of 1.0 s" in run.error
    bench.gate.unlink()
    bench.client.settle(bench.client.retry([run.run_id]))
    assert bench.finish([run.run_id])[0].status == "done"


def test_workers_are_for_the_work_at_hand(bench, serve_here, monkeypatch):
    monkeypatch.setattr(allocation, "cores", lambda: 2)
    serve_here()
    bench.run(study("seconds=0.2", folds=3), workers=1)
    bench.run(study("seconds=0.2,tag=wide", vectorizers=["tally:threads=2"]))
    assert bench.most_at_once() == 1
    bench.gate.touch()
    run_ids = bench.submit(study("act=gate", folds=3))
    until(lambda: bench.most_at_once() == 2)
    bench.gate.unlink()
    bench.finish(run_ids)
    assert bench.most_at_once() == 2


def test_large_fits_take_turns(bench, monkeypatch):
    monkeypatch.setenv("SLURM_MEM_PER_NODE", "500")
    bench.gate.touch()
    run_ids = bench.submit(study("megabytes=250,act=gate", folds=4), workers=2)
    until(lambda: "to fit in memory" in "".join(bench.client.notices()))
    bench.gate.unlink()
    assert bench.finish(run_ids)[0].status == "done"
    turns = [note["what"] for note in bench.trace()]
    assert turns[-7:] == ["end", *["start", "end"] * 3]


def test_a_worker_killed_for_memory_says_so_after_a_try_alone(bench, serve_here, monkeypatch):
    kills = iter(range(10**6))
    monkeypatch.setattr(allocation, "memory_kills", lambda: next(kills))
    serve_here()
    [run] = bench.run(study("act=die,seconds=0.3,megabytes=100"), workers=2)
    assert "ran out of memory" in run.error
    assert 2 < len(bench.trace("start")) <= 4


@pytest.mark.slow
def test_a_task_that_is_always_killed_is_given_up(bench):
    [run] = bench.run(study("act=die"), workers=1)
    assert "SIGKILL" in run.error
    tasks = [note["task"] for note in bench.trace("start")]
    assert tasks.count(tasks[0]) == 5  # the next fold may start before the failure is stored


def test_a_worker_is_replaced_only_for_code_that_it_holds(bench, serve_here):
    serve_here()
    unused, toys = bench.workspace.plugins / "unused.py", bench.workspace.plugins / "toys.py"
    unused.write_text("A = 1")
    bench.run(study("tag=a"), workers=1)
    unused.write_text("A = 2")
    bench.run(study("tag=b"), workers=1)
    toys.write_text(toys.read_text().replace("loss=0.5", "loss=0.25"))
    [run] = bench.run(study("tag=c"), workers=1)
    pids = {note["tag"]: note["pid"] for note in bench.trace()}
    assert pids["a"] == pids["b"] != pids["c"]
    assert bench.client.store.epochs(run.run_id)[-1].loss == 0.25


def test_a_runner_that_was_held_up_keeps_its_folds(bench):
    bench.gate.touch()
    run_ids = bench.submit(study("act=gate"), workers=1)
    until(lambda: bench.rests_at(fold=0))
    runner = bench.runner()
    runner.suspend()
    time.sleep(1)  # longer than it may be idle
    runner.resume()
    bench.gate.write_text("1")
    until(lambda: len(bench.trace("start")) == 2)
    assert len({note["pid"] for note in bench.trace()}) == 1
    bench.gate.unlink()
    assert bench.finish(run_ids)[0].status == "done"


def test_a_worker_that_is_slow_to_answer_after_its_result_stays_warm(bench, serve_here):
    serve_here()
    bench.gate.touch()
    bench.run(study("act=linger"), workers=2)
    bench.client.settle(bench.client.cancel([]))  # the runner reads its orders again...
    bench.client.settle(bench.client.cancel([]))  # ...and has acted on them
    assert all(psutil.pid_exists(note["pid"]) for note in bench.trace())
    bench.gate.unlink()


def test_a_log_is_cut_although_its_fold_ends_at_once(bench, serve_here, monkeypatch):
    monkeypatch.setattr(pool, "_LOOK_SECONDS", math.inf)
    serve_here()
    [run] = bench.run(study("act=blurt"), workers=1)
    until(lambda: len(bench.client.log(run.run_id)) <= tidying.LOG_BYTES)


def test_a_log_keeps_its_end(bench):
    [run] = bench.run(study("act=shout"), workers=1)
    log = bench.client.log(run.run_id)
    assert len(log) <= tidying.LOG_BYTES
    assert log.startswith("[Earlier output was cut.]") and log.endswith("last words\n")
