"""Live."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from string import ascii_uppercase
from typing import ClassVar

from textual.app import ComposeResult
from textual.containers import Horizontal

from workbench.analysis.matrix import short
from workbench.store.records import Run
from workbench.tui.pages.page import CURVES
from workbench.tui.pages.steering import CANCEL, MARK, OPEN, RunsPage
from workbench.tui.theme import DIM
from workbench.tui.widgets import runs as shown
from workbench.tui.widgets.cells import Cell
from workbench.tui.widgets.chart import Chart, Curve, colour
from workbench.tui.widgets.curves import MEASURES, History
from workbench.tui.widgets.grid import Grid
from workbench.tui.widgets.sheet import Column, Row, Sheet

_LISTED, _OVERLAID = len(ascii_uppercase), 6
_COLUMNS = [
    Column(width=3),
    Column("data set", least=10),
    Column("method", least=10),
    Column("folds", width=12, optional=1),
    Column("stage", width=16, least=16),
    Column("epoch", right=True, optional=3),
    Column("latest", right=True, optional=2),
    Column("score", right=True, width=9),
]


@dataclass(frozen=True)
class Scene:
    runs: Mapping[str, Run]
    listing: Sheet
    watched: str | None
    name: str
    epochs: Sheet
    curves: Sequence[Curve]


class LivePage(RunsPage[Scene]):
    """The runs under way, epoch by epoch: by fold (f0, f1, …) and as the mean.

    Test scores are shown here and never steer training: the validation score decides when to
    stop, and "final" is the model that was kept. A fold that has stopped (") stays in the
    mean at its last value. The chart overlays the marked runs, or else the latest on the same
    data set.
    """

    REST_SECONDS = 0.05
    BINDINGS: ClassVar = [
        OPEN,
        *CURVES,
        MARK,
        CANCEL,
    ]

    def __init__(self) -> None:
        super().__init__()
        self._runs: Mapping[str, Run] = {}
        self._watched: str | None = None
        self._measure, self._by_seconds = 0, False
        self._histories: dict[tuple[Run, int], History] = {}
        self._letters: Mapping[str, str] = {}
        self._listing = Grid("Runs", id="runs")
        self._epochs = Grid(id="epochs", empty="No epochs yet.")
        self._chart = Chart(id="chart", empty="Curves appear as epochs end.")

    def body(self) -> ComposeResult:
        yield self._listing
        yield Horizontal(self._epochs, self._chart)

    def read(self) -> Scene:
        store, runs = self.client.store, self._recent()
        if not runs:
            return Scene({}, Sheet(), None, "", Sheet(), ())
        histories = {run.run_id: self._history(run) for run in runs}
        watched = self._pick(runs, histories)
        marked = [run for run in runs if run.run_id in self._listing.marked]
        alike = [
            run for run in runs if run.dataset == watched.dataset and histories[run.run_id].epochs
        ]
        overlaid = marked or [*alike[-_OVERLAID:], watched]
        stages = {fold.run_id: shown.stage(fold) for fold in store.running_folds()}
        names = dict(zip(histories, shown.names(runs), strict=True))
        rows, curves = [], []
        for run, letter, method in zip(
            runs, self._lettered(runs), shown.methods(runs), strict=True
        ):
            history, drawn = histories[run.run_id], run in overlaid
            curves += [Curve(letter, history.points(self._by_seconds))] if drawn else []
            last = history.epochs[-1:]
            cells: list[Cell] = [
                (f"{letter} ━", f"bold {colour(letter)}") if drawn else (letter, DIM),
                short(run.dataset),
                method,
                shown.progress(run),
                stages.get(run.run_id) or shown.STATES[run.status],
                "".join(map(str, last)),
                "".join(history.measure.shown(history.mean(epoch)) for epoch in last),
                shown.score(run),
            ]
            rows.append(Row(run.run_id, cells))
        epochs = histories[watched.run_id].sheet()
        by_id = {run.run_id: run for run in runs}
        return Scene(
            by_id, Sheet(_COLUMNS, rows), watched.run_id, names[watched.run_id], epochs, curves
        )

    def _recent(self) -> list[Run]:
        """What was asked for here and whatever else runs; in a new session, the latest runs."""
        store = self.client.store
        unfinished = store.unfinished()
        running = [run for run in unfinished if run.status == "running"]
        others = store.runs(self.workbench.queued) or [*store.ended(_OVERLAID), *unfinished]
        started = sorted((r for r in others if r.started_at), key=lambda r: r.started_at or "")
        waiting = [run for run in others if not run.started_at]
        latest = [*running, *started[::-1][: _LISTED - 4], *waiting, *started[::-1]]
        kept = store.runs(list(dict.fromkeys(run.run_id for run in latest))[:_LISTED])
        return sorted(kept, key=lambda run: (run.queued_at, run.cost))  # as the runner takes them

    def _lettered(self, runs: Sequence[Run]) -> list[str]:
        """A run keeps its letter, and so its colour, for as long as it is listed."""
        kept = {run.run_id: self._letters.get(run.run_id, "") for run in runs}
        free = (letter for letter in ascii_uppercase if letter not in kept.values())
        self._letters = {run_id: letter or next(free) for run_id, letter in kept.items()}
        return list(self._letters.values())

    def _history(self, run: Run) -> History:
        """A run that has ended is read once."""
        if len(self._histories) > 10 * _LISTED:
            self._histories.clear()
        name = run, self._measure
        if run.status == "running" or name not in self._histories:
            store, measure = self.client.store, MEASURES[name[1]]
            folds = store.folds(run.run_id)  # first: a fold that is done has all its epochs
            self._histories[name] = History(store.epochs(run.run_id), folds, measure)
        return self._histories[name]

    def _pick(self, runs: Sequence[Run], histories: Mapping[str, History]) -> Run:
        """The user's choice, or else the run that has the most to show."""

        def interest(run: Run) -> tuple[object, ...]:
            chosen = self._listing.steered and run.run_id == self._listing.key
            begun = bool(histories[run.run_id].epochs or run.folds_done)
            staying = run.status == "running" and run.run_id == self._watched
            return chosen, begun, run.status == "running", staying, run.started_at or ""

        return max(runs, key=interest)

    def show(self, state: Scene) -> None:
        self._runs, measure = state.runs, MEASURES[self._measure]
        if state.watched != self._watched:
            self._watched, self._epochs.steered = state.watched, False
        waiting = "Preparing the data…" if self.workbench.activity else ""
        self._listing.empty = waiting or "Nothing has run yet. Press 1 to start a study."
        self._listing.show(state.listing, state.watched)
        self._epochs.entitle(state.name)
        self._epochs.show(state.epochs, state.epochs.rows[-1].key if state.epochs.rows else None)
        self._chart.entitle(measure.title, "seconds of training" if self._by_seconds else "epoch")
        self._chart.show(state.curves)

    def reload(self, *, urgent: bool = True) -> None:
        if urgent:
            self._chart.hurry()
        super().reload(urgent=urgent)

    def on_grid_moved(self, event: Grid.Moved) -> None:
        if event.grid is self._listing and event.grid.key != self._watched:
            self.reload()

    def current(self) -> Run | None:
        return self._runs.get(self._listing.key)

    def marked(self) -> Sequence[Run]:
        return [run for run in self._runs.values() if run.run_id in self._listing.marked]

    def action_measure(self) -> None:
        self._measure = (self._measure + 1) % len(MEASURES)
        self.reload()

    def action_across(self) -> None:
        self._by_seconds = not self._by_seconds
        self.reload()
