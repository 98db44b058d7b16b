"""Bordered panels of running text."""

from collections.abc import Iterable
from typing import ClassVar

from rich.console import Group, RenderableType
from rich.table import Table
from textual.app import ComposeResult
from textual.containers import VerticalScroll
from textual.content import Content
from textual.widget import Widget
from textual.widgets import Static

from workbench.text import one_line
from workbench.tui.keys import key
from workbench.tui.theme import DIM
from workbench.tui.widgets.cells import Cell, text


class Titled(Widget):
    """List it after the other base: Textual inherits styles and keys from the first alone."""

    _titles = ("", "")

    def entitle(self, title: str, note: str = "") -> None:
        """Write on the border: `title` at the top, and `note` at the bottom."""
        if (title, note) != self._titles:  # any change repaints the whole widget
            self._titles = title, note
            self.border_title = Content(one_line(title)) if title else None
            self.border_subtitle = Content(one_line(note)) if note else None


class Prose(Static, Titled):
    said: tuple[Cell, ...] = ()

    def say(self, *cells: Cell) -> None:
        if cells != self.said:
            self.said = cells
            self.update(text(*cells), layout=self.styles.is_auto_height)


class Reading(VerticalScroll, Titled):
    """Text that may be longer than its panel."""

    BINDINGS: ClassVar = [
        key("j", "scroll_down"),
        key("k", "scroll_up"),
        key("g", "scroll_home"),
        key("G", "scroll_end"),
    ]

    def compose(self) -> ComposeResult:
        yield Static()

    def show(self, *blocks: RenderableType) -> None:
        self.query_one(Static).update(blocks[0] if len(blocks) == 1 else Group(*blocks))


def facts(pairs: Iterable[tuple[Cell, Cell]]) -> Table:
    """Names beside values, which wrap under themselves."""
    table = Table.grid(padding=(0, 2))
    table.add_column(max_width=28, overflow="fold")
    table.add_column(overflow="fold")
    for name, value in pairs:
        table.add_row(text((name, DIM) if isinstance(name, str) else name), text(value))
    return table
