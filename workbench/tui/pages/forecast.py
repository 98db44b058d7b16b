"""How long the unfinished runs still need."""

import time
from collections.abc import Mapping, Sequence

from workbench.client import Client
from workbench.client.estimates import queued_time
from workbench.store.records import Run

_SECONDS = 10.0


class Forecast:
    """Estimating reads thousands of timings. In between, the folds that end are counted off."""

    def __init__(self, client: Client) -> None:
        self._client = client
        self._a_fold: Mapping[str, float] = {}
        self._folds_done: Mapping[str, int] = {}
        self._due = 0.0

    def left(self, runs: Sequence[Run]) -> dict[str, float]:
        known = (run for run in runs if run.run_id in self._a_fold)
        return {run.run_id: self._a_fold[run.run_id] * _folds_left(run) for run in known}

    def is_stale(self, runs: Sequence[Run]) -> bool:
        if any(run.run_id not in self._folds_done for run in runs):
            return True
        moved = {run.run_id: run.folds_done for run in runs} != self._folds_done
        return bool(runs) and moved and time.monotonic() > self._due

    def renew(self, runs: Sequence[Run]) -> None:
        seconds = queued_time(self._client, runs).by_run
        self._a_fold = {run.run_id: seconds.get(run.run_id, 0) / _folds_left(run) for run in runs}
        self._folds_done = {run.run_id: run.folds_done for run in runs}
        self._due = time.monotonic() + _SECONDS


def _folds_left(run: Run) -> int:
    return max(1, run.n_folds - run.folds_done)
