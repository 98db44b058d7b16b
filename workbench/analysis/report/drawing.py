"""Panels of plots as SVG. Users' labels are drawn as text, never as mathematics."""

import io
import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TypeVar

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler

from workbench.text import one_line

T = TypeVar("T")

COLOURS = [
    matplotlib.color_sequences["tab20"][place] for place in (*range(0, 20, 2), *range(1, 20, 2))
]
_LONGEST_LABEL = 44
_MOST_PANELS = 12
_LEAST_RATIO = 6
_STYLE = {
    "text.parse_math": False,
    "svg.fonttype": "none",  # the browser has fonts for every script
    "svg.hashsalt": "workbench",
    "font.size": 9,
    "axes.titlesize": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.prop_cycle": cycler(color=COLOURS),
    "legend.frameon": False,
}


@dataclass(frozen=True)
class Picture:
    caption: str
    svg: str


def panels(
    caption: str,
    items: Mapping[str, T],
    draw: Callable[[Axes, T], None],
    *,
    across: int = 3,
    height: float = 2.8,
    legend: bool = False,
) -> list[Picture]:
    """A picture with a panel for each item, or none if there are no items.

    With `legend`, the panels share one, so they must colour a label alike.
    """
    if not items:
        return []
    if len(items) > _MOST_PANELS:
        caption += f" The first {_MOST_PANELS} of {len(items)} are shown."
    shown = list(items.items())[:_MOST_PANELS]
    across = min(across, len(shown))
    down = -(-len(shown) // across)
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():  # type: ignore[arg-type]
        warnings.simplefilter("ignore", UserWarning)  # glyphs that only the browser will need
        figure = Figure(figsize=(7.5 if across == 1 else 11, height * down), layout="constrained")
        for place, (title, item) in enumerate(shown, 1):
            axes = figure.add_subplot(down, across, place)
            axes.set_title(label(title))
            draw(axes, item)
        if legend:
            lines = {
                name: line
                for axes in figure.axes
                for line, name in zip(*axes.get_legend_handles_labels(), strict=True)
            }
            figure.legend(lines.values(), lines.keys(), loc="outside right upper")
        svg = io.StringIO()
        figure.savefig(svg, format="svg", metadata={"Date": None, "Creator": None})
    return [Picture(caption, svg.getvalue())]


def label(text: str) -> str:
    """Short enough for an axis. The space keeps a legend from hiding a name that starts with _."""
    text = one_line(text)
    text = text if len(text) <= _LONGEST_LABEL else f"{text[:24]}…{text[25 - _LONGEST_LABEL :]}"
    return " " * text.startswith("_") + text


def logarithmic(axes: Axes, *which: str) -> None:
    """Log scales with plain numbers, since the default ones are set as mathematics."""
    from matplotlib.ticker import LogLocator, NullFormatter

    for name in which:
        axes.set(**{f"{name}scale": "log"})
        axis = getattr(axes, f"{name}axis")
        low, high = axis.get_view_interval()
        # A narrow range would make noise look like a difference.
        widen = max(_LEAST_RATIO * low / high, 1) ** 0.5
        axes.set(**{f"{name}lim": (low / widen, high * widen)})
        axis.set_major_locator(LogLocator(subs=(1,) if high / low > 200 else (1, 2, 5)))
        axis.set_major_formatter(lambda value, _: f"{value:,g}" if value < 1e5 else f"{value:,.0f}")
        axis.set_minor_formatter(NullFormatter())
