"""What tables, charts and text are drawn on.

Textual's own scrolling widgets lay out the screen again whenever their content changes, which
takes longer than a key may. A canvas draws only the lines that differ.
"""

from rich.segment import Segment
from rich.style import Style
from textual import events
from textual.content import Content
from textual.geometry import Region, Size
from textual.strip import Strip
from textual.widget import Widget

from workbench.text import one_line
from workbench.tui.theme import DIM

_WHEEL_LINES = 3


class Titled(Widget):
    """List it after another base: Textual inherits styles and keys from the first alone."""

    _titles = ("", "")

    def entitle(self, title: str, note: str = "") -> None:
        """Write on the border: `title` at the top, and `note` at the bottom."""
        if (title, note) != self._titles:  # any change repaints the whole widget
            self._titles = title, note
            self.border_title = Content(one_line(title)) if title else None
            self.border_subtitle = Content(one_line(note)) if note else None


class Canvas(Titled):
    """Its last column is the scroll bar."""

    ALLOW_SELECT = False

    def __init__(self, *, id: str | None = None, classes: str = "") -> None:
        super().__init__(id=id, classes=classes)
        self.top = 0
        """The first of the scrolling lines that is in view."""
        self._painted: dict[int, list[Segment]] = {}
        self._base: Style | None = None
        self._inner: dict[Size, Size] = {}

    def line(self, y: int) -> Strip:
        """What stands `y` lines down the widget."""
        raise NotImplementedError

    @property
    def size(self) -> Size:
        """Asked for thousands of times a frame, and slow to look up."""
        if self.outer_size not in self._inner:
            self._inner = {self.outer_size: self.outer_size.region.shrink(self.gutter).size}
        return self._inner[self.outer_size]

    @property
    def length(self) -> int:
        """How many lines scroll."""
        return 0

    @property
    def room(self) -> int:
        """How many of them fit."""
        return max(1, self.size.height)

    @property
    def span(self) -> int:
        """How wide a line may be."""
        return max(0, self.size.width - 1)

    @property
    def base(self) -> Style:
        self._base = self._base or self.rich_style
        return self._base

    def slide(self, top: int) -> None:
        self.top = max(0, min(top, self.length - self.room))
        self.repaint()

    def repaint(self) -> None:
        width, height = self.size
        if changed := [y for y in range(height) if self._barred(y) != self._painted.get(y)]:
            self.refresh(*(Region(0, y, width, 1) for y in changed))

    def render_line(self, y: int) -> Strip:
        self._painted[y] = self._barred(y)
        return Strip(self._painted[y], self.size.width)

    def notify_style_update(self) -> None:
        super().notify_style_update()
        self._base, self._inner = None, {}

    def on_mouse_scroll_down(self, event: events.MouseScrollDown) -> None:
        self.slide(self.top + _WHEEL_LINES)

    def on_mouse_scroll_up(self, event: events.MouseScrollUp) -> None:
        self.slide(self.top - _WHEEL_LINES)

    def _barred(self, y: int) -> list[Segment]:
        line, base = self.line(y), self.base
        edge = Segment(" ", base)
        if (hidden := self.length - self.room) > 0:
            height = self.size.height
            thumb = max(1, height * self.room // self.length)
            if 0 <= y - round((height - thumb) * self.top / hidden) < thumb:
                edge = Segment("┃", base + Style.parse(DIM))
        if (spare := self.span - line.cell_length) > 0:
            return [*line, Segment(" " * spare, base), edge]
        return [*(line.crop(0, self.span) if spare else line), edge]
