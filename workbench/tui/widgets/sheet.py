"""A table's content, measured and ready to draw. It is built off the UI thread."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from workbench.analysis.tables import Table, shown
from workbench.tui.widgets import cells
from workbench.tui.widgets.cells import Cell

GAP = 2
"""A space on each side of a cell."""
_WIDEST = 200


@dataclass(frozen=True)
class Column:
    title: Cell = ""
    right: bool = False
    width: int = 0
    """At least this wide, so that changing numbers do not move their neighbours."""
    least: int = 0
    """It may be cut down to this width. With 0 it is never cut."""
    optional: int = 0
    """Where room is short, the highest number is left out first. With 0 it stays."""


class Row(NamedTuple):
    key: Hashable
    cells: Sequence[Cell]


class Sheet:
    def __init__(
        self, columns: Sequence[Column] = (), rows: Sequence[Row] = (), foot: Sequence[Row] = ()
    ) -> None:
        """The `foot` rows stay in view below the others, and the cursor does not enter them."""
        self.columns, self.rows, self.foot = columns, rows, foot
        self.places = {row.key: place for place, row in enumerate(rows)}
        self.titles = [column.title for column in columns]
        lines = [self.titles, *(row.cells for row in (*rows, *foot))]
        self._widths = [
            max(column.width, *(cells.width(t[:_WIDEST]) for t in set(map(cells.plain, down))))
            for column, down in zip(columns, zip(*lines, strict=True), strict=True)
        ]
        self.width = sum(self._widths) + GAP * len(columns)

    @classmethod
    def of(cls, table: Table) -> "Sheet":
        """Rows are keyed by their number. Columns of numbers are set to the right."""
        texts = [[shown(value) for value in row] for row in table.rows]
        columns = [
            Column(title, right=numeric, least=0 if numeric else 24)
            for place, title in enumerate(table.columns)
            for numeric in [all(not row[place].strip("0123456789.,-e% sMB") for row in texts)]
        ]
        return cls(columns, [Row(*numbered) for numbered in enumerate(texts)])

    def fit(self, room: int) -> dict[int, int]:
        """The width of each column that is shown. They may still need more than `room`."""
        widths = dict(enumerate(self._widths))
        floors = {n: min(widths[n], c.least or widths[n]) for n, c in enumerate(self.columns)}
        for place in sorted(widths, key=lambda n: -self.columns[n].optional):
            if self.columns[place].optional and sum(floors[n] + GAP for n in widths) > room:
                del widths[place]
        excess = sum(widths.values()) + GAP * len(widths) - room
        spare = [n for n in widths if widths[n] > floors[n]]
        while excess > 0 and spare:
            widest = max(spare, key=widths.__getitem__)
            widths[widest] -= 1
            excess -= 1
            if widths[widest] == floors[widest]:
                spare.remove(widest)
        return widths
