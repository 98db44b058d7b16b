"""The backend that computes a site's tasks on the runner's own host."""

from workbench.runner.pool import Pool
from workbench.runner.queue import Orders, Queue
from workbench.runner.site import Site
from workbench.store import inbox
from workbench.store.messages import Interrupted
from workbench.store.reader import Reader
from workbench.workspace import Workspace


class Local:
    def __init__(self, workspace: Workspace, site: Site, store: Reader) -> None:
        self._workspace, self._site, self._store = workspace, site, store
        self._queue = Queue()
        self._pool = Pool(workspace, self._queue)
        self._revision: int | None = None
        self._recovered = self._worked = False

    @property
    def busy(self) -> bool:
        return self._pool.busy

    @property
    def notice(self) -> str:
        return self._pool.notice

    def advance(self) -> None:
        # With nothing under way or in the post, what the database still lists has been lost.
        drained = self._worked and not self.busy and not inbox.waiting(self._workspace)
        if drained:
            self._queue.forget()
        if (revision := self._store.state()[1]) != self._revision or drained:
            self._queue.update(Orders.read(self._store, self._site.id))
            self._revision, self._worked = revision, False
        if not self._recovered:
            self._recover()
        self._pool.dispatch()
        self._worked |= self.busy

    def wait(self, seconds: float) -> None:
        self._pool.wait(seconds)

    def close(self) -> None:
        self._pool.close()

    def _recover(self) -> None:
        """Folds that the last runner was killed over still show as running."""
        shown = {(fold.run_id, fold.fold) for fold in self._store.running_folds()}
        for task in self._queue.orders.tasks:
            if task.id[:2] in shown:
                inbox.post(self._workspace, Interrupted(*task.id))
        self._recovered = True
