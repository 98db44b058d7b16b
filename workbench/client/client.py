"""Planning, queueing and watching runs: all that the command line and the app do."""

import os
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from workbench import space
from workbench.catalog.manifest import Manifest
from workbench.client import submission
from workbench.client.launcher import Launcher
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
from workbench.store.records import Run, SiteState
from workbench.workspace import Workspace

_POLL_SECONDS = 0.05
_CHECK_SECONDS = 0.5
_COLLECTING_SECONDS = 15.0  # a full disk or a long reader must not keep users from their results
_STRANDED_CHECKS = 6  # a runner that is only starting has time to show


@dataclass(frozen=True)
class RunnerState:
    site: Site
    alive: bool
    here: bool
    unfinished: int
    workers: int | None
    paused: bool
    notice: str = ""
    """Why its work is waiting, if it is not simply for a core."""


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
        self._launcher = Launcher(self.workspace, self.site)
        self._placements: dict[str, Placement] = {}
        self.on_notice: Callable[[str], None] = lambda notice: None
        """Told once of each reason why `settle` or `watch` has to wait."""
        self._told: list[str] = []

    def __enter__(self) -> "Client":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.isolated.kill()
        # A batch script may end with this command, and Slurm would then kill an idle runner.
        if self.site.allocation and not os.isatty(0):
            with suppress(InputError):
                coming = any(path.suffix == ".Enqueue" for path in inbox.waiting(self.workspace))
                if not (coming or self.runners()[0].unfinished):
                    self._launcher.dismiss()
        self.store.close()

    def manifest(self) -> Manifest:
        """The plugins as they are now. Quick unless one has changed."""
        with space.explaining(self.workspace.cache):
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
        with space.explaining(self.workspace.cache):
            return plan_study(study, self.manifest(), self.keys(progress))

    def submit(self, planned: PlannedStudy, placement: Placement | None = None) -> Path | None:
        """Queue the runs that are not finished. No receipt if there is nothing to change."""
        study = planned.study
        done = sum(run.status == "done" for run in self.store.runs(planned.run_ids))
        listed = {(m.run_id, m.part, m.label) for m in self.store.members(study.name)}
        wanted = {(r.plan.run_id, r.recipe.table, r.recipe.label) for r in planned.runs}
        same = wanted <= listed and self.store.studies().get(study.name) == study.definition
        if done == len(planned.run_ids) and (same or not study.name):
            return None
        request, site = self._enqueue(planned.run_ids, placement or Placement())
        return self.post(submission.describe(request, planned), site)

    def retry(self, run_ids: Sequence[str], placement: Placement | None = None) -> Path:
        """Queue failed, cancelled or stranded runs again. Their finished folds are kept.

        Unless `placement` names a backend, runs that were on Slurm go back there.
        """
        asked = placement or Placement()
        slurms = {row.site_id: Site.from_json(row.description).slurm for row in self.store.sites()}
        groups: dict[Placement, list[str]] = {}
        for run in self.store.runs(run_ids):
            before = slurms.get(run.site_id or "") if asked.backend != "local" else None
            again = before and replace(asked, backend="slurm", slurm=asked.slurm.over(before))
            groups.setdefault(again or asked, []).append(run.run_id)
        requests = [self._enqueue(ids, where) for where, ids in (groups or {asked: []}).items()]
        return [self.post(*request) for request in requests][-1]

    def cancel(self, run_ids: Sequence[str]) -> Path:
        return self.post(Cancel(list(run_ids)))

    def delete(self, run_ids: Sequence[str]) -> Path:
        runs = self.store.runs(run_ids)
        receipt = self.post(Delete(list(run_ids)))
        for run in runs:
            self.workspace.log(run.run_id).unlink(missing_ok=True)
        return receipt

    def move_to_front(self, run_ids: Sequence[str]) -> Path:
        return self.post(MoveToFront(list(run_ids)))

    def configure(self, site: Site, **settings: int | bool | None) -> Path:
        """Set `paused`, or `workers` (None for all the cores) until the queue is empty."""
        return self.post(Configure(site.row(**settings)))

    def settle(self, receipt: Path | None) -> None:
        checked = time.monotonic()
        while receipt and receipt.exists():
            if time.monotonic() - checked > _CHECK_SECONDS:
                checked = time.monotonic()
                self._attend()
            time.sleep(_POLL_SECONDS / 2)

    def catch_up(self) -> None:
        """Wait until the database has every message that is now in the inbox."""
        self.keep_running()
        for receipt in [] if self.workspace.read_only else inbox.waiting(self.workspace):
            self.settle(receipt)

    def collect(self) -> None:
        """Have the results taken in that came while no runner was alive, if that is quick."""
        waiting = [] if self.workspace.read_only else inbox.waiting(self.workspace)
        if waiting and not any(runner.alive for runner in self.runners()):
            self.keep_running()
            deadline = time.monotonic() + _COLLECTING_SECONDS
            while waiting[-1].exists() and time.monotonic() < deadline:
                time.sleep(_POLL_SECONDS)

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
        seen, checked, stranded = None, 0.0, 0
        runs: list[Run] = []
        while True:
            if (changes := self.store.changes()) != seen:
                seen, runs = changes, self.store.runs(run_ids)
                yield runs
                if all(run.ended for run in runs):
                    return
            if time.monotonic() - checked > _CHECK_SECONDS:
                checked = time.monotonic()
                self._attend()
                stranded = stranded + 1 if self._stranded(runs) else 0
                if stranded > _STRANDED_CHECKS:
                    self._rescue(runs)
                    stranded = 0
            time.sleep(_POLL_SECONDS * (1 + len(runs) / 100))

    def runners(self) -> list[RunnerState]:
        """This site, and every other that has a runner or unfinished runs."""
        rows = [] if self.workspace.borrowed else self.store.sites()
        sites: dict[Site, SiteState | None] = {self.site: None}
        sites.update((Site.from_json(row.description), row) for row in rows)
        states = []
        for site, row in sites.items():
            runner, here = site.runner(self.workspace), site == self.site
            queue = (row.unfinished, row.workers, bool(row.paused)) if row else (0, None, False)
            if runner or here or queue[0]:
                notice = runner.notice if runner else ""
                states.append(RunnerState(site, runner is not None, here, *queue, notice))
        return states

    def gone(self) -> list[Site]:
        """The sites whose runner is dead, and cannot be started from here."""
        return [r.site for r in self.runners() if not (r.alive or self._launcher.reaches(r.site))]

    def notices(self) -> list[str]:
        """Why work is waiting, where it is not simply for a core."""
        paused = "The queue on {} is paused. `workbench queue --resume` lets it go on."
        found = (
            paused.format(runner.site) if runner.paused and runner.unfinished else runner.notice
            for runner in self.runners()
        )
        return list(dict.fromkeys(filter(None, found)))

    def keep_running(self) -> None:
        """Start the runners that have work and can be here, or one to take in waiting messages."""
        if self.workspace.read_only:
            return
        runners = self.runners()
        for runner in runners:
            if runner.unfinished and not (runner.paused or runner.alive):
                self._launcher.start(runner.site)
        if inbox.waiting(self.workspace) and not self._launcher.has_scribe(r.site for r in runners):
            self._launcher.start(self.site)

    def log(self, run_id: str) -> str:
        """What the run's plugins printed, and its tracebacks."""
        path = self.workspace.log(run_id)
        return path.read_text(errors="replace") if path.exists() else ""

    def post(self, request: Request, site: Site | None = None) -> Path:
        """Leave a request, and see that there is a runner: for `site`, if it brings that work."""
        if self.workspace.read_only:
            raise InputError(
                f"{self.workspace.database} is open read-only. "
                "`workbench merge` copies its results into a workspace of your own."
            )
        self.store.state()  # refuses a database that no runner of ours could write
        with space.explaining(self.workspace.home):
            self.workspace.create()
            receipt = inbox.post(self.workspace, request)
        if site:
            self._launcher.start(site)
        else:
            self.keep_running()
        return receipt

    def _attend(self) -> None:
        self.keep_running()
        told, self._told = self._told, self.notices()
        for notice in self._told:
            if notice not in told:
                self.on_notice(notice)

    def _enqueue(self, run_ids: Sequence[str], placement: Placement) -> tuple[Enqueue, Site]:
        placement = placement.settled(self.workspace)
        site = self.site
        if placement.backend == "slurm":
            site = Site.on_slurm(self.workspace, placement.slurm)
        self._placements.update(dict.fromkeys(run_ids, placement))
        row = site.row(workers=placement.workers) if placement.workers else site.row()
        abandoned = [gone.id for gone in self.gone() if gone != site]
        attempt = os.urandom(8).hex()
        return Enqueue(row, list(run_ids), attempt, abandoned, time_limit=placement.seconds), site

    def _stranded(self, runs: Sequence[Run]) -> list[Site]:
        """The sites that these runs wait for, if they all wait in vain."""
        waiting_on = {run.site_id for run in runs if not run.ended}
        gone = [site for site in self.gone() if site.id in waiting_on]
        return gone if len(gone) == len(waiting_on) and not inbox.waiting(self.workspace) else []

    def _rescue(self, runs: Sequence[Run]) -> None:
        """Take over runs that this client asked for too. A mere watcher computes nothing."""
        run_ids = [run.run_id for run in runs if not run.ended]
        if not self._placements.keys() >= set(run_ids):
            places = ", ".join(map(str, self._stranded(runs)))
            raise InputError(f"The runner on {places} is gone. `workbench retry` resumes its runs.")
        self.settle(self.retry(run_ids, self._placements[run_ids[0]]))
