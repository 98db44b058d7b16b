"""What a real Slurm cannot be made to do on demand. A dictionary stands in for its queue."""

from contextlib import closing
from itertools import count

import pytest

from tests.runner.bench import study, until
from workbench.errors import InputError
from workbench.runner.placement import Placement, Slurm
from workbench.runner.scribe import Scribe
from workbench.runner.site import Site
from workbench.runner.slurm import commands, fleet
from workbench.runner.slurm.board import Board


class Cluster:
    def __init__(self):
        self.states, self.down, self.polls, self.submitted = {}, False, 0, 0
        self._ids = count(1)

    def submit(self, slurm, name, logs, work, count):
        ids = [str(next(self._ids)) for _ in range(count)]
        self.states.update(dict.fromkeys(ids, "RUNNING"))
        self.submitted += count
        return ids

    def jobs(self, name):
        self.polls += 1
        if self.down:
            raise InputError("Slurm says: Unable to contact slurm controller.")
        return [commands.Job(job_id, state, "None") for job_id, state in self.states.items()]


class Runner:
    """A Slurm site's runner, which moves only while a test waits for something."""

    def __init__(self, workspace, site, store):
        self.fleet, self.scribe = (
            fleet.Fleet(workspace, site, store),
            Scribe(workspace, site, store),
        )
        self.board = Board(workspace.runners / f"{site.id}.board")

    def until(self, condition):
        def step():
            self.scribe.catch_up(hurry=True)
            self.fleet.advance()
            return condition()

        return until(step)

    def begin_a_fold(self, job_id):
        task = self.board.orders(b"")[1].tasks[0]
        assert self.board.claim(task.fit, job_id)
        self.board.report(job_id, [task.id])


@pytest.fixture
def cluster(monkeypatch):
    cluster = Cluster()
    monkeypatch.setattr(commands, "submit", cluster.submit)
    monkeypatch.setattr(commands, "jobs", cluster.jobs)
    monkeypatch.setattr(commands, "check", lambda slurm: None)
    monkeypatch.setattr(commands, "cluster", lambda: "made-up")
    monkeypatch.setattr(fleet, "_POLL_SECONDS", (0, 0))
    return cluster


@pytest.fixture
def runner(bench, cluster):
    client, slurm = bench.client, Slurm(jobs=1)
    site = Site.on_slurm(bench.workspace, slurm)
    runner = Runner(bench.workspace, site, client.store)
    with site.occupy(bench.workspace), closing(runner.scribe):
        client.submit(client.plan(study()), Placement(slurm=slurm))
        yield runner


@pytest.mark.parametrize(
    ("state", "complaint"),
    [(None, "(vanished)"), ("PREEMPTED", "(PREEMPTED)"), ("OUT_OF_MEMORY", "more --memory")],
)
def test_a_lost_job_is_replaced_twice(bench, cluster, runner, state, complaint):
    for job_id in "123":
        runner.until(lambda job_id=job_id: job_id in cluster.states)
        runner.begin_a_fold(job_id)
        cluster.states = {job_id: state} if state else {}
    [run] = runner.until(lambda: bench.client.store.ended(1))
    assert run.status == "failed" and complaint in run.error
    runner.until(lambda: not runner.fleet.busy)
    assert cluster.submitted == 3


def test_jobs_that_never_start_a_fold_are_not_submitted_for_ever(bench, cluster, runner):
    [run] = runner.until(lambda: cluster.states.clear() or bench.client.store.ended(1))
    assert "the compute nodes see this workspace" in run.error
    assert cluster.submitted == 3


def test_a_controller_that_is_down_loses_no_job(cluster, runner):
    runner.until(lambda: cluster.states)
    runner.begin_a_fold("1")
    cluster.down, cluster.polls = True, 0
    runner.until(lambda: cluster.polls > 3)
    assert "Unable to contact" in runner.fleet.notice
    cluster.down = False
    runner.until(lambda: not runner.fleet.notice)
    assert cluster.submitted == 1 and list(runner.board.claims().values()) == ["1"]
