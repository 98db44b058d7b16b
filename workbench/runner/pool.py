"""Warm worker processes on this host, each with one task at a time."""

import os
import signal
from collections import Counter
from dataclasses import dataclass
from multiprocessing.connection import wait

from workbench.errors import Crashed, InputError, PluginError
from workbench.experiment.plan import Task
from workbench.isolated import Isolated
from workbench.runner.queue import Queue
from workbench.store import inbox
from workbench.store.messages import Failed, Interrupted
from workbench.workspace import Workspace

_TRIES = 3


@dataclass
class _Worker:
    process: Isolated
    task: Task | None = None


class Pool:
    def __init__(self, workspace: Workspace, queue: Queue) -> None:
        self._workspace, self._queue = workspace, queue
        self._workers: list[_Worker] = []
        self._kills = Counter[tuple[str, int, str]]()
        self._made: set[str] = set()

    @property
    def tasks(self) -> list[Task]:
        return [worker.task for worker in self._workers if worker.task]

    def dispatch(self) -> None:
        """Stop the tasks that nobody wants any more, and start as many as there is room for."""
        for worker in self._workers:
            if worker.task and not self._queue.wants(worker.task) and not self._answered(worker):
                worker.process.kill()
                worker.task = None
        size = self._queue.workers or len(os.sched_getaffinity(0))
        while sum(task.plan.threads for task in self.tasks) < size:
            task = self._queue.take({t.plan.fits[t.fold] for t in self.tasks} - self._made)
            if task is None:
                return
            if all(worker.task for worker in self._workers):
                self._workers.append(_Worker(Isolated(self._workspace)))
            worker = next(worker for worker in self._workers if not worker.task)
            worker.task = task
            worker.process.send("workbench.runner.worker:work", task)

    def wait(self, seconds: float) -> None:
        """Return when a task ends, or after `seconds`."""
        busy = {worker.process.connection: worker for worker in self._workers if worker.task}
        ready = wait(list(busy), seconds)
        for connection, worker in busy.items():
            if connection in ready:
                self._collect(worker)

    def close(self) -> None:
        for worker in self._workers:
            worker.process.kill()
            if worker.task:
                inbox.post(self._workspace, Interrupted(*worker.task.id))
        self._workers.clear()

    def _answered(self, worker: _Worker) -> bool:
        return worker.process.connection.poll(0.02)

    def _collect(self, worker: _Worker) -> None:
        task, worker.task = worker.task, None
        assert task is not None
        try:
            finished, up_to_date = worker.process.receive()
        except (InputError, PluginError) as error:
            from_outside = isinstance(error, Crashed) and -error.status in (
                signal.SIGKILL,
                signal.SIGTERM,
            )
            self._kills[task.id] += 1
            if from_outside and self._kills[task.id] < _TRIES:
                inbox.post(self._workspace, Interrupted(*task.id))
                self._queue.put_back(task)
            else:
                inbox.post(self._workspace, Failed(*task.id, str(error)))
            return
        if not finished:
            worker.task = task
        elif up_to_date:
            self._made.add(task.plan.fits[task.fold])
        else:
            worker.process.kill()
            self._queue.put_back(task)
