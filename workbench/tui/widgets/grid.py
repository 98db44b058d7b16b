"""A table that costs the same with ten rows or ten thousand, and repaints only changed lines.

Textual's `DataTable` measures every cell on the UI thread, and repaints whole on each update.
"""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from rich.segment import Segment
from rich.style import Style
from textual import events
from textual.geometry import Region, Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip

from workbench.tui.keys import key
from workbench.tui.theme import DIM, WARN
from workbench.tui.widgets import cells
from workbench.tui.widgets.cells import Cell
from workbench.tui.widgets.panel import Titled
from workbench.tui.widgets.sheet import GAP, Sheet

_FAR = 10**9
_MARGIN = 2  # rows kept in view on each side of the cursor


class Grid(ScrollView, Titled, can_focus=True, inherit_bindings=False):
    """Enter runs the screen's `open` action. The first column stays as the others scroll."""

    COMPONENT_CLASSES: ClassVar = {"grid--header", "grid--row", "grid--cell"}
    ALLOW_SELECT = False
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
        self._first = 1
        self._fitted: dict[int, int] = {}
        self._shown: dict[int, int] = {}
        self._painted: dict[int, Strip] = {}
        self._strips: dict[tuple[object, ...], Strip] = {}

    @property
    def key(self) -> Any:
        """Of the row under the cursor. None if there are no rows."""
        return self.sheet.rows[self.row].key if self.sheet.rows else None

    def show(self, sheet: Sheet, start: Hashable = None) -> None:
        """Until the user moves it, the cursor is on the row keyed `start`, or the first."""
        before, self.sheet = self.key, sheet
        wanted, fallback = (before, self.row) if self.steered else (start, 0)
        self.row = max(0, min(sheet.places.get(wanted, fallback), len(sheet.rows) - 1))
        self.column = max(1, min(self.column, len(sheet.columns) - 1))
        self._arrange()
        if self.key != before:
            self._reveal()
            self.post_message(self.Moved(self))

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
            self._repaint()
        else:
            self.go(self.row + down, self.column + right)

    def action_page(self, direction: int) -> None:
        self.go(self.row + direction * self._room)

    def on_resize(self) -> None:
        self._arrange()
        self._reveal()

    def watch_show_vertical_scrollbar(self) -> None:
        self._repaint()

    def notify_style_update(self) -> None:
        super().notify_style_update()
        self._strips.clear()

    async def on_click(self, event: events.Click) -> None:
        if (at := event.get_content_offset(self)) and 0 <= at.y - self._head < self._room:
            edge, column = 1, None
            for place, width in self._shown.items():
                column = place if at.x >= edge else column
                edge += width + GAP
            self.go(at.y - self._head + self.scroll_offset.y, column)
            if event.chain == 2:
                await self.run_action("screen.open")

    def get_content_width(self, container: Size, viewport: Size) -> int:
        widths = self.sheet.fit(container.width - 2).values()
        return 2 + sum(widths) + GAP * len(widths)

    def render_line(self, y: int) -> Strip:
        self._painted[y] = self._line(y)
        return self._painted[y]

    @property
    def _head(self) -> int:
        return int(any(self.sheet.titles))

    @property
    def _room(self) -> int:
        """How many of the scrolling rows are in view."""
        return max(1, self.size.height - self._head - len(self.sheet.foot))

    def _arrange(self) -> None:
        sheet = self.sheet
        height = self._head + len(sheet.rows) + len(sheet.foot)
        self.virtual_size = Size(1, height if sheet.rows else self.empty.count("\n") + 3)
        self._fitted = sheet.fit(self.size.width - 1 - (height > self.size.height))
        self._strips.clear()
        self._repaint()

    def _reveal(self) -> None:
        top, margin = self.scroll_offset.y, min(_MARGIN, (self._room - 1) // 2)
        if (wanted := min(max(top, self.row + margin - self._room + 1), self.row - margin)) != top:
            self.scroll_to(y=wanted, animate=False, force=True)
        if self.by_cell:
            self._first = min(self._first, self.column)
            while self._first < self.column and self.column not in self._in_view():
                self._first += 1
        self._repaint()

    def _in_view(self) -> dict[int, int]:
        shown: dict[int, int] = {}
        room = self.scrollable_content_region.width - 1
        self._first = min(self._first, max(len(self.sheet.columns) - 1, 1))
        for place, width in self._fitted.items():
            if place == 0 or place >= self._first:
                if width + GAP > room and len(shown) > 1:
                    break
                shown[place] = max(1, min(width, room - GAP))
                room -= width + GAP
        return shown

    def _repaint(self) -> None:
        if (shown := self._in_view()) != self._shown or len(self._strips) > 500:
            self._shown = shown
            self._strips.clear()
        for y in range(self.size.height):
            if self._painted.get(y) != self._line(y):
                self.refresh(Region(0, y, self.size.width, 1))

    def _line(self, y: int) -> Strip:
        sheet, width = self.sheet, self.size.width
        if not sheet.rows:
            lines = ["", *self.empty.split("\n")]
            hint = (f"  {lines[y]}" if y < len(lines) else "", DIM)
            return self._strip(list(cells.segments(hint, width, self.rich_style)))
        if y < self._head:
            return self._header()
        below = y - self._head - min(self._room, len(sheet.rows))
        place = y - self._head + self.scroll_offset.y
        if 0 <= below < len(sheet.foot):
            return self._cells(sheet.foot[below].cells, self.rich_style)
        if below >= 0 or place >= len(sheet.rows):
            return self._strip([])
        row, current = sheet.rows[place], place == self.row and self.can_focus
        state = (place, current and (self.column, self.has_focus), row.key in self.marked)
        if state not in self._strips:
            lead: Cell = ("●", WARN) if row.key in self.marked else "›" if current else " "
            self._strips[state] = self._cells(row.cells, self.rich_style, lead, current)
        return self._strips[state]

    def _header(self) -> Strip:
        style = self.get_component_rich_style("grid--header")
        strip = self._cells(self.sheet.titles, style, "‹" if self._first > 1 else " ")
        if max(self._shown, default=0) == max(self._fitted, default=0):
            return strip
        edge = self.scrollable_content_region.width - 1
        return strip.crop(0, edge) + Strip([Segment("›", style)])

    def _cells(
        self, row: Sequence[Cell], base: Style, lead: Cell = " ", current: bool = False
    ) -> Strip:
        focused = current and self.has_focus
        line = list(cells.segments(lead, 1, base))
        for place, width in self._shown.items():
            drawn = list(cells.segments(row[place], width, base))
            fill = drawn[0].style if drawn else base
            spare = width - Segment.get_line_length(drawn)
            left = spare * self.sheet.columns[place].right
            drawn = [
                Segment(" " * (left + 1), fill),
                *drawn,
                Segment(" " * (spare - left + 1), fill),
            ]
            if focused and self.by_cell and place == self.column:
                cursor = self.get_component_rich_style("grid--cell") + Style(dim=False)
                drawn = list(Segment.apply_style(drawn, post_style=cursor))
            line += drawn
        strip = self._strip(line, base)
        if focused and not self.by_cell:
            cursor = self.get_component_rich_style("grid--row", partial=True)
            return Strip(Segment.apply_style(strip, post_style=cursor)).simplify()
        return strip

    def _strip(self, line: list[Segment], base: Style | None = None) -> Strip:
        return Strip(line).adjust_cell_length(self.size.width, base or self.rich_style).simplify()
