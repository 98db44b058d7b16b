"""A workspace with the toy plugins, and ways to drive it and look into it."""

import json
import os
import shutil
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, suppress
from pathlib import Path

import psutil

from workbench.client import Client
from workbench.experiment.study import Study
from workbench.runner.placement import Placement
from workbench.store import inbox

WORKBENCH = sys.executable, "-m", "workbench"


def until(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return value


def _lives(pid):
    with suppress(psutil.NoSuchProcess):
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    return False


def processes(workspace):
    """Those that were started for this workspace, and no other."""
    found = []
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            ours = process.environ().get("WORKBENCH_HOME") == str(workspace.home)
            if ours and process.pid != os.getpid():
                found.append(process)
    return found


def study(*evaluators, vectorizers=("tally",), folds=2):
    specs = [f"nearest:{options}".rstrip(":") for options in evaluators or [""]]
    return Study.grid(["toy"], vectorizers, evaluators=specs, protocols=[f"cv:folds={folds}"])


def arguments(options="", folds=2, variants=(0,)):
    vectorizers = [word for variant in variants for word in ("-v", f"tally:variant={variant}")]
    evaluator = f"nearest:{options}".rstrip(":")
    return ["run", "-d", "toy", *vectorizers, "-e", evaluator, "--protocol", f"cv:folds={folds}"]


class Bench:
    def __init__(self, workspace):
        workspace.create()
        shutil.copy(Path(__file__).with_name("toys.py"), workspace.plugins)
        self.workspace, self.client = workspace, Client(workspace)
        self.gate = workspace.home.parent / "gate"
        self._started = []

    def submit(self, study, **placement):
        planned = self.client.plan(study)
        self.client.settle(self.client.submit(planned, Placement(**placement)))
        return planned.run_ids

    def finish(self, run_ids):
        def ended():
            self.client.keep_running()
            runs = self.client.store.runs(run_ids)
            return len(runs) == len(run_ids) and all(run.ended for run in runs) and runs

        return until(ended, 240)

    def run(self, study, **placement):
        return self.finish(self.submit(study, **placement))

    def start(self, *words, prefix=(), **variables):
        """The command line, in a process."""
        process = subprocess.Popen(
            [*prefix, *WORKBENCH, *map(str, words)],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            env={**os.environ, **self.workspace.environment(), **variables},
        )
        self._started.append(process)
        return process

    def call(self, *words, status=0, **how):
        process = self.start(*words, **how)
        output = process.communicate(timeout=240)[0]
        assert process.returncode == status, output
        assert "Traceback" not in output
        return output

    def sql(self, query):
        with closing(sqlite3.connect(self.workspace.database, timeout=60)) as db:
            return db.execute(query).fetchall()

    def scores(self):
        """All that runs compute, down to each prediction and epoch."""
        return [
            self.sql("SELECT run_id, accuracy, macro_f1, n_folds FROM results ORDER BY 1"),
            self.sql("SELECT * FROM predictions ORDER BY 1, 2, 3"),
            self.sql("SELECT run_id, fold, epoch, accuracy, loss FROM epochs ORDER BY 1, 2, 3"),
        ]

    def trace(self, what=None):
        file = self.workspace.home.parent / "trace"
        lines = file.read_text().split("\n")[:-1] if file.exists() else []
        return [note for note in map(json.loads, lines) if what in (None, note["what"])]

    def computing(self):
        """The notes of the fits that have started, and whose process is still at them."""
        latest = {note["pid"]: note for note in self.trace()}
        return [n for n in latest.values() if n["what"] == "start" and _lives(n["pid"])]

    def rests_at(self, fold):
        """Whether this fold is at the gate, with nothing left to post or to write."""
        store = self.client.store
        reported = (
            epoch.fold for each in store.running_folds() for epoch in store.epochs(each.run_id)
        )
        return fold in reported and not inbox.waiting(self.workspace)

    def most_at_once(self):
        running, most = set(), 0
        for note in self.trace():
            (running.add if note["what"] == "start" else running.discard)(note["pid"])
            most = max(most, len(running))
        return most

    def runner(self):
        return psutil.Process(until(lambda: self.client.site.runner(self.workspace)).pid)

    def processes(self):
        return processes(self.workspace)

    def close(self):
        """Fails if any process does not leave by itself once there is nothing to do."""
        self.gate.unlink(missing_ok=True)
        self.client.close()
        for process in self._started:
            process.kill()
            process.communicate()
        try:
            until(lambda: not self.processes(), 40)
        finally:
            for process in self.processes():
                with suppress(psutil.Error):
                    process.kill()
