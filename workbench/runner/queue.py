"""A site's waiting tasks, in the order in which they should start."""

from collections import deque
from collections.abc import Container

from workbench.experiment.plan import Task
from workbench.store.reader import Reader

_LOOK_AHEAD = 200


class Queue:
    """The database lags behind the workers, so this remembers what it has handed out."""

    def __init__(self, store: Reader, site_id: str) -> None:
        self._store, self._site_id = store, site_id
        self._revision = -1
        self._wanted: set[tuple[str, int, str]] = set()
        self._taken: set[tuple[str, int, str]] = set()
        self._waiting: deque[Task] = deque()
        self.workers: int | None = None
        self.paused = False

    def __len__(self) -> int:
        return len(self._waiting)

    def refresh(self) -> None:
        revision = self._store.state()[1]
        if revision == self._revision:
            return
        self._revision = revision
        tasks = self._store.tasks(self._site_id)
        self._wanted = {task.id for task in tasks}
        self._taken &= self._wanted
        self._waiting = deque(task for task in tasks if task.id not in self._taken)
        for site in self._store.sites():
            if site.site_id == self._site_id:
                self.workers, self.paused = site.workers, bool(site.paused)

    def wants(self, task: Task) -> bool:
        """False once the task's run has ended, or has been deleted or moved."""
        return task.id in self._wanted

    def take(self, fitting: Container[str]) -> Task | None:
        """The first task that does not share a model with one of those now `fitting`."""
        for place in range(0 if self.paused else min(len(self._waiting), _LOOK_AHEAD)):
            task = self._waiting[place]
            if task.plan.fits[task.fold] not in fitting:
                del self._waiting[place]
                self._taken.add(task.id)
                return task
        return None

    def put_back(self, task: Task) -> None:
        self._taken.discard(task.id)
        if self.wants(task):
            self._waiting.appendleft(task)
