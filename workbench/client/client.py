"""Planning, queueing and watching runs: all that the command line and the app do."""

import os
import subprocess
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from workbench.catalog.manifest import Manifest
from workbench.client import submission
from workbench.errors import InputError, unknown
from workbench.experiment.cache import Cache
from workbench.experiment.keys import Keys
from workbench.experiment.planning import PlannedStudy, plan_study
from workbench.experiment.study import Study
from workbench.isolated import Isolated, Progress
from workbench.runner.placement import Placement
from workbench.runner.site import Site
from workbench.store import inbox
from workbench.store.messages import Cancel, Configure, Delete, Enqueue, MoveToFront, Request
from workbench.store.reader import Reader
from workbench.store.records import Run
from workbench.workspace import Workspace

_POLL_SECONDS = 0.05
_RESTARTS = 3


@dataclass(frozen=True)
class RunnerState:
    site: Site
    alive: bool
    here: bool
    unfinished: int
    workers: int | None
    paused: bool


class Client:
    """It reads the database and posts requests. It imports no plugin and computes nothing.

    A request returns at once, with a receipt; `settle` waits until it has taken effect.
    """

    def __init__(self, workspace: Workspace | None = None) -> None:
        self.workspace = workspace or Workspace.locate()
        self.site = Site.here(self.workspace)
        self.store = Reader(self.workspace.database)
        self.isolated = Isolated(self.workspace)
        """For plugin code: `client.isolated.call("module:function", ...)`."""
        self._isolated_code: object = None
        self._runner: subprocess.Popen[bytes] | None = None
        self._failed_starts = 0

    def __enter__(self) -> "Client":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.isolated.kill()
        self.store.close()

    def manifest(self) -> Manifest:
        """The plugins as they are now. Quick unless one has changed."""
        manifest = Manifest.load(self.workspace)
        if self._isolated_code not in (None, manifest.stamps):
            self.isolated.kill()
        self._isolated_code = manifest.stamps
        return manifest

    def keys(self, progress: Progress | None = None) -> Keys:
        def prepare(function: str, *args: Any) -> Any:
            return self.isolated.call(
                f"workbench.experiment.preparation:{function}", *args, progress=progress
            )

        return Keys(Cache(self.workspace), prepare)

    def plan(self, study: Study, progress: Progress | None = None) -> PlannedStudy:
        """Check the study, and fetch, read and split its data. Nothing is queued."""
        return plan_study(study, self.manifest(), self.keys(progress))

    def submit(self, planned: PlannedStudy, placement: Placement | None = None) -> Path | None:
        """Queue the runs that are not finished. No receipt if there is nothing to change."""
        request = submission.describe(self._enqueue(planned.run_ids, placement), planned)
        done = sum(run.status == "done" for run in self.store.runs(planned.run_ids))
        listed = {(m.run_id, m.part, m.label) for m in self.store.members(planned.study.name)}
        wanted = {(m["run_id"], m["part"], m["label"]) for m in request.members}
        same = self.store.studies().get(planned.study.name, "") == planned.study.definition
        return (
            None
            if done == len(planned.run_ids) and wanted <= listed and same
            else self._post(request)
        )

    def retry(self, run_ids: Sequence[str], placement: Placement | None = None) -> Path:
        """Queue failed, cancelled or stranded runs here. Their finished folds are kept."""
        return self._post(self._enqueue(run_ids, placement))

    def cancel(self, run_ids: Sequence[str]) -> Path:
        return self._post(Cancel(list(run_ids)))

    def delete(self, run_ids: Sequence[str]) -> Path:
        for run in self.store.runs(run_ids):
            self.workspace.log(run.run_id).unlink(missing_ok=True)
        return self._post(Delete(list(run_ids)))

    def move_to_front(self, run_ids: Sequence[str]) -> Path:
        return self._post(MoveToFront(list(run_ids)))

    def configure(self, site: Site, **settings: int | bool | None) -> Path:
        """Set `paused`, or `workers` (None for all the cores)."""
        return self._post(Configure(site.row(**settings)))

    def settle(self, receipt: Path | None) -> None:
        while receipt and receipt.exists():
            self.keep_running()
            time.sleep(_POLL_SECONDS / 2)

    def catch_up(self) -> None:
        """Wait until the database has every message that is now in the inbox."""
        for receipt in inbox.waiting(self.workspace)[-1:]:
            self.settle(receipt)

    def study_runs(self, name: str) -> list[Run]:
        if name not in (studies := self.store.studies()):
            raise unknown("study", name, studies)
        return self.store.runs(study=name)

    def retriable(self) -> list[Run]:
        """The failed runs, and the unfinished ones whose runner is gone."""
        gone = {runner.site.id for runner in self.runners() if not runner.alive}
        return [
            run
            for run in self.store.runs()
            if run.status == "failed" or (not run.ended and run.site_id in gone)
        ]

    def watch(self, run_ids: Sequence[str]) -> Iterator[list[Run]]:
        """These runs, again after every change, until all have ended."""
        seen, checked, runs = None, 0.0, []
        while True:
            if (changes := self.store.changes()) != seen:
                seen, runs = changes, self.store.runs(run_ids)
                yield runs
                if all(run.ended for run in runs):
                    return
            if time.monotonic() - checked > 1:
                checked = time.monotonic()
                self.keep_running()
                self._refuse_stranded(runs)
            time.sleep(_POLL_SECONDS * (1 + len(runs) / 100))

    def runners(self) -> list[RunnerState]:
        """This site, and every other that has a runner or unfinished runs."""
        states = {
            self.site: RunnerState(
                self.site, self.site.has_runner(self.workspace), True, 0, None, False
            )
        }
        for row in self.store.sites():
            site = Site(**row.description)
            alive = site.has_runner(self.workspace)
            if alive or row.unfinished or site == self.site:
                states[site] = RunnerState(
                    site, alive, site == self.site, row.unfinished, row.workers, bool(row.paused)
                )
        return list(states.values())

    def keep_running(self) -> None:
        """Start this site's runner if it has work, or if messages wait and nobody takes them in."""
        runners = self.runners()
        wanted = runners[0].unfinished and not runners[0].paused
        if wanted or (inbox.waiting(self.workspace) and not any(r.alive for r in runners)):
            self._start_runner()

    def log(self, run_id: str) -> str:
        """What the run's plugins printed, and its tracebacks."""
        path = self.workspace.log(run_id)
        return path.read_text(errors="replace") if path.exists() else ""

    def _enqueue(self, run_ids: Sequence[str], placement: Placement | None) -> Enqueue:
        workers = placement and placement.workers
        abandoned = [r.site.id for r in self.runners() if not (r.alive or r.here)]
        site = self.site.row(workers=workers) if workers else self.site.row()
        return Enqueue(site, list(run_ids), os.urandom(8).hex(), abandoned)

    def _post(self, request: Request) -> Path:
        self.store.state()  # refuses a database that no runner of ours could write
        self.workspace.create()
        receipt = inbox.post(self.workspace, request)
        self._start_runner()
        return receipt

    def _start_runner(self) -> None:
        if self._runner and (status := self._runner.poll()) is not None:
            self._failed_starts = self._failed_starts + 1 if status > 0 else 0
            self._runner = None
        if self._failed_starts >= _RESTARTS:
            self._failed_starts = 0
            raise InputError(
                f"The runner keeps stopping. See {self.workspace.logs / 'runner.log'}."
            )
        if not self._runner and not self.site.has_runner(self.workspace):
            self._runner = self.site.start_runner(self.workspace)

    def _refuse_stranded(self, runs: Sequence[Run]) -> None:
        waiting_on = {run.site_id for run in runs if not run.ended}
        gone = [r.site for r in self.runners() if not (r.alive or r.here or r.paused)]
        if (
            waiting_on
            and waiting_on <= {site.id for site in gone}
            and not inbox.waiting(self.workspace)
        ):
            places = ", ".join(str(site) for site in gone if site.id in waiting_on)
            raise InputError(
                f"The runner on {places} is gone. `workbench retry` resumes its runs here."
            )
