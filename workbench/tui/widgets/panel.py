"""Panels of running text."""

from collections.abc import Iterable
from typing import ClassVar

from rich.console import Group, RenderableType
from rich.segment import Segment
from rich.table import Table
from textual.geometry import Size
from textual.strip import Strip

from workbench.tui.keys import key
from workbench.tui.theme import DIM
from workbench.tui.widgets.canvas import Canvas
from workbench.tui.widgets.cells import Cell, text


class Prose(Canvas):
    """A few lines, which the keys pass by."""

    def __init__(self, *cells: Cell, id: str | None = None, classes: str = "") -> None:
        super().__init__(id=id, classes=classes)
        self._said: tuple[Cell, ...] | None = cells
        self._content: RenderableType = text(*cells)
        self._wrapped: dict[int, list[Strip]] = {}

    def say(self, *cells: Cell) -> None:
        if cells != self._said:
            self.show(text(*cells))
            self._said = cells

    def show(self, *blocks: RenderableType, top: int | None = None) -> None:
        self._said, self._content, self._wrapped = None, Group(*blocks), {}
        if self.styles.is_auto_height and self.length != self.size.height:
            self.refresh(layout=True)
        self.slide(self.top if top is None else top)

    @property
    def length(self) -> int:
        return len(self._lines(self.span))

    def line(self, y: int) -> Strip:
        lines = self._lines(self.span)
        return lines[self.top + y] if self.top + y < len(lines) else Strip([])

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return len(self._lines(width - 1))

    def on_resize(self) -> None:
        self.slide(self.top)

    def notify_style_update(self) -> None:
        super().notify_style_update()
        self._wrapped = {}

    def _lines(self, width: int) -> list[Strip]:
        if width > 0 and width not in self._wrapped:
            console = self.app.console
            options = console.options.update(width=width, height=None)
            lines = console.render_lines(self._content, options, pad=False)
            self._wrapped[width] = [
                Strip(Segment.simplify(Segment.apply_style(line, self.base))) for line in lines
            ]
        return self._wrapped.get(width, [])


class Reading(Prose, can_focus=True):
    """Text that may be longer than its panel."""

    BINDINGS: ClassVar = [
        key("up,k", "slide(-1, 0)"),
        key("down,j", "slide(1, 0)"),
        key("pageup", "slide(0, -1)"),
        key("pagedown", "slide(0, 1)"),
        key("home,g", "slide(0, -1_000_000)"),
        key("end,G", "slide(0, 1_000_000)"),
    ]

    def action_slide(self, lines: int, pages: int) -> None:
        self.slide(self.top + lines + pages * self.room)


def facts(pairs: Iterable[tuple[Cell, Cell]]) -> Table:
    """Names beside values, which wrap under themselves."""
    table = Table.grid(padding=(0, 2))
    table.add_column(max_width=28, overflow="fold")
    table.add_column(overflow="fold")
    for name, value in pairs:
        table.add_row(text((name, DIM) if isinstance(name, str) else name), text(value))
    return table
