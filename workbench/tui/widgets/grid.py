"""A table that costs the same with ten rows or ten thousand.

Textual's `DataTable` measures every cell on the UI thread, and repaints whole on each update.
"""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from rich.segment import Segment
from rich.style import Style
from textual import events
from textual.geometry import Size
from textual.message import Message
from textual.strip import Strip

from workbench.tui.keys import key
from workbench.tui.theme import DIM, WARN
from workbench.tui.widgets import cells
from workbench.tui.widgets.canvas import Canvas
from workbench.tui.widgets.cells import Cell
from workbench.tui.widgets.sheet import GAP, Sheet

_FAR = 10**9
_BLANK = Strip([])
_MARGIN = 2  # rows kept in view on each side of the cursor


class Grid(Canvas, can_focus=True):
    """Enter runs the screen's `open` action. The first column stays as the others scroll."""

    COMPONENT_CLASSES: ClassVar = {"grid--header", "grid--row", "grid--cell"}
    BINDINGS: ClassVar = [
        key("up,k", "move(-1, 0)"),
        key("down,j", "move(1, 0)"),
        key("left", "move(0, -1)"),
        key("right", "move(0, 1)"),
        key("pageup", "page(-1)"),
        key("pagedown", "page(1)"),
        key("home,g", f"move(-{_FAR}, 0)"),
        key("end,G", f"move({_FAR}, 0)"),
        key("enter", "screen.open"),
    ]

    @dataclass
    class Moved(Message):
        grid: "Grid"

    def __init__(
        self,
        title: str = "",
        *,
        id: str,
        classes: str = "",
        empty: str = "",
        by_cell: bool = False,
        inert: bool = False,
    ) -> None:
        """`empty` is said while there are no rows. An `inert` grid has no cursor."""
        super().__init__(id=id, classes=classes)
        self.can_focus = not inert
        self.entitle(title)
        self.empty, self.by_cell = empty, by_cell
        self.sheet = Sheet()
        self.row, self.column = 0, 1
        self.marked: set[Any] = set()
        self.steered = False
        """Whether the user has moved the cursor. From then on it keeps to its row."""
        self._first, self._theme = 1, ""
        self._fitted: dict[int, int] = {}
        self._shown: dict[int, int] = {}
        self._wanted: tuple[object, object] = None, None
        self._strips: dict[tuple[object, ...], Strip] = {}

    @property
    def key(self) -> Any:
        """Of the row under the cursor. None if there are no rows."""
        return self.sheet.rows[self.row].key if self.sheet.rows else None

    def show(self, sheet: Sheet, start: Hashable = None) -> None:
        """Until the user moves it, the cursor is on the row keyed `start`, or the first."""
        before, place, self.sheet = self.key, self.row, sheet
        in_view = self.top <= place < self.top + self.room
        wanted, fallback = (before, self.row) if self.steered else (start, 0)
        self.row = max(0, min(sheet.places.get(wanted, fallback), len(sheet.rows) - 1))
        self.column = max(1, min(self.column, len(sheet.columns) - 1))
        self._arrange()
        if self.key != before or (in_view and self.row != place):
            self._reveal()
            self.post_message(self.Moved(self))
        else:
            self._draw()

    def go(self, row: int, column: int | None = None) -> None:
        self.steered = True
        self.row = max(0, min(row, len(self.sheet.rows) - 1))
        if column is not None:
            self.column = max(1, min(column, len(self.sheet.columns) - 1))
        self._reveal()
        self.post_message(self.Moved(self))

    def toggle_mark(self) -> None:
        if self.sheet.rows:
            self.marked ^= {self.key}
            self.go(self.row + 1)

    def action_move(self, down: int, right: int) -> None:
        if right and not self.by_cell:
            if right < 0 or max(self._shown, default=0) < max(self._fitted, default=0):
                self._first = max(1, self._first + right)
            self._draw()
        else:
            self.go(self.row + down, self.column + right)

    def action_page(self, direction: int) -> None:
        self.go(self.row + direction * self.room)

    def on_resize(self) -> None:
        self._arrange()
        self._reveal()

    def notify_style_update(self) -> None:
        super().notify_style_update()
        if self._theme != self.app.theme:  # and not for a mere change of focus
            self._theme = self.app.theme
            self._strips.clear()

    async def on_click(self, event: events.Click) -> None:
        if (at := event.get_content_offset(self)) and 0 <= at.y - self._head < self.room:
            edge, column = 1, None
            for place, width in self._shown.items():
                column = place if at.x >= edge else column
                edge += width + GAP
            self.go(at.y - self._head + self.top, column)
            if event.chain == 2:
                await self.run_action("screen.open")

    def get_content_width(self, container: Size, viewport: Size) -> int:
        return 2 + self.sheet.width

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return self._height

    @property
    def length(self) -> int:
        return len(self.sheet.rows)

    @property
    def room(self) -> int:
        return max(1, self.size.height - self._head - len(self.sheet.foot))

    @property
    def _height(self) -> int:
        if not self.length:
            return self.empty.count("\n") + 3
        return self._head + self.length + len(self.sheet.foot)

    @property
    def _head(self) -> int:
        return int(any(self.sheet.titles))

    def _arrange(self) -> None:
        styles = self.styles
        wanted = styles.is_auto_width and self.sheet.width, styles.is_auto_height and self._height
        if wanted != self._wanted:
            self._wanted = wanted
            self.refresh(repaint=False, layout=True)
        self._fitted = self.sheet.fit(self.span - 1)
        self._strips.clear()

    def _reveal(self) -> None:
        margin = min(_MARGIN, (self.room - 1) // 2)
        self.top = min(max(self.top, self.row + margin - self.room + 1), self.row - margin)
        if self.by_cell:
            self._first = min(self._first, self.column)
            while self._first < self.column and self.column not in self._in_view():
                self._first += 1
        self._draw()

    def _in_view(self) -> dict[int, int]:
        shown: dict[int, int] = {}
        room = self.span - 1
        self._first = min(self._first, max(len(self.sheet.columns) - 1, 1))
        for place, width in self._fitted.items():
            if place == 0 or place >= self._first:
                if width + GAP > room and len(shown) > 1:
                    break
                shown[place] = max(1, min(width, room - GAP))
                room -= width + GAP
        return shown

    def _draw(self) -> None:
        if (shown := self._in_view()) != self._shown or len(self._strips) > 500:
            self._shown = shown
            self._strips.clear()
        self.slide(self.top)

    def line(self, y: int) -> Strip:
        sheet, width = self.sheet, self.span
        if not sheet.rows:
            lines = ["", *self.empty.split("\n")]
            hint = (f"  {lines[y]}" if y < len(lines) else "", DIM)
            return Strip(cells.segments(hint, width, self.base))
        if y < self._head:
            state: tuple[object, ...] = ("header", self._first)
            if state not in self._strips:
                self._strips[state] = self._header()
            return self._strips[state]
        below = y - self._head - min(self.room, len(sheet.rows))
        place = y - self._head + self.top
        if 0 <= below < len(sheet.foot):
            return self._cells(sheet.foot[below].cells, self.base)
        if below >= 0 or place >= len(sheet.rows):
            return _BLANK
        row, current = sheet.rows[place], place == self.row and self.can_focus
        state = (place, current and (self.column, self.has_focus), row.key in self.marked)
        if state not in self._strips:
            lead: Cell = ("●", WARN) if row.key in self.marked else "›" if current else " "
            self._strips[state] = self._cells(row.cells, self.base, lead, current)
        return self._strips[state]

    def _header(self) -> Strip:
        style = self.get_component_rich_style("grid--header")
        strip = self._cells(self.sheet.titles, style, "‹" if self._first > 1 else " ")
        if max(self._shown, default=0) == max(self._fitted, default=0):
            return strip
        edge = self.span - 1
        return strip.crop(0, edge) + Strip([Segment("›", style)])

    def _cells(
        self, row: Sequence[Cell], base: Style, lead: Cell = " ", current: bool = False
    ) -> Strip:
        focused = current and self.has_focus
        line = list(cells.segments(lead, 1, base))
        for place, width in self._shown.items():
            cell, right = tuple(cells.spans(row[place])), self.sheet.columns[place].right
            drawn: Iterable[Segment] = cells.padded(cell, width, right, base)
            if focused and self.by_cell and place == self.column:
                cursor = self.get_component_rich_style("grid--cell") + Style(dim=False)
                drawn = Segment.apply_style(drawn, post_style=cursor)
            line += drawn
        used = 1 + sum(self._shown.values()) + GAP * len(self._shown)
        line.append(Segment(" " * max(self.span - used, 0), base))
        if focused and not self.by_cell:
            cursor = self.get_component_rich_style("grid--row", partial=True)
            line = list(Segment.apply_style(line, post_style=cursor))
        return Strip(Segment.simplify(line), max(used, self.span))
