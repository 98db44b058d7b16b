"""A list of documents, over the whole text of the one under the cursor."""

from typing import Any

from textual.app import ComposeResult
from textual.containers import Vertical

from workbench.analysis.tables import Table, shown
from workbench.tui.theme import ACCENT, DIM, WARN
from workbench.tui.widgets.cells import Cell, text
from workbench.tui.widgets.grid import Grid
from workbench.tui.widgets.panel import Reading
from workbench.tui.widgets.sheet import Column, Row, Sheet

CHARACTERS = 10_000
"""How much of a document the app shows."""


def listing(table: Table) -> Sheet:
    """`table` starts with the document's number, and ends with its text."""

    def cell(place: int, value: Any) -> Cell:
        style = DIM if place == 0 else ACCENT if place == 1 else WARN
        return (f"{value:.2f}", DIM) if isinstance(value, float) else (shown(value), style)

    rows = [
        Row(number, [*(cell(*each) for each in enumerate(row[:-1])), row[-1][:200]])
        for number, row in enumerate(table.rows)
    ]
    special = {"document": Column("#", right=True), "probability": Column("p", optional=1)}
    columns = [special.get(title, Column(title, least=12)) for title in table.columns[:-1]]
    return Sheet([*columns, Column("text", least=24)], rows)


class Documents(Vertical):
    def __init__(self) -> None:
        super().__init__()
        self.grid = Grid(id="documents", classes="main", empty="Reading…")
        self.table = Table([], [])

    def compose(self) -> ComposeResult:
        yield self.grid
        yield Reading(id="document")

    def show(self, table: Table, sheet: Sheet, empty: str) -> None:
        self.table, self.grid.empty = table, empty
        self.grid.show(sheet)
        self.on_grid_moved()

    def on_grid_moved(self) -> None:
        panel, number = self.query_one(Reading), self.grid.key
        row = self.table.rows[number] if number is not None else [""]
        about = zip(self.table.columns, row[:-1], strict=False)
        panel.entitle(" · ".join(f"{name} {shown(value)}" for name, value in about))
        panel.show(text(row[-1]), top=0)
