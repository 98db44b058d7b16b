"""The folder through which a runner and its jobs share out tasks. Jobs never open the database.

The runner posts the orders. A job claims a fit, and with it all the tasks that share that model,
whenever it has a core free. So the first job to start can do everything, uneven tasks balance
out, and jobs go on without the runner. Only the runner takes a claim back, once its job is gone.
"""

import json
import os
import pickle
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from workbench.experiment.plan import Task, TaskId
from workbench.runner.queue import Orders
from workbench.workspace import replacing


@dataclass(frozen=True)
class Board:
    folder: Path

    def post(self, orders: Orders) -> None:
        """Tasks of one fit go together, so that a job finishes a claim before it makes another."""
        by_fit: dict[str, list[Task]] = {}
        for task in orders.tasks:
            by_fit.setdefault(task.fit, []).append(task)
        tasks = tuple(task for group in by_fit.values() for task in group)
        with replacing(self.folder / "orders") as draft:
            draft.write_bytes(os.urandom(8) + pickle.dumps(replace(orders, tasks=tasks)))

    def orders(self, seen: bytes) -> tuple[bytes, Orders] | None:
        """The orders and their mark, unless that is the one `seen`."""
        # NFS reports an error where the file was replaced while we were reading it.
        with suppress(OSError), (self.folder / "orders").open("rb") as file:
            if (mark := file.read(8)) != seen:
                return mark, pickle.load(file)
        return None

    def claim(self, fit: str, job_id: str) -> bool:
        """A link is made together with its content, and by one process only, on NFS too."""
        with suppress(FileExistsError):
            (self.folder / f"{fit}.claim").symlink_to(job_id)
            return True
        with suppress(FileNotFoundError):
            return (self.folder / f"{fit}.claim").readlink().name == job_id
        return False

    def claims(self) -> dict[str, str]:
        """Each claimed fit's job."""
        return {link.stem: link.readlink().name for link in self.folder.glob("*.claim")}

    def report(self, job_id: str, running: Iterable[TaskId]) -> None:
        with replacing(self.folder / f"{job_id}.job") as draft:
            draft.write_text(json.dumps(list(running)))

    def started(self) -> set[str]:
        """The jobs that have begun a task."""
        return {file.stem for file in self.folder.glob("[!.]*.job")}

    def running(self, job_id: str) -> set[TaskId]:
        """What the job last said that it was computing."""
        with suppress(FileNotFoundError, ValueError):
            return set(map(tuple, json.loads((self.folder / f"{job_id}.job").read_text())))
        return set()

    def release(self, job_ids: set[str]) -> None:
        for fit, owner in self.claims().items():
            if owner in job_ids:
                (self.folder / f"{fit}.claim").unlink(missing_ok=True)
        for job_id in job_ids:
            (self.folder / f"{job_id}.job").unlink(missing_ok=True)
