"""Admission by memory, so that two large fits do not kill each other.

Nobody knows what a plugin will need, so the first fold of a kind starts on a guess, and later
ones on what it took. If the guess was too low, the pool steps in before the kernel does.
"""

from collections.abc import Sequence

import psutil

from workbench.experiment.plan import Task
from workbench.runner import allocation
from workbench.runner.vigil import Vigil

_WORKER_BYTES = 100e6
_BYTES_PER_CHARACTER = 10


class Budget:
    def __init__(self) -> None:
        self.total = allocation.memory()
        self._reserve = min(0.1 * self.total, 2e9)
        self._needs: dict[tuple[str, ...], float] = {}

    def need(self, task: Task) -> float:
        guess = _WORKER_BYTES + _BYTES_PER_CHARACTER * task.plan.n_characters
        return self._needs.get(_kind(task), guess)

    def learn(self, task: Task, peak: float) -> None:
        self._needs[_kind(task)] = max(peak, self._needs.get(_kind(task), _WORKER_BYTES))

    def admits(self, task: Task, running: Sequence[Vigil], idle: int) -> bool:
        """Whether `task` fits beside these at their largest, and idle workers' `idle` bytes."""
        growth = sum(max(self.need(vigil.task) - vigil.memory, 0) for vigil in running)
        return self.need(task) + growth <= self.spare(running, idle)

    def spare(self, running: Sequence[Vigil], idle: int) -> float:
        ours = self.total - idle - sum(vigil.memory for vigil in running)
        return min(ours, psutil.virtual_memory().available) - self._reserve


def _kind(task: Task) -> tuple[str, ...]:
    plan = task.plan
    return plan.dataset.key, plan.vectorizer.key, plan.evaluator.key
