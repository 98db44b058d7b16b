"""A site's waiting tasks, in the order in which they should start."""

from collections import deque
from collections.abc import Callable, Container
from dataclasses import dataclass

from workbench.experiment.plan import Task, TaskId
from workbench.store.reader import Reader

_LOOK_AHEAD = 200


@dataclass(frozen=True)
class Orders:
    """A site's unfinished tasks, and how it is to work on them."""

    tasks: tuple[Task, ...] = ()
    workers: int | None = None
    paused: bool = False

    @classmethod
    def read(cls, store: Reader, site_id: str) -> "Orders":
        for site in store.sites():
            if site.site_id == site_id:
                return cls(tuple(store.tasks(site_id)), site.workers, bool(site.paused))
        return cls()


class Queue:
    """The orders lag behind the workers, so this remembers what it has handed out."""

    def __init__(self, claim: Callable[[Task], bool] = lambda task: True) -> None:
        """Where others work from the same orders, `claim` says whether a task is ours."""
        self._claim = claim
        self._wanted: set[TaskId] = set()
        self._taken: set[TaskId] = set()
        self._waiting: deque[Task] = deque()
        self.orders = Orders()

    def __len__(self) -> int:
        return 0 if self.orders.paused else len(self._waiting)

    def update(self, orders: Orders) -> None:
        self.orders = orders
        self._wanted = {task.id for task in orders.tasks}
        self._taken &= self._wanted
        self._waiting = deque(task for task in orders.tasks if task.id not in self._taken)

    def forget(self) -> None:
        """Whatever the next orders still list is to be done again: its result was lost."""
        self._taken.clear()

    def wants(self, task: Task) -> bool:
        """False once the task's run has ended, or has been deleted or moved."""
        return task.id in self._wanted

    def first(self, fitting: Container[str]) -> Task | None:
        """The first task that does not share a model with one of those now `fitting`."""
        place = 0
        while place < min(len(self), _LOOK_AHEAD):
            task = self._waiting[place]
            if task.fit in fitting:
                place += 1
            elif self._claim(task):
                return task
            else:
                del self._waiting[place]
        return None

    def take(self, task: Task) -> None:
        self._waiting.remove(task)
        self._taken.add(task.id)

    def put_back(self, task: Task) -> None:
        self._taken.discard(task.id)
        if self.wants(task):
            self._waiting.appendleft(task)
