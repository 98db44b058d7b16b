"""Results."""

from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import fmean
from typing import Any, ClassVar

from textual import events
from textual.app import ComposeResult

from workbench.analysis import pairing
from workbench.analysis.matrix import AXES, VALUES, Matrix
from workbench.analysis.tables import Table
from workbench.store.records import Run
from workbench.text import counted, matcher, one_line
from workbench.tui.background import KEYBOARD, background, off_thread
from workbench.tui.dialogs.dialog import Choose, Notice
from workbench.tui.keys import key
from workbench.tui.pages.page import EXPORT, FILTER
from workbench.tui.pages.steering import DELETE, MARK, MISTAKES, OPEN, RunsPage
from workbench.tui.theme import BAD, DIM
from workbench.tui.widgets import heat
from workbench.tui.widgets import runs as shown
from workbench.tui.widgets.cells import text
from workbench.tui.widgets.grid import Grid
from workbench.tui.widgets.panel import Prose
from workbench.tui.widgets.sheet import Sheet

_ALL, _QUEUED = ("All runs",), ("Just queued",)
_LARGE = 500
_ABOUT = {
    "score": "each run's own metric",
    "seconds": "for one fold, from tokens to predictions",
    "peak_mb": "a worker's memory",
}


@dataclass(frozen=True)
class View:
    scope: tuple[str, ...] = _ALL
    """Its title and, for a study, the study's name."""
    rows: str = "vectorizer"
    columns: str = "dataset"
    value: str = "score"
    order: tuple[str, ...] = ("rank",)
    """How rows are sorted and, if by a column, its label."""

    def having(self, field: str, value: Any) -> "View":
        """Asking for the other axis swaps the two."""
        view = replace(self, **{field: value})
        swapped = replace(self, rows=self.columns, columns=self.rows)
        return swapped if view.rows == view.columns else view


class _Yielding(Matrix):
    """Tests, colours and order are all worked out by column, and keys go first in between."""

    def column(self, column: str) -> Mapping[str, Run]:
        if len(self.cells) > _LARGE:
            KEYBOARD.give_way()
        return super().column(column)


@dataclass(frozen=True)
class Board:
    made_from: object
    matrix: Matrix
    """With its rows in the order shown."""
    marks: heat.Marks
    sheet: Sheet
    caption: str


