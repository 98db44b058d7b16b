"""Computing runs in the foreground process, where `breakpoint()` has the terminal."""

import os
import sys
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, redirect_stdout
from dataclasses import replace

from workbench.catalog.loading import refreshed
from workbench.client import submission
from workbench.client.client import Client
from workbench.experiment.planning import PlannedStudy
from workbench.runner.scribe import Scribe
from workbench.runner.site import Site
from workbench.runner.worker import perform
from workbench.store import inbox
from workbench.store.messages import Cancel, Enqueue

_TICK_SECONDS = 0.05


def run_here(client: Client, planned: PlannedStudy) -> None:
    """Compute the unfinished runs, even those queued elsewhere, and store their results."""
    workspace, manifest = client.workspace, refreshed(client.workspace)
    # A site of its own keeps the ordinary runner off these tasks.
    site = replace(client.site, allocation=f"debug {os.getpid()}")
    elsewhere = [each.site_id for each in client.store.sites()]
    request = Enqueue(site.row(), planned.run_ids, os.urandom(8).hex(), elsewhere)
    workspace.create()
    with _serving(client, site):
        client.settle(inbox.post(workspace, submission.describe(request, planned)))
        try:
            while tasks := client.store.tasks(site.id):
                # What a plugin prints must not end up among the results.
                with redirect_stdout(sys.stdout if sys.stdout.isatty() else sys.stderr):
                    perform(tasks[0], workspace, manifest)
                client.catch_up()
        finally:
            if left := {task.plan.run_id for task in client.store.tasks(site.id)}:
                client.settle(inbox.post(workspace, Cancel(list(left))))


@contextmanager
def _serving(client: Client, site: Site) -> Iterator[None]:
    """Write the database from a thread, which goes on while the debugger waits."""
    workspace, ended = client.workspace, threading.Event()
    seat = site.occupy(workspace)
    assert seat, "no other process has this one's id"

    def serve() -> None:
        # Giving up the seat, even on an error, lets clients start an ordinary runner.
        with seat, closing(Scribe(workspace, site, client.store)) as scribe:
            while not ended.wait(_TICK_SECONDS):
                scribe.catch_up()

    thread = threading.Thread(target=serve, daemon=True)
    thread.start()
    try:
        yield
    finally:
        ended.set()
        thread.join()
        site.pulse(workspace).unlink(missing_ok=True)
