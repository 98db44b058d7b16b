"""A runner's second job: while it holds the lease, it moves the inbox into the database."""

import time

from workbench.runner.lease import Lease
from workbench.runner.site import Site
from workbench.store import inbox
from workbench.store.reader import Reader
from workbench.store.writer import LeaseLost, Writer
from workbench.workspace import Workspace

_BATCH = 500
_REST_SECONDS = 0.1  # between commits, each of which waits for the disk
_BLOCKED_SECONDS = 0.5
_NOTICE_SECONDS = 5.0


class Scribe:
    def __init__(self, workspace: Workspace, site: Site, store: Reader) -> None:
        self._workspace, self._store = workspace, store
        self._lease = Lease(site.pulse(workspace))
        self._writer: Writer | None = None
        self._next = 0.0
        self._blocked_since: float | None = None

    @property
    def notice(self) -> str:
        if self._blocked_since and time.monotonic() - self._blocked_since > _NOTICE_SECONDS:
            return (
                f"Another program holds a transaction on {self._workspace.database}. "
                "Requests and results are kept until it ends."
            )
        return ""

    def catch_up(self, *, hurry: bool = False) -> None:
        if not hurry and time.monotonic() < self._next:
            return
        if not (paths := inbox.waiting(self._workspace)):
            self._blocked_since = None
            return
        self._next = time.monotonic() + _BLOCKED_SECONDS
        if self._writer is None:
            if not self._lease.acquire(after=self._store.state()[0]):
                return
            self._writer = Writer(self._workspace, self._lease.generation, self._lease.is_held)
        try:
            if self._writer.ingest(paths[:_BATCH]):
                self._blocked_since = None
                self._next = time.monotonic() + (_REST_SECONDS if len(paths) <= _BATCH else 0)
            else:
                self._blocked_since = self._blocked_since or time.monotonic()
        except LeaseLost:
            self.close()

    def close(self) -> None:
        if self._writer:
            self._writer.close()
        self._writer = self._blocked_since = None
        self._lease.release()
