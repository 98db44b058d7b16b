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


class Scribe:
    def __init__(self, workspace: Workspace, site: Site, store: Reader) -> None:
        self._workspace, self._store = workspace, store
        self._lease = Lease(workspace, site)
        self._writer: Writer | None = None
        self._next = 0.0

    def catch_up(self) -> None:
        if time.monotonic() < self._next or not (paths := inbox.waiting(self._workspace)):
            return
        if self._writer is None and self._lease.acquire(after=self._store.state()[0]):
            self._writer = Writer(self._workspace, self._lease.generation, self._lease.is_held)
        rest = _BLOCKED_SECONDS
        try:
            if self._writer and self._writer.ingest(paths[:_BATCH]):
                rest = _REST_SECONDS if len(paths) <= _BATCH else 0
        except LeaseLost:
            self.close()
        self._next = time.monotonic() + rest

    def close(self) -> None:
        if self._writer:
            self._writer.close()
        self._writer = None
        self._lease.release()
