"""The sections of the run screen."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from rich.console import RenderableType
from textual.app import ComposeResult
from textual.containers import Container

from workbench.analysis.tables import Table
from workbench.client import inspection
from workbench.client.inspection import Facts, Inspection
from workbench.text import counted, matcher
from workbench.tui import theme
from workbench.tui.theme import BAD, BOLD, DIM, GOOD, WARN
from workbench.tui.widgets.cells import Cell, heading, text
from workbench.tui.widgets.chart import Chart, Curve
from workbench.tui.widgets.curves import MEASURES, History
from workbench.tui.widgets.documents import CHARACTERS, Documents, listing
from workbench.tui.widgets.grid import Grid
from workbench.tui.widgets.panel import Reading, facts
from workbench.tui.widgets.sheet import Column, Row, Sheet

if TYPE_CHECKING:
    from workbench.tui.pages.page import Page

Show = Callable[[], None]
_LOG_CHARACTERS = 50_000


class Section(Container):
    def __init__(self, page: "Page[Any]") -> None:
        super().__init__()
        self.page = page

    def prepare(self, found: Inspection) -> Show:
        """Do the slow part, off the UI thread, and return what then shows it."""
        raise NotImplementedError

    def table(self, found: Inspection) -> Table | None:
        return None


class Summary(Section):
    def compose(self) -> ComposeResult:
        yield Reading(classes="main")

    def prepare(self, found: Inspection) -> Show:
        def styled(pairs: Facts, first: str = "") -> Iterable[tuple[Cell, Cell]]:
            for name, value in pairs:
                head, newline, rest = value.partition("\n")
                style = BAD if name == "error" else BOLD if name == found.run.metric else first
                yield f"{name:17}", [(head + newline, style), (rest, DIM if first else "")]

        blocks: list[RenderableType] = [facts(styled(found.summary()))]
        if warnings := found.warnings():
            blocks += [
                heading("Notes and warnings"),
                facts((("!", WARN), each) for each in warnings),
            ]
        blocks += [heading("Options"), facts(styled(found.options(), BOLD))]
        blocks += [heading("Provenance"), facts(styled(found.provenance()))]
        return lambda: self.query_one(Reading).show(*blocks)


class Folds(Section):
    def compose(self) -> ComposeResult:
        yield Grid(id="folds", classes="main")

    def prepare(self, found: Inspection) -> Show:
        table = self.table(found)
        sheet = Sheet.of(table)

        def show() -> None:
            self.query_one(Grid).show(sheet)
            self.query_one(Grid).entitle("", table.caption)

        return show

    def table(self, found: Inspection) -> Table:
        return found.fold_table()


class Curves(Section):
    measure, by_seconds = 0, False

    def compose(self) -> ComposeResult:
        yield Grid(id="epochs", classes="main", empty="No epochs.")
        yield Chart(id="chart", empty="Nothing here is reported by epoch.")

    def prepare(self, found: Inspection) -> Show:
        measure = MEASURES[self.measure % len(MEASURES)]
        epochs = self.page.client.store.epochs(found.run.run_id)
        sheet = History(epochs, found.folds, measure).sheet()
        curves = []
        for fold in found.folds:
            alone = History([e for e in epochs if e.fold == fold.fold], [fold], measure)
            curves.append(Curve(str(fold.fold), alone.points(self.by_seconds)))

        def show() -> None:
            self.query_one(Grid).show(sheet)
            across = "seconds of training" if self.by_seconds else "epoch"
            self.query_one(Chart).entitle(f"{measure.title} of each fold", across)
            self.query_one(Chart).show(curves)

        return show


class Classes(Section):
    def __init__(self, page: "Page[Any]") -> None:
        super().__init__(page)
        self._scores = Grid("Scores", id="classes", empty="No fold has finished.")
        self._confusion = Grid(id="confusion", by_cell=True, classes="main")

    def compose(self) -> ComposeResult:
        yield self._confusion
        yield self._scores

    @property
    def pair(self) -> tuple[str, str] | None:
        """The true and the predicted class under the cursor."""
        grid = self._confusion
        return (grid.key, grid.sheet.rows[grid.column - 1].key) if grid.sheet.rows else None  # type: ignore[return-value]

    def prepare(self, found: Inspection) -> Show:
        scores, confusion = found.class_table(), found.confusion_table()
        plain = self.app.native_ansi_color
        worst = max((n for (a, b), n in found.confusion.items() if a != b), default=1)

        def cell(count: int, right: bool) -> Cell:
            if right or not count:
                return (f"{count:,}", f"bold {GOOD}") if count else ("·", DIM)
            return f"{count:,}", theme.alarm(count / worst, plain)

        rows = [
            Row(true, [true, *(cell(count, n == place) for n, count in enumerate(counts))])
            for place, (true, *counts) in enumerate(confusion.rows)
        ]
        columns = [Column(name, right=True, width=5, least=8) for name in confusion.columns[1:]]
        sheets = Sheet.of(scores), Sheet([Column(least=16), *columns], rows)

        def show() -> None:
            self._scores.show(sheets[0])
            self._scores.entitle("Scores", scores.caption)
            self._confusion.show(sheets[1])
            self._confusion.entitle("Confusion", confusion.caption)

        return show

    def table(self, found: Inspection) -> Table:
        return found.class_table() if self._scores.has_focus else found.confusion_table()


class Mistakes(Section):
    pair: tuple[str, str] | None = None
    """The true and the predicted class to keep to."""
    _loaded: tuple[int, Table] | None = None

    def compose(self) -> ComposeResult:
        yield Documents()

    def prepare(self, found: Inspection) -> Show:
        run, page = found.run, self.page
        if not self._loaded or self._loaded[0] != run.folds_done:
            self._loaded = run.folds_done, inspection.mistakes(page.client, run, CHARACTERS)
        table = self._narrowed(self._loaded[1])
        sheet, tested = listing(table), sum(found.confusion.values())
        title = "{} taken for {}".format(*self.pair) if self.pair else "The most confident first"

        def show() -> None:
            documents = self.query_one(Documents)
            documents.show(
                table, sheet, page.nothing("No mistakes." if tested else "No fold has finished.")
            )
            documents.grid.entitle(
                title, page.noted(f"{len(table.rows):,} of {counted(tested, 'test document')}")
            )

        return show

    def table(self, found: Inspection) -> Table:
        return self._narrowed(inspection.mistakes(self.page.client, found.run))

    def _narrowed(self, table: Table) -> Table:
        matches = matcher(self.page.words)
        paired = (row for row in table.rows if self.pair in (None, (row[1], row[2])))
        return replace(table, rows=[row for row in paired if matches(row[1], row[2], row[-1])])


class Log(Section):
    def compose(self) -> ComposeResult:
        yield Reading(classes="main")

    def prepare(self, found: Inspection) -> Show:
        run = found.run
        log = self.page.client.log(run.run_id)
        cut = f"The start is left out: see `workbench logs {run.run_id}`.\n"
        failure = f"Failed: {run.error}" if run.error else ""
        shown = text(
            (cut * (len(log) > _LOG_CHARACTERS), DIM),
            log[-_LOG_CHARACTERS:],
            (failure, BAD) if log or failure else ("The run has printed nothing.", DIM),
        )

        def show() -> None:
            panel = self.query_one(Reading)
            at_end = panel.top >= panel.length - panel.room
            panel.show(shown, top=_LOG_CHARACTERS if at_end else None)

        return show


SECTIONS = {each.__name__: each for each in (Summary, Folds, Curves, Classes, Mistakes, Log)}
