"""Whatever is killed, cut off or full, finished folds are kept and the rest is computed."""

import os
import subprocess
from collections import Counter
from contextlib import closing, suppress
from dataclasses import replace

import psutil
import pytest

from tests.runner.bench import Bench, arguments, study, until
from workbench.experiment.cache import Cache
from workbench.store import inbox


def test_after_the_runner_is_killed_only_the_rest_is_computed(bench):
    bench.gate.write_text("2")
    [run_id] = bench.submit(study("act=gate", folds=4), workers=1)
    until(lambda: len(bench.trace("start")) == 3)
    until(lambda: [fold.fold for fold in bench.client.store.running_folds()] == [2])
    bench.runner().kill()
    until(lambda: not bench.computing())
    bench.gate.unlink()
    assert bench.finish([run_id])[0].status == "done"
    assert len(bench.trace("end")) == 4
    assert sorted(Counter(note["task"] for note in bench.trace("start")).values()) == [1, 1, 1, 2]


def test_a_worker_that_holds_the_gil_ends_with_its_runner(bench):
    run_ids = bench.submit(study("act=hog"), workers=1)
    worker = psutil.Process(until(bench.trace)[0]["pid"])
    bench.runner().kill()
    until(lambda: worker not in bench.processes())
    bench.client.settle(bench.client.cancel(run_ids))


def test_cancel_keeps_finished_folds_and_pause_holds_the_rest(bench):
    client = bench.client
    bench.gate.write_text("1")
    run_ids = bench.submit(study("act=gate", folds=3), workers=1)
    until(lambda: len(bench.trace("start")) == 2)
    worker = psutil.Process(bench.trace()[-1]["pid"])
    client.settle(client.cancel(run_ids))
    until(lambda: not worker.is_running())
    bench.gate.unlink()
    client.settle(client.configure(client.site, paused=True))
    client.settle(client.retry(run_ids))
    assert "is paused" in client.notices()[0]
    until(lambda: not client.runners()[0].alive)
    assert client.store.runs(run_ids)[0].folds_done == 1
    client.settle(client.configure(client.site, paused=False))
    assert bench.finish(run_ids)[0].status == "done"
    assert len(bench.trace("end")) == 3


def test_a_result_that_was_lost_on_the_way_is_computed_again(bench, serve_here, monkeypatch):
    read, lost = inbox.read, []

    def lossy(path):
        if path.suffix == ".Finished" and not lost:
            lost.append(path.write_text(""))
        return read(path)

    monkeypatch.setattr(inbox, "read", lossy)
    serve_here()
    assert bench.run(study(), workers=1)[0].status == "done"
    assert len(bench.trace("end")) == 3


def test_a_damaged_cache_is_rebuilt(bench):
    run_ids = bench.submit(study(vectorizers=["tally:seconds=0.1"]), workers=1)
    bench.finish(run_ids)
    before = bench.scores()
    bench.client.settle(bench.client.delete(run_ids))
    until(lambda: not bench.client.runners()[0].alive)  # a warm worker may have them mapped
    for path, stat in Cache(bench.workspace).entries():
        if path.name.startswith(("data", "tokens", "splits", "model", "features")):
            with path.open("r+b") as file:
                file.seek(stat.st_size // 2)
                file.write(b"damage")
    bench.run(study(vectorizers=["tally:seconds=0.1"]), workers=1)
    assert bench.scores() == before


def test_a_batch_job_leaves_nothing_running(bench):
    bench.call(*arguments(), SLURM_JOB_ID="7", SLURM_CPUS_ON_NODE="1", WORKBENCH_IDLE_SECONDS="600")
    assert not bench.processes()
    assert len({note["pid"] for note in bench.trace()}) == 1


@pytest.mark.slow
@pytest.mark.skipif(os.getuid() != 0, reason="mounting a small disk needs root")
@pytest.mark.parametrize("place", ["home", "cache"])
def test_a_full_disk_stops_work_and_it_resumes(bench, other, tmp_path, monkeypatch, place):
    disk = tmp_path / "disk"
    disk.mkdir()
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=8m", "tmpfs", disk]).returncode:
        pytest.skip("this host cannot mount a tmpfs")
    try:
        where = replace(bench.workspace, **{place: disk})
        with closing(Bench(where)) as small:
            small.gate.write_text("1")
            run_ids = small.submit(study("act=gate", folds=4), workers=1)
            until(lambda: small.rests_at(fold=1))  # a commit that ends would make room
            if place == "cache":
                Cache(where).folder.rename(disk / "aside")  # removing it would make room
            with suppress(OSError), (disk / "ballast").open("wb", buffering=0) as ballast:
                while True:
                    ballast.write(bytes(1024))
            small.gate.unlink()
            assert f"holds {disk} is full" in until(small.client.notices)[0]
            assert "is full" in small.call(*arguments("tag=more"), status=2)
            assert not small.client.store.runs(run_ids)[0].ended
            (disk / "ballast").unlink()
            small.finish(run_ids)
            assert len(small.trace("end")) == 4
            other.run(study("act=gate", folds=4), workers=1)
            assert small.scores() == other.scores()
    finally:
        subprocess.run(["umount", "--lazy", disk], check=True)
