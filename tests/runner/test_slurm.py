"""On a real Slurm of two nodes: .ci/with-slurm pytest -m slow tests/runner/test_slurm.py"""

import os
import shlex
import subprocess
from contextlib import closing

import psutil
import pytest

from tests.runner.bench import WORKBENCH, arguments, study, until
from tests.runner.terminal import Terminal
from workbench.runner.placement import Slurm
from workbench.store import inbox

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(
        not os.environ.get("WORKBENCH_TEST_SLURM"),
        reason="needs a Slurm of its own to disturb: run it under .ci/with-slurm, as root",
    ),
]


def slurm(*command):
    return subprocess.check_output(list(map(str, command)), text=True).strip()


def jobs():
    return slurm("squeue", "--noheader", "--array", "--format=%i").split()


def next_fold(bench, after=None):
    """The note of a fold that a job is computing, other than the job of the note `after`."""
    return until(lambda: [n for n in bench.computing() if not after or n["job"] != after["job"]])[0]


def kill_runner(bench):
    [site] = [state.site for state in bench.client.runners() if state.site.slurm]
    psutil.Process(site.runner(bench.workspace).pid).kill()
    until(lambda: not site.has_runner(bench.workspace))


@pytest.fixture(autouse=True)
def leaves_no_job(bench):
    yield
    bench.gate.unlink(missing_ok=True)
    try:
        until(lambda: not jobs(), 30)
    finally:
        if left := jobs():
            slurm("scancel", *left)


def test_a_study_scores_as_it_does_locally_through_a_scancel_and_a_killed_job(bench, other):
    asked = study("act=gate", vectorizers=[f"tally:variant={n}" for n in range(3)], folds=3)
    bench.gate.write_text("2")
    run_ids = bench.submit(asked, workers=1, slurm=Slurm(cpus=2, memory="1G", time="9", jobs=2))
    until(lambda: len(bench.trace("end")) >= 2 and len(bench.computing()) == 2, 180)
    cancelled, killed = bench.computing()
    assert {cancelled["node"], killed["node"]} == {"n1", "n2"}
    assert (
        slurm("squeue", "--noheader", f"--job={killed['job']}", "--format=%c %m %l") == "2 1G 9:00"
    )
    live = "SELECT 1 FROM epochs JOIN fold USING (run_id, fold) WHERE status = 'running'"
    until(lambda: len(bench.sql(live)) == 2)

    slurm("scancel", cancelled["job"])
    until(lambda: any(n["task"] == cancelled["task"] and n != cancelled for n in bench.computing()))
    psutil.Process(killed["pid"]).parent().kill()
    until(lambda: any(n["task"] == killed["task"] and n != killed for n in bench.computing()))

    kill_runner(bench)
    bench.gate.unlink()
    until(lambda: not jobs())
    assert inbox.waiting(bench.workspace) and not bench.sql("SELECT * FROM results")
    listed = bench.call("results", "--format", "csv")
    assert all(run_id in listed for run_id in run_ids)

    assert len(bench.trace("end")) == 9
    assert len({note["job"] for note in bench.trace()} - {None}) == 4, "small folds share jobs"
    assert all(note["job"] for note in bench.trace())
    other.run(asked, workers=1)
    assert bench.scores() == other.scores()


def test_a_fold_that_keeps_losing_its_job_fails_and_can_be_retried(bench):
    bench.gate.touch()
    [run_id] = bench.submit(study("act=gate"), slurm=Slurm(jobs=1))
    note = None
    for _ in range(2):
        slurm("scancel", (note := next_fold(bench, note))["job"])
    slurm("scontrol", "update", f"JobId={next_fold(bench, note)['job']}", "EndTime=now+1")
    [run] = bench.finish([run_id])
    assert "3 Slurm jobs ended" in run.error and "(TIMEOUT). Retry with more --time" in run.error
    bench.gate.unlink()
    bench.call("retry", "--time", 5)
    assert all(note["job"] for note in bench.trace())


def test_a_failure_shows_in_the_log_and_cancel_ends_the_job(bench):
    [run] = bench.run(study("act=absent"), backend="slurm")
    assert "_absent" in run.error and "toys.py" in bench.client.log(run.run_id)
    bench.submit(study("act=hang"), backend="slurm")
    until(lambda: "hang" in bench.trace()[-1]["task"])
    assert "Cancelled 1 run" in bench.call("cancel", "--all")
    until(lambda: not jobs())


def test_waiting_jobs_say_why_and_are_withdrawn_even_if_their_runner_died(bench):
    blocker = slurm(
        *("sbatch", "--parsable", "--nodes=2", "--exclusive", "--output=/dev/null"),
        "--wrap=exec sleep 600",
    )
    try:
        bench.submit(study(), backend="slurm")
        assert "Waiting for Slurm to start 1 job" in until(bench.client.notices)[0]
        kill_runner(bench)
        bench.call("cancel", "--all")
        until(lambda: jobs() == [blocker], 60)
    finally:
        slurm("scancel", blocker)


def test_what_slurm_would_refuse_is_refused_at_once(bench):
    refusal = bench.call(*arguments(), "--partition", "absent", status=2)
    assert "Slurm says: invalid partition" in refusal
    assert not bench.client.store.runs()
    assert "test, with partitions main" in bench.call("doctor")


def test_two_allocations_compute_at_once_and_the_login_node_does_not(bench, tmp_path):
    bench.gate.touch()
    bench.workspace.settings.write_text('backend = "slurm"')
    bench.client.settle(bench.client.cancel([]))  # so that the login node has held the lease
    with closing(Terminal(*WORKBENCH)) as app:
        app.expect("Queue")
        app.press("2")
        batches = {}
        for tag in "ab":
            command = shlex.join([*WORKBENCH, *arguments(f"act=gate,tag={tag}", folds=4)])
            batches[tag] = slurm(
                *("sbatch", "--parsable", "--cpus-per-task=2", f"--output={tmp_path}/{tag}.out"),
                f"--wrap={command}",
            )
        until(lambda: {note["node"] for note in bench.computing()} == {"n1", "n2"})
        app.expect("2 running")
        bench.gate.unlink()
        app.expect("2 done")
    until(lambda: not jobs())
    assert {(note["tag"], note["job"]) for note in bench.trace()} == set(batches.items())
    assert len(bench.trace("start")) == 8
    assert all("ExitCode=0:0" in slurm("scontrol", "show", "job", job) for job in batches.values())
