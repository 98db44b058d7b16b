"""Curves. They are drawn off the UI thread."""

import asyncio
import math
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass

from rich.console import Console
from rich.segment import Segment
from rich.style import Style
from rich.text import Text
from textual.geometry import Size
from textual.strip import Strip

from workbench.tui.background import off_thread
from workbench.tui.theme import DIM, SERIES
from workbench.tui.widgets.canvas import Canvas

_REST_SECONDS = 1.0
_PIECES_A_SECOND = 60  # up to 4 KB. A new scale changes every line, which is much for a slow link
_AXES = "gray"


@dataclass(frozen=True)
class Curve:
    letter: str
    """Written at the curve's end, so that colour is not all that tells it apart."""
    points: Sequence[tuple[float, float]]


def colour(letter: str) -> str:
    return SERIES[(int(letter) if letter.isdigit() else ord(letter) - ord("A")) % len(SERIES)]


class Chart(Canvas):
    def __init__(self, *, id: str, empty: str) -> None:
        super().__init__(id=id)
        self._empty = empty
        self._curves: Sequence[Curve] = ()
        self._drawn: tuple[Sequence[Curve], Size] | None = None
        self._lines: list[Strip] = []
        self._drawing = False
        self._asked = asyncio.Event()
        self._hurried = False

    def hurry(self) -> None:
        """The next curves answer a key, so they do not wait their turn."""
        self._hurried = True

    def show(self, curves: Sequence[Curve]) -> None:
        self._curves = [curve for curve in curves if curve.points]
        if self._hurried:
            self._hurried = False
            self._asked.set()
        if not self._drawing:
            self._drawing = True
            self.run_worker(self._draw())

    def on_resize(self) -> None:
        self.hurry()
        self.show(self._curves)

    def line(self, y: int) -> Strip:
        return self._lines[y].apply_style(self.base) if y < len(self._lines) else Strip([])

    async def _draw(self) -> None:
        while (wanted := (self._curves, Size(self.span, self.room))) != self._drawn:
            curves, size = self._drawn = wanted
            self._asked.clear()
            lines = [Strip([]), Strip([Segment(f"  {self._empty}", Style.parse(DIM))])]
            if curves and size.width > 12 and size.height > 3:
                lines = await off_thread(plot, curves, size, self.app.console)
            pieces = sum(len(line) for line in lines if line not in self._lines)
            self._lines = lines
            self.repaint()
            if curves and self.app.pulse.busy:  # type: ignore[attr-defined]
                with suppress(TimeoutError):
                    rest = max(_REST_SECONDS, pieces / _PIECES_A_SECOND)
                    await asyncio.wait_for(self._asked.wait(), rest)
        self._drawing = False


def plot(curves: Sequence[Curve], size: Size, console: Console) -> list[Strip]:
    from textual_plotext import Plot

    figure = Plot()
    figure._set_size(*size)  # as textual-plotext does: `plotsize` is held to the terminal's size
    figure.theme("clear")
    figure.ticks_color(_AXES)
    figure.xaxes(True, False)
    figure.yaxes(True, False)
    for curve in curves:
        xs, ys = zip(*curve.points, strict=True)
        figure.plot(xs, ys, marker="braille", color=_plotext(curve))
    for curve in curves:
        figure.text(curve.letter, *curve.points[-1], color=_plotext(curve), style="bold")
    xs, ys = zip(*(point for curve in curves for point in curve.points), strict=True)
    across = ticks(0, max(xs), size.width // 10, whole=isinstance(xs[0], int))
    up = ticks(min(ys), max(ys), size.height // 3)
    figure.xlim(across[0], across[-1])
    figure.ylim(up[0], up[-1])
    figure.xticks(across, [f"{tick:g}" for tick in across])
    figure.yticks(up, [f"{tick:g}" for tick in up])
    return [_joined(line.render(console)) for line in Text.from_ansi(figure.build()).split()]


def _joined(segments: Iterable[Segment]) -> Strip:
    """Blanks take the style before them: each change of style is some forty bytes to send."""
    joined: list[Segment] = []
    for segment in segments:
        blank = joined and segment.text.isspace()
        joined.append(Segment(segment.text, joined[-1].style) if blank else segment)
    return Strip(joined).simplify()


def ticks(low: float, high: float, about: int, whole: bool = False) -> list[float]:
    """Round numbers from `low` or below to `high` or above."""
    rough = max((high - low or abs(high) / 10 or 1) / max(about, 2), float(whole))
    unit = 10 ** math.floor(math.log10(rough))
    step = next(unit * times for times in (1, 2, 5, 10) if unit * times >= rough)
    first = math.floor(low / step)
    return [step * n for n in range(first, max(math.ceil(high / step), first + 1) + 1)]


def _plotext(curve: Curve) -> str:
    return colour(curve.letter).replace("yellow", "orange")
