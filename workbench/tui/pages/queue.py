"""Queue."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import ClassVar

from textual.app import ComposeResult

from workbench.store.records import Fold, Run
from workbench.text import counted, duration, matcher
from workbench.tui.keys import key
from workbench.tui.pages.forecast import Forecast
from workbench.tui.pages.page import FILTER
from workbench.tui.pages.steering import CANCEL, DELETE, MARK, OPEN, RunsPage
from workbench.tui.theme import BAD, BOLD, DIM
from workbench.tui.widgets import runs as shown
from workbench.tui.widgets.cells import Cell
from workbench.tui.widgets.grid import Grid
from workbench.tui.widgets.panel import Prose
from workbench.tui.widgets.sheet import Column, Row, Sheet

_ENDED = 200
_COLUMNS = [
    Column("state", width=9),
    Column("data set", least=8),
    Column("vectorizer", least=12),
    Column("preprocessor", least=12, optional=6),
    Column("evaluator", least=9, optional=2),
    Column("protocol", least=8, optional=7),
    Column("folds", width=12),
    Column("stage or score", width=16, least=16),
    Column("left", right=True, width=6),
    Column("memory", right=True, width=7, optional=3),
    Column("worker", least=14, optional=4),
    Column("id", optional=5),
]


@dataclass(frozen=True)
class Listing:
    runs: Mapping[str, Run] = field(default_factory=dict)
    folds: Mapping[str, Sequence[Fold]] = field(default_factory=dict)
    """Those that are running, by run."""
    sheet: Sheet = field(default_factory=Sheet)
    note: str = ""


class QueuePage(RunsPage[Listing]):
    """The unfinished runs, in the order in which they will run, and then those that ended last.

    Runs go on when you quit or lose the connection. A run is stranded when the runner on another
    host has gone; retrying resumes it here.
    """

    REST_SECONDS = 0.4
    BINDINGS: ClassVar = [
        OPEN,
        CANCEL,
        key("r", "retry", "Retry", "Queue a failed, cancelled or stranded run again, here"),
        key("l", "open('Log')", "Log", "Read the run's log or traceback"),
        key("f", "front", "Front", "Move the run to the front"),
        key("p", "pause", "Pause", "Pause or resume; while paused, no new fold starts"),
        key("n", "workers", "Workers", "Set the number of workers on this host"),
        FILTER,
        MARK,
        key("a", "mark_all", "All", "Mark all unfinished runs that are shown"),
        DELETE,
    ]

    def __init__(self) -> None:
        super().__init__()
        self._listing = Listing()
        self._forecast = Forecast(self.client)
        self._grid = Grid("Runs", id="runs")

    def body(self) -> ComposeResult:
        yield self._grid
        yield Prose(id="selected")

    def read(self) -> Listing:
        store, matches = self.client.store, matcher(self.words)
        unfinished = sorted(store.unfinished(), key=lambda run: run.status != "running")
        ended = store.ended(-1 if self.words else _ENDED)
        runs = [r for r in (*unfinished, *ended) if matches(r.status, r.run_id, *shown.specs(r))]
        folds = defaultdict(list)
        for fold in store.running_folds():
            folds[fold.run_id].append(fold)
        gone = {r.site.id for r in self.workbench.pulse.runners if not (r.alive or r.here)}
        if self._listing.runs and self._forecast.is_stale(unfinished):
            self._forecast.renew(unfinished)
        left = self._forecast.left(unfinished)
        rows = [
            _row(run, folds[run.run_id], left.get(run.run_id), run.site_id in gone) for run in runs
        ]
        note = f"the last {_ENDED} that ended" if len(ended) == _ENDED else ""
        note = f"about {duration(sum(left.values()))} left on one core" if left else note
        note = next((r.notice for r in self.workbench.pulse.runners if r.notice), note)
        return Listing({run.run_id: run for run in runs}, folds, Sheet(_COLUMNS, rows), note)

    def show(self, state: Listing) -> None:
        if state.runs and not self._listing.runs:
            self.reload()  # the first rows did not wait for an estimate
        self._listing = state
        self._grid.empty = self.nothing("No runs yet. Press 1 to start a study.")
        self._grid.show(state.sheet)
        self._grid.entitle("Runs", self.noted(state.note))
        self.on_grid_moved()

    def on_grid_moved(self) -> None:
        panel, run = self.query_one("#selected", Prose), self.current()
        panel.entitle(f"Run {run.run_id}" if run else "")
        if not run:
            panel.say()
            return
        lines: list[Cell] = [("  ".join(shown.specs(run)), BOLD), (f"  seed {run.seed}", DIM)]
        if run.error:
            lines.append((f"\n{run.error}", BAD))
        elif run.seconds is not None:
            lines.append(f"\n{run.metric} ")
            lines += [
                shown.score(run),
                f" · {duration(run.seconds)} a fold · {_memory(run.peak_mb)}",
            ]
        for fold in self._listing.folds.get(run.run_id, ()):
            lines.append(f"\nfold {fold.fold}  {shown.stage(fold):18}")
            lines.append((f"  {_memory(fold.peak_mb)}  worker {fold.worker}", DIM))
        panel.say(*lines)

    def current(self) -> Run | None:
        return self._listing.runs.get(self._grid.key)

    def marked(self) -> Sequence[Run]:
        return [run for run in self._listing.runs.values() if run.run_id in self._grid.marked]

    def action_mark_all(self) -> None:
        unfinished = {run.run_id for run in self._listing.runs.values() if not run.ended}
        self._grid.marked = set() if self.marked() else unfinished
        self.reload()

    def action_retry(self) -> None:
        runs = [run for run in self.chosen() if run.status != "done"]
        self.act_on(runs, self.client.retry, "Queueing {} again.")

    def action_front(self) -> None:
        runs = [run for run in self.chosen() if not run.ended]
        self.act_on(runs, self.client.move_to_front, "Moving {} to the front.")

    def action_pause(self) -> None:
        pausing = not any(runner.paused for runner in self.workbench.pulse.runners)
        client = self.client
        self.request(
            lambda: [client.configure(runner.site, paused=pausing) for runner in client.runners()],
            "Paused. Folds that have started will finish." if pausing else "Resumed.",
        )

    async def action_workers(self) -> None:
        from workbench.tui.study.forms import workers_form

        def resize(workers: int | None) -> None:
            if workers is not None:
                self.request(
                    lambda: self.client.configure(self.client.site, workers=workers or None),
                    f"Using {counted(workers, 'worker') if workers else 'all the cores'}.",
                )

        runners = self.workbench.pulse.runners
        await self.app.push_screen(workers_form(runners[0].workers if runners else None), resize)


def _row(run: Run, folds: Sequence[Fold], left: float | None, gone: bool) -> Row:
    dataset, preprocessor, vectorizer, evaluator, protocol = shown.specs(run)
    memory = sum(fold.peak_mb or 0 for fold in folds) or run.peak_mb
    worker = (folds[0].worker or "") + f" +{len(folds) - 1}" * (len(folds) > 1) if folds else ""
    outcome = (run.error[:40], BAD) if run.error else shown.score(run)
    cells: list[Cell] = [
        shown.STATES["stranded" if gone and not run.ended else run.status],
        *(dataset, vectorizer, preprocessor, evaluator, protocol),
        shown.progress(run),
        shown.stage(folds[0]) if folds else outcome,
        "" if left is None else duration(left),
        *(_memory(memory), (worker, DIM), (run.run_id, DIM)),
    ]
    return Row(run.run_id, cells)


def _memory(megabytes: float | None) -> str:
    return f"{megabytes:,.0f} MB" if megabytes else ""
