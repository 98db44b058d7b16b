"""The backend that keeps enough Slurm jobs queued for a site's tasks, and notices when one dies.

It finds its jobs by their name and their claims, so a new runner takes over from a dead one.
"""

import logging
import math
import time
from collections import Counter
from functools import partial
from pathlib import Path

from workbench import space
from workbench.catalog.stamps import digest
from workbench.errors import InputError
from workbench.experiment.plan import Task, TaskId
from workbench.runner.queue import Orders
from workbench.runner.site import Site
from workbench.runner.slurm import commands, job
from workbench.runner.slurm.board import Board
from workbench.runner.slurm.commands import Job
from workbench.store import inbox
from workbench.store.messages import Failed, Interrupted
from workbench.store.reader import Reader
from workbench.text import counted
from workbench.workspace import Workspace

JOBS = 16
TRIES = 3
_WORTH_A_JOB_SECONDS = 20.0
_POLL_SECONDS = 1.0, 30.0  # often just after a change, and rarely later: the controller is shared
_ADVICE = {"TIMEOUT": "Retry with more --time.", "OUT_OF_MEMORY": "Retry with more --memory."}
log = logging.getLogger(__name__)


class Fleet:
    def __init__(self, workspace: Workspace, site: Site, store: Reader) -> None:
        assert site.slurm is not None
        self._workspace, self._site, self._store, self._slurm = workspace, site, store, site.slurm
        self._name = f"workbench-{digest(str(workspace.home.resolve()), site.id)[:8]}"
        self._board = Board(workspace.runners / f"{site.id}.board")
        self._logs = workspace.logs / "slurm"
        self._orders = Orders()
        self._revision: int | None = None
        self._changed = self._due = 0.0
        self._working_since = math.inf
        self._jobs: set[str] = set()
        """Those that have not been accounted for."""
        self._gone: dict[str, str] = {}
        self._in_the_post: list[Path] = []
        self._deaths = Counter[TaskId]()
        self._false_starts = self._refusals = 0
        self.notice = ""

    @property
    def busy(self) -> bool:
        return bool(self._jobs or (self._orders.tasks and not self._orders.paused))

    def advance(self) -> None:
        moment = time.monotonic()
        if self._store.state()[1] != self._revision:
            self._post_orders()
            self._changed = moment
            self._due = min(self._due, moment + _POLL_SECONDS[0])
        if self._gone and not any(path.exists() for path in self._in_the_post):
            self._bury()
            self._changed = moment
        # A new runner always looks: the last may have left jobs for runs that are now cancelled.
        if moment >= self._due and (self.busy or not self._due) and not self._gone:
            least, most = _POLL_SECONDS
            self._due = moment + min(max((moment - self._changed) / 10, least), most)
            try:
                self._muster()
            except InputError as error:  # a controller that is down says nothing about its jobs
                log.warning("%s", error)
                self.notice = f"{error} Trying again."

    def wait(self, seconds: float) -> None:
        time.sleep(2 * seconds)

    def close(self) -> None:
        """The jobs go on, and the next runner takes in their results."""

    def _post_orders(self) -> None:
        revision = self._store.state()[1]
        orders = Orders.read(self._store, self._site.id)
        self._board.post(orders)
        self._revision, self._orders = revision, orders

    def _muster(self) -> None:
        claims, started = self._board.claims(), self._board.started()
        listed = {each.id: each for each in commands.jobs(self._name)}
        alive = [each for each in listed.values() if not each.ended]
        self._jobs |= {*claims.values(), *started, *(each.id for each in alive)}
        for job_id in self._jobs - {each.id for each in alive}:
            self._gone[job_id] = listed[job_id].state if job_id in listed else "vanished"
        if self._gone:  # what they posted must be in the database before their claims are judged
            self._in_the_post = inbox.waiting(self._workspace)
            return
        self._working_since = min(self._working_since, time.monotonic()) if started else math.inf
        self._orders = Orders.read(self._store, self._site.id)
        free = [] if self._orders.paused else [t for t in self._orders.tasks if t.fit not in claims]
        pending = [each for each in alive if each.state == "PENDING"]
        if pending and not free:
            commands.cancel([each.id for each in pending])
            self._jobs -= {each.id for each in pending}
        elif free:
            self._reinforce(free, len(alive), sum(each.id not in started for each in alive))
        full = space.lacking(self._workspace.home) if alive else None
        self.notice = space.waiting(full) if full else _standing(alive, pending) if free else ""

    def _reinforce(self, free: list[Task], alive: int, coming: int) -> None:
        cores = self._orders.workers or self._slurm.cpus or 1
        needed = sum({task.fit: min(task.plan.threads, cores) for task in free}.values()) / cores
        # Costs are rough guesses, so they hold jobs back only until the work has proved long.
        if time.monotonic() - self._working_since < _WORTH_A_JOB_SECONDS:
            seconds = sum(task.plan.cost / len(task.plan.fits) for task in free)
            needed = min(needed, 1 + seconds // (cores * _WORTH_A_JOB_SECONDS) - (alive - coming))
        count = min(math.ceil(needed) - coming, (self._slurm.jobs or JOBS) - alive)
        if count > 0:
            # A smaller array may pass a limit on queued jobs.
            count, self._refusals = max(count >> self._refusals, 1), self._refusals + 1
            work = partial(job.work, self._workspace, self._board)
            ids = commands.submit(self._slurm, self._name, self._logs, work, count)
            log.info("Submitted %s", ", ".join(ids))
            self._jobs.update(ids)
            self._refusals = 0

    def _bury(self) -> None:
        """Give back the claims of the jobs that are gone, unless their tasks keep killing jobs."""
        self._post_orders()
        unfinished = {task.id for task in self._orders.tasks}
        for job_id, state in self._gone.items():
            log.info("Job %s is gone: %s", job_id, state)
            for task in self._board.running(job_id) & unfinished:
                self._deaths[task] += 1
                error = (
                    f"{TRIES} Slurm jobs ended while computing fold {task[1]}; the last was "
                    f"{job_id} ({state}). {_ADVICE.get(state, f'Its log is in {self._logs}.')}"
                )
                given_up = self._deaths[task] >= TRIES
                inbox.post(
                    self._workspace, Failed(*task, error) if given_up else Interrupted(*task)
                )
                if given_up:
                    self._withdraw({task[0]})
        self._jobs -= self._gone.keys()
        if self._board.started() or not self._orders.tasks or self._orders.paused:
            self._false_starts = 0
        elif not self._jobs:
            self._count_false_start()
        self._board.release(set(self._gone))
        self._gone = {}

    def _count_false_start(self) -> None:
        self._false_starts += 1
        if self._false_starts < TRIES:
            return
        self._false_starts = 0
        job_id, state = list(self._gone.items())[-1]
        error = (
            f"Slurm jobs ended {TRIES} times before they began any fold; the last was {job_id} "
            f"({state}). See {self._logs}, and check that the compute nodes see this workspace "
            "and this Python at the same paths."
        )
        firsts = {task.plan.run_id: task for task in self._orders.tasks}
        for task in firsts.values():
            inbox.post(self._workspace, Failed(*task.id, error))
        self._withdraw(set(firsts))

    def _withdraw(self, run_ids: set[str]) -> None:
        """Keep failed runs from other jobs until the database knows of it."""
        tasks = tuple(task for task in self._orders.tasks if task.plan.run_id not in run_ids)
        self._orders = Orders(tasks, self._orders.workers, self._orders.paused)
        self._board.post(self._orders)


def _standing(alive: list[Job], pending: list[Job]) -> str:
    reasons = sorted({each.reason for each in pending} - {"None"})
    if not reasons or len(pending) < len(alive):
        return ""
    return f"Waiting for Slurm to start {counted(len(pending), 'job')} ({', '.join(reasons)})."
