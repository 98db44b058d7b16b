"""All the stored runs, kept up to date without reading them all again."""

import threading
from collections import Counter

from workbench.store.reader import Reader
from workbench.store.records import Run


class Stock:
    """A run that is done changes no more, so only the others are read, until one comes or goes."""

    def __init__(self, store: Reader) -> None:
        self._store = store
        self._lock = threading.Lock()
        self._runs: dict[str, Run] = {}

    def runs(self) -> list[Run]:
        """In the order in which they were first asked for."""
        with self._lock:
            self._update(self._store)
            return list(self._runs.values())

    def _update(self, store: Reader) -> None:
        changing = [run.run_id for run in self._runs.values() if run.status != "done"]
        again = store.runs(changing)
        self._runs.update((run.run_id, run) for run in again)
        # One that came as another went leaves the counts as they were, but has ended since.
        if (
            len(again) != len(changing)
            or Counter(run.status for run in self._runs.values()) != store.counts()
            or any(self._runs.get(run.run_id) != run for run in store.ended(1))
        ):
            self._runs = {run.run_id: run for run in store.runs()}
