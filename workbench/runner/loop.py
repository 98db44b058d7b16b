"""The runner: it serves one site until that has had nothing to do for a while."""

import os
import time
from contextlib import closing

from workbench.experiment.cache import Cache
from workbench.runner.pool import Pool
from workbench.runner.queue import Queue
from workbench.runner.scribe import Scribe
from workbench.runner.site import Site
from workbench.store import inbox
from workbench.store.reader import Reader
from workbench.workspace import Workspace

_TICK_SECONDS = 0.05
_PULSE_SECONDS = 2.0
_PRUNE_SECONDS = 20.0


def serve(workspace: Workspace, site: Site) -> None:
    with closing(Reader(workspace.database)) as store:
        while seat := site.occupy(workspace):
            with seat:
                try:
                    _work(workspace, site, store)
                finally:
                    seat.truncate(0)
            # A client may have posted a request and seen this runner alive as it left.
            if not inbox.waiting(workspace) and not _has_work(store, site):
                return


def _work(workspace: Workspace, site: Site, store: Reader) -> None:
    idle_seconds = float(os.environ.get("WORKBENCH_IDLE_SECONDS", 30))
    cache_bytes = float(os.environ.get("WORKBENCH_CACHE_GB", 10)) * 1e9
    queue = Queue(store, site.id)
    pulsed = pruned = 0.0
    active = time.monotonic()
    with closing(Scribe(workspace, site, store)) as scribe, closing(Pool(workspace, queue)) as pool:
        while (moment := time.monotonic()) - active < idle_seconds + 1 and workspace.inbox.exists():
            if moment - pulsed > _PULSE_SECONDS:
                site.pulse(workspace).touch()
                pulsed = moment
            if moment - pruned > _PRUNE_SECONDS:
                Cache(workspace).prune(cache_bytes)
                pruned = moment
            scribe.catch_up()
            queue.refresh()
            pool.dispatch()
            if pool.tasks or inbox.waiting(workspace):
                active = moment
            pool.wait(_TICK_SECONDS)


def _has_work(store: Reader, site: Site) -> bool:
    return any(s.site_id == site.id and s.unfinished and not s.paused for s in store.sites())
