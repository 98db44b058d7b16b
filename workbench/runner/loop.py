"""The runner: it serves one site until that has had nothing to do for a while."""

import os
import time
from collections.abc import Callable
from contextlib import closing, suppress

from workbench import space
from workbench.runner.local import Local
from workbench.runner.scribe import Scribe
from workbench.runner.seat import Seat
from workbench.runner.site import Site
from workbench.runner.slurm.fleet import Fleet
from workbench.runner.tidying import tidy
from workbench.store import inbox
from workbench.store.reader import Reader
from workbench.workspace import Workspace

_TICK_SECONDS = 0.05
_TIDY_SECONDS = 20.0
_SETTLING_SECONDS = 0.5


def serve(workspace: Workspace, site: Site, dismissed: Callable[[], bool]) -> None:
    with closing(Reader(workspace.database)) as store:
        while workspace.inbox.exists() and (seat := site.occupy(workspace)):
            with seat, closing(Scribe(workspace, site, store)) as scribe:
                with closing((Fleet if site.slurm else Local)(workspace, site, store)) as backend:
                    _work(workspace, seat, scribe, backend, dismissed)
                with suppress(OSError):
                    scribe.catch_up(hurry=True)
            # A client may have posted a request and seen this runner alive as it left.
            if dismissed() or not (inbox.waiting(workspace) or _has_work(store, site)):
                return


def _work(
    workspace: Workspace,
    seat: Seat,
    scribe: Scribe,
    backend: Local | Fleet,
    dismissed: Callable[[], bool],
) -> None:
    patience = float(os.environ.get("WORKBENCH_IDLE_SECONDS", 30)) + _SETTLING_SECONDS
    active, tidied = time.monotonic(), -_TIDY_SECONDS
    full_at = None
    while workspace.inbox.exists() and not dismissed():
        full = False
        # Each step is tried although another cannot write: one of them may be what makes room.
        for step in (scribe.catch_up, backend.advance):
            try:
                step()
            except OSError as error:
                if not space.is_full(error):
                    raise
                full, full_at = True, time.monotonic()
        if full or backend.busy or inbox.waiting(workspace):
            active = time.monotonic()
        elif time.monotonic() - active > patience:  # only when idle: a stall must stop no fold
            return
        if active - tidied > _TIDY_SECONDS:
            tidy(workspace)
            tidied = active
        short = full_at is not None and time.monotonic() - full_at < 2
        seat.tell(space.waiting(workspace.home) if short else scribe.notice or backend.notice)
        backend.wait(_TICK_SECONDS)


def _has_work(store: Reader, site: Site) -> bool:
    return any(s.site_id == site.id and s.unfinished and not s.paused for s in store.sites())