class ResultsPage(RunsPage[Board]):
    """A cell is one run: runs that differ in anything else get rows of their own.

    Colours go from each column's worst to its best. * marks the best, ≈ those that the test rows
    cannot tell from it, ± the standard deviation over folds, and ! a leaky protocol. Compare (5)
    takes the marked rows, or all that are shown.
    """

    REST_SECONDS = 0.3
    BINDINGS: ClassVar = [
        OPEN,
        MISTAKES,
        key("a", "advice", "Advice", "Read what the last recommend study advised"),
        FILTER,
        key("v", "value", "Value", "Show another metric, a time or memory"),
        key("r", "axis('rows')", "Rows", "Choose what the rows are"),
        key("c", "axis('columns')", "Columns", "Choose what the columns are"),
        key("s", "scope", "Study", "Show one study, or all runs"),
        key("o", "order", "Order", "Sort the rows"),
        MARK,
        *EXPORT,
        DELETE,
    ]

    def __init__(self) -> None:
        super().__init__()
        self._view = View()
        self._queued: Sequence[str] = ()
        self._board: Board | None = None
        self._loaded: tuple[Hashable, Sequence[Run]] = None, ()
        self._ranked: Hashable = None
        self._grid = Grid(id="matrix", by_cell=True, empty="Reading…")
        self._ranking = Grid(id="ranking", empty="Scores appear here as runs finish.", inert=True)

    def body(self) -> ComposeResult:
        yield self._grid
        yield self._ranking
        yield Prose(id="cell")

    def on_screen_resume(self, event: events.ScreenResume) -> None:
        if self._queued is not self.workbench.queued and self.workbench.queued:
            self._queued, self._view = self.workbench.queued, replace(self._view, scope=_QUEUED)
            self.words, self._grid.steered = "", False

    def on_screen_suspend(self) -> None:
        if self._board:
            narrowed = self.words or self._view.scope != _ALL
            selected = self.marked() or (self._board.matrix.cells.values() if narrowed else ())
            self.workbench.compared = [run.run_id for run in selected]

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "advice":
            return bool(self.workbench.advice)
        return super().check_action(action, parameters)

    def read(self) -> Board:
        store, view, matches = self.client.store, self._view, matcher(self.words)
        plain = self.app.native_ansi_color
        source = store.progress(), view.scope, tuple(self._queued)
        if source != self._loaded[0]:
            self._loaded = source, self._load(view.scope)
        runs = [run for run in self._loaded[1] if not self.words or matches(*shown.specs(run))]
        made_from = runs, view, plain
        if self._board and self._board.made_from == made_from:
            return self._board
        if len(runs) > _LARGE:
            KEYBOARD.give_way()
        matrix = _Yielding.of(runs, view.rows, view.columns, view.value)
        ranks = matrix.mean_ranks()
        marks = pairing.marks(store, matrix)
        order = _sorted(matrix, view.order, ranks, marks)
        sheet = heat.heat_sheet(matrix, order, ranks, marks, plain)
        metrics = dict.fromkeys(map(matrix.metric, matrix.columns))
        caption = f"{counted(len(runs), 'run')} · {' or '.join(metrics)}" if runs else ""
        return Board(made_from, replace(matrix, rows=tuple(order)), marks, sheet, caption)

    async def read_ahead(self) -> None:
        await off_thread(self.workbench.stock.runs)

    def _load(self, scope: tuple[str, ...]) -> Sequence[Run]:
        if scope == _ALL:
            return [run for run in self.workbench.stock.runs() if run.status != "cancelled"]
        return self.client.store.runs(self._queued if scope == _QUEUED else None, *scope[1:])

    def show(self, state: Board) -> None:
        view, before, self._board = self._view, self._board, state
        self._grid.empty = self.nothing("No results yet. Press 1 to start a study.")
        self._grid.entitle(
            f"{view.scope[0]}: {view.rows} by {view.columns}", self.noted(state.caption)
        )
        if state is not before or not state.sheet.rows:
            self._grid.show(state.sheet)
            self.on_grid_moved()

    def on_grid_moved(self) -> None:
        if not self._board:
            return
        column, run = self._column, self.current()
        if (ranked := (self._board.sheet, column, self.size.width)) != self._ranked:
            self._ranked = ranked
            self._rank(self._board, column)
        line = text()
        if run:
            what = (one_line(run.error), BAD) if run.error else "  ".join(shown.specs(run))
            line = text((f" {run.run_id}  ", DIM), what)
        line.no_wrap, line.overflow = True, "ellipsis"
        self.query_one("#cell", Prose).show(line)

    @background
    async def _rank(self, board: Board, column: str | None) -> None:
        sheet, title = Sheet(), "Ranking"
        if column:
            length = max(20, self.size.width // 3 - 6)
            sheet = await off_thread(heat.ranking, board.matrix, column, board.marks, length)
            title = heat.headline(board.matrix, column, board.marks)
        self._ranking.show(sheet)
        self._ranking.entitle(title, heat.LEGEND if board.marks else "")

    @property
    def _column(self) -> str | None:
        columns = self._board.matrix.columns if self._board else ()
        return columns[min(self._grid.column, len(columns)) - 1] if columns else None

    def current(self) -> Run | None:
        cell = self._grid.key, self._column or ""
        return self._board.matrix.cells.get(cell) if self._board else None

    def marked(self) -> Sequence[Run]:
        cells = self._board.matrix.cells if self._board and self._grid.marked else {}
        return [run for (row, _), run in cells.items() if row in self._grid.marked]

    def action_mark(self) -> None:
        self._grid.toggle_mark()

    def table(self) -> Table | None:
        return Table.of(self._board.matrix) if self._board and self._board.matrix.rows else None

    async def _choose(
        self, title: str, field: str, choices: Sequence[tuple[Any, str, str]]
    ) -> None:
        def change(value: Any) -> None:
            if value:
                self._view, self._grid.steered = self._view.having(field, value), False
                self.reload()

        await self.app.push_screen(Choose(title, choices, getattr(self._view, field)), change)

    async def action_advice(self) -> None:
        await self.app.push_screen(Notice("Advice", text("\n\n".join(self.workbench.advice))))

    async def action_axis(self, which: str) -> None:
        await self._choose(which.capitalize(), which, [(axis, axis, "") for axis in AXES])

    async def action_value(self) -> None:
        await self._choose("Value", "value", [(v, v, _ABOUT.get(v, "")) for v in VALUES])

    async def action_order(self) -> None:
        choices: list[tuple[tuple[str, ...], str, str]] = [
            (("rank",), "mean rank", "the best first"),
            (("column", self._column or ""), self._column or "this column", "the best first"),
            (("name",), "name", ""),
            (("asked",), "as asked for", ""),
        ]
        await self._choose("Sort by", "order", choices)

    @background
    async def action_scope(self) -> None:
        studies = await off_thread(self.client.store.studies)
        scopes = [_ALL, *[_QUEUED] * bool(self._queued), *((f"Study {n}", n) for n in studies)]
        await self._choose("Show", "scope", [(scope, scope[0], "") for scope in scopes])


def _sorted(
    matrix: Matrix, order: Sequence[str], ranks: Mapping[str, float], marks: heat.Marks
) -> Sequence[str]:
    if order[0] == "asked" or not matrix.rows:
        return matrix.rows
    if order[0] == "name":
        return sorted(matrix.rows)
    if order[0] == "rank" and len(ranks) == len(matrix.rows):
        best = {row for column in matrix.columns for row in heat.marked_best(matrix, column, marks)}
        return sorted(matrix.rows, key=lambda row: (ranks[row], row not in best))
    # Where cells are missing, a row stands by its relative place in the columns that it has.
    places = defaultdict(list)
    for column in order[1:] or matrix.columns:
        ranked = heat.numbers(matrix, column, marks)
        for place, row in enumerate(ranked):
            places[row].append((place + 0.5) / len(ranked))
    return sorted(matrix.rows, key=lambda row: fmean(places[row] or [1]))
