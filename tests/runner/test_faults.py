"""Workers, the runner and clients are killed at random, and the results must not show it.

The long form: WORKBENCH_TEST_KILLS=200 pytest -s -m slow tests/runner/test_faults.py
"""

import os
import random
import time
from collections import Counter
from contextlib import suppress

import psutil
import pytest

from tests.runner.bench import arguments, study, until

KILLS = int(os.environ.get("WORKBENCH_TEST_KILLS", 16))
SEED = int(os.environ.get("WORKBENCH_TEST_SEED", 0))
FOLDS, OPTIONS = 4, "seconds=0.2"
# The runner is killed in each round, so no fold meets the five kills after which it is given up.
ROUND = "client", "runner", "worker", "worker"
ENDINGS = [
    "CREATE TABLE ending (run_id, fold, status)",
    *(
        f"""CREATE TRIGGER {table}_ends AFTER UPDATE OF status ON {table}
            WHEN new.status NOT IN ('queued', 'running')
            BEGIN INSERT INTO ending VALUES (new.run_id, {fold}, new.status); END"""
        for table, fold in (("run", "NULL"), ("fold", "new.fold"))
    ),
]


class Faults:
    def __init__(self, bench):
        self.bench, self.clients, self.killed = bench, [], Counter()
        self._rng = random.Random(SEED)
        self._journal = bench.workspace.home / "results.db-journal"

    def strike_round(self):
        for kind in self._rng.sample(ROUND, len(ROUND)):
            self._strike(kind, *(self._rng.random() for _ in range(3)))

    def _strike(self, kind, progress, delay, choice):
        """After some progress, or on a busy host every kill would meet a process starting up."""
        notes = len(self.bench.trace()) + int(4 * progress)
        until(lambda: self._supply() and len(self.bench.trace()) >= notes)
        time.sleep(0.3 * delay)
        until(lambda: self._supply() and self._kill(kind, choice))
        self.killed[kind] += 1

    def _supply(self):
        """Two clients are always at work, and each shares a run with the one before."""
        while len(self._waiting()) < 2:
            variants = len(self.clients), len(self.clients) + 1
            words = arguments(OPTIONS, FOLDS, variants)
            self.clients.append(self.bench.start(*words, "--workers", 2))
        return True

    def _waiting(self):
        return [client for client in self.clients if client.poll() is None]

    def _kill(self, kind, choice):
        runner = self.bench.client.site.runner(self.bench.workspace)
        with suppress(psutil.NoSuchProcess):
            runners = [psutil.Process(runner.pid)] if runner else []
            found = {
                "client": [psutil.Process(client.pid) for client in self._waiting()],
                "runner": runners,
                "worker": [worker for each in runners for worker in each.children()],
            }[kind]
            if kind == "runner" and choice < 0.5:
                self._await_transaction()
            if found := [each for each in found if each.status() != psutil.STATUS_ZOMBIE]:
                found[int(choice * len(found))].kill()
                self.killed["in a transaction"] += kind == "runner" and self._journal.exists()
                return True
        return False

    def _await_transaction(self):
        deadline = time.monotonic() + 2
        while not self._journal.exists() and time.monotonic() < deadline:
            time.sleep(0.0005)


@pytest.mark.slow
def test_random_kills_change_nothing(bench, other):
    bench.client.settle(bench.client.cancel([]))  # makes the database
    for statement in ENDINGS:
        bench.sql(statement)
    faults = Faults(bench)
    for _ in range(0, KILLS, len(ROUND)):
        faults.strike_round()

    for client in faults.clients:
        output = client.communicate(timeout=600)[0]
        assert client.returncode in (0, -9) and "Traceback" not in output, output
    bench.client.catch_up()
    accepted = bench.finish([run.run_id for run in bench.client.store.runs()])
    again = len(bench.trace("start")) - FOLDS * len(accepted)
    print(f"{dict(faults.killed)}; {len(accepted)} runs; {again} folds started again")

    assert again > 0, "no kill met a fold"
    once = [(run.run_id, fold, "done") for run in accepted for fold in (None, *range(FOLDS))]
    assert Counter(bench.sql("SELECT * FROM ending")) == Counter(once)
    other.run(study(OPTIONS, vectorizers=[r.vectorizer for r in accepted], folds=FOLDS), workers=2)
    assert bench.scores() == other.scores()
    assert bench.sql("PRAGMA integrity_check") == [("ok",)]
    assert bench.sql("PRAGMA foreign_key_check") == []
    assert not list(bench.workspace.logs.glob("*.damaged"))
    assert "Traceback" not in bench.workspace.runner_log.read_text()
