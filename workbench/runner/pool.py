"""Warm worker processes on this host, each with one task at a time."""

import signal
import time
from collections import Counter
from dataclasses import dataclass
from multiprocessing.connection import wait

from workbench.errors import Crashed, InputError, PluginError
from workbench.experiment.plan import Task, TaskId
from workbench.isolated import Isolated
from workbench.runner import allocation, tidying
from workbench.runner.memory import Budget
from workbench.runner.queue import Queue
from workbench.runner.vigil import Vigil
from workbench.store.inbox import Outbox
from workbench.store.messages import Failed, Interrupted
from workbench.text import size
from workbench.workspace import Workspace

_TRIES = 5
_LOOK_SECONDS = 0.1
_WORKER = "workbench.runner.worker"


@dataclass
class _Worker:
    process: Isolated
    vigil: Vigil | None = None
    memory: int = 0
    """What it held when its last task ended."""
    crowded: bool = False
    """Whether its task has had to share the memory with another."""


class Pool:
    def __init__(self, workspace: Workspace, queue: Queue) -> None:
        self._workspace, self._queue = workspace, queue
        self._outbox, self._budget = Outbox(workspace), Budget()
        self._cores = allocation.cores()
        self._workers: list[_Worker] = []
        self._kills = Counter[TaskId]()
        self._made: set[str] = set()
        self._looked, self._memory_kills = 0.0, allocation.memory_kills()
        self._short_of_memory = False

    @property
    def tasks(self) -> list[Task]:
        return [vigil.task for vigil in self._vigils]

    @property
    def busy(self) -> bool:
        return bool(self._vigils or self._queue or self._outbox)

    @property
    def notice(self) -> str:
        notices = [vigil.waiting.notice for vigil in self._vigils]
        if self._short_of_memory:
            notices.append("Fewer folds run at once than there are cores, to fit in memory.")
        return next(filter(None, notices), "")

    def dispatch(self) -> None:
        """Stop the tasks that must stop, and start as many as there is room for."""
        for worker in self._workers:
            if not (vigil := worker.vigil) or self._queue.wants(vigil.task):
                continue
            # Its result may be in the database already, and its answer on the way.
            if not (self._heard(worker) or vigil.posting):
                self._stop(worker)
        if time.monotonic() - self._looked > _LOOK_SECONDS:
            self._looked = time.monotonic()
            self._look()
        self._outbox.flush()
        cores = self._queue.orders.workers or self._cores
        self._short_of_memory = self._short_of_memory and bool(self._queue)
        while (free := cores - sum(task.plan.threads for task in self.tasks)) > 0:
            task = self._queue.first({task.fit for task in self.tasks} - self._made)
            if task is None:
                if self._queue:  # they wait for a shared model, and will want a warm worker
                    self._idle_worker().process.start(_WORKER)
                return
            if (self.tasks and task.plan.threads > free) or not self._make_room(task):
                return
            self._start(task)

    def wait(self, seconds: float) -> None:
        """Return when a task reports or ends, or after `seconds`."""
        busy = {worker.process.connection: worker for worker in self._workers if worker.vigil}
        ready = wait(list(busy), seconds)
        for connection, worker in busy.items():
            if connection in ready:
                self._heard(worker)

    def close(self) -> None:
        for worker in self._workers:
            if task := self._stop(worker):
                self._outbox.add(Interrupted(*task.id))
        self._outbox.flush()

    @property
    def _vigils(self) -> list[Vigil]:
        return [worker.vigil for worker in self._workers if worker.vigil]

    @property
    def _idle(self) -> list[_Worker]:
        return [worker for worker in self._workers if not worker.vigil]

    def _idle_worker(self) -> _Worker:
        if not self._idle:
            # Linux shares the CPU out by session. With one each, workers would crowd out the app.
            self._workers.append(_Worker(Isolated(self._workspace, own_session=False)))
        return max(self._idle, key=lambda worker: (worker.process.is_alive(), worker.memory))

    def _start(self, task: Task) -> None:
        worker = self._idle_worker()
        pid = worker.process.send(f"{_WORKER}:work", task)
        self._queue.take(task)
        worker.vigil = Vigil(task, pid)
        for each in self._workers:
            each.crowded = len(self._vigils) > 1

    def _make_room(self, task: Task) -> bool:
        chosen = self._idle_worker()
        others = [worker for worker in self._idle if worker is not chosen]
        if self._budget.admits(task, self._vigils, sum(worker.memory for worker in others)):
            return True
        for worker in others:
            self._stop(worker)
        admitted = not self._vigils or self._budget.admits(task, self._vigils, 0)
        self._short_of_memory |= not admitted
        return admitted

    def _look(self) -> None:
        kills = allocation.memory_kills()
        for worker in self._workers:
            if worker.vigil and not worker.process.is_alive() and not self._heard(worker):
                self._died(worker, Crashed(worker.process.kill()))  # its child holds the line
            if vigil := worker.vigil:
                vigil.look()
                self._trim_log(vigil.task)
                if verdict := vigil.verdict():
                    self._fail(worker, f"Fold {vigil.task.fold} was stopped. {verdict}")
        self._memory_kills = kills
        busy = [(worker, worker.vigil) for worker in self._workers if worker.vigil]
        if busy and self._budget.spare(self._vigils, sum(w.memory for w in self._idle)) < 0:
            if hoarders := [worker for worker in self._idle if worker.memory]:
                self._stop(hoarders[0])
            elif len(busy) > 1:
                youngest, vigil = min(busy, key=lambda pair: pair[1].seconds)
                self._budget.learn(vigil.task, 1.5 * vigil.peak)
                self._put_back(youngest)

    def _heard(self, worker: _Worker) -> bool:
        """Take in what the worker has sent. True if its task is over."""
        while (vigil := worker.vigil) and worker.process.connection.poll():
            try:
                finished, value = worker.process.receive()
            except Crashed as error:
                self._died(worker, error)
            except (InputError, PluginError) as error:
                self._fail(worker, str(error))
            else:
                if not finished:
                    vigil.hear(value)
                elif value:
                    self._trim_log(vigil.task)
                    self._made.add(vigil.task.fit)
                    self._budget.learn(vigil.task, vigil.peak)
                    worker.vigil, worker.memory = None, vigil.memory or worker.memory
                else:  # it holds outdated plugin code
                    self._stop(worker)
                    self._queue.put_back(vigil.task)
        return not worker.vigil

    def _died(self, worker: _Worker, error: Crashed) -> None:
        vigil, total = worker.vigil, self._budget.total
        assert vigil is not None
        task, killed = vigil.task, error.status == -signal.SIGKILL
        self._kills[task.id] += 1
        if killed and (allocation.memory_kills() > self._memory_kills or vigil.peak > 0.9 * total):
            if worker.crowded:
                self._budget.learn(task, total)
                self._put_back(worker)
            else:
                self._fail(
                    worker,
                    f"Fold {task.fold} ran out of memory and was killed: it was last seen with "
                    f"{size(vigil.peak)}, and the limit here is {size(total)}. "
                    "Retry with more memory, or choose smaller settings.",
                )
        elif not killed and error.status != -signal.SIGTERM:
            self._fail(worker, str(error))
        elif self._kills[task.id] < _TRIES:
            self._put_back(worker)
        else:
            self._fail(
                worker,
                f"{error} That happened {_TRIES} times in fold {task.fold}. "
                "The usual causes are a limit on memory or on CPU time.",
            )

    def _trim_log(self, task: Task) -> None:
        tidying.trim(self._workspace.log(task.plan.run_id))

    def _put_back(self, worker: _Worker) -> None:
        if task := self._stop(worker):
            self._outbox.add(Interrupted(*task.id))
            self._queue.put_back(task)

    def _fail(self, worker: _Worker, error: str) -> None:
        if task := self._stop(worker):
            self._outbox.add(Failed(*task.id, error))

    def _stop(self, worker: _Worker) -> Task | None:
        worker.process.kill()
        vigil, worker.vigil, worker.memory = worker.vigil, None, 0
        return vigil.task if vigil else None
