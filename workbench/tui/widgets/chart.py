"""Curves. They are drawn off the UI thread, and only the lines that changed are sent again."""

import asyncio
import math
from collections.abc import Sequence
from dataclasses import dataclass

from rich.text import Text
from textual.geometry import Region, Size
from textual.strip import Strip

from workbench.tui.background import off_thread
from workbench.tui.theme import DIM, SERIES
from workbench.tui.widgets.cells import text
from workbench.tui.widgets.panel import Titled

_REST_SECONDS = 1.0  # a new scale changes every line, which is much for a slow link
_AXES = "gray"


@dataclass(frozen=True)
class Curve:
    letter: str
    """Written at the curve's end, so that colour is not all that tells it apart."""
    points: Sequence[tuple[float, float]]


def colour(letter: str) -> str:
    return SERIES[(int(letter) if letter.isdigit() else ord(letter) - ord("A")) % len(SERIES)]


class Chart(Titled):
    ALLOW_SELECT = False

    def __init__(self, *, id: str, empty: str) -> None:
        super().__init__(id=id)
        self._empty = empty
        self._curves: Sequence[Curve] = ()
        self._drawn: tuple[Sequence[Curve], Size] | None = None
        self._lines: list[Text] = []
        self._drawing = False

    def show(self, curves: Sequence[Curve]) -> None:
        self._curves = [curve for curve in curves if curve.points]
        if not self._drawing:
            self._drawing = True
            self.run_worker(self._draw())

    def on_resize(self) -> None:
        self.show(self._curves)

    def render_line(self, y: int) -> Strip:
        line = self._lines[y] if y < len(self._lines) else Text()
        strip = Strip(line.render(self.app.console)).apply_style(self.rich_style)
        return strip.adjust_cell_length(self.size.width, self.rich_style).simplify()

    async def _draw(self) -> None:
        while (wanted := (self._curves, self.size)) != self._drawn:
            curves, size = self._drawn = wanted
            lines = [Text(), text((f"  {self._empty}", DIM))]
            if curves and size.width > 12 and size.height > 3:
                lines = await off_thread(plot, curves, size)
            before, self._lines = self._lines, lines
            for y in range(size.height):
                if before[y : y + 1] != lines[y : y + 1]:
                    self.refresh(Region(0, y, size.width, 1))
            if curves and self.app.pulse.busy:  # type: ignore[attr-defined]
                await asyncio.sleep(_REST_SECONDS)
        self._drawing = False


def plot(curves: Sequence[Curve], size: Size) -> list[Text]:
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
    return list(Text.from_ansi(figure.build()).split())


def ticks(low: float, high: float, about: int, whole: bool = False) -> list[float]:
    """Round numbers from `low` or below to `high` or above."""
    rough = max((high - low or abs(high) / 10 or 1) / max(about, 2), float(whole))
    unit = 10 ** math.floor(math.log10(rough))
    step = next(unit * times for times in (1, 2, 5, 10) if unit * times >= rough)
    first = math.floor(low / step)
    return [step * n for n in range(first, max(math.ceil(high / step), first + 1) + 1)]


def _plotext(curve: Curve) -> str:
    return colour(curve.letter).replace("yellow", "orange")
