"""Styled text. All that the app shows passes through here, so that none is markup or a code."""

from collections.abc import Iterator
from functools import lru_cache

from rich.cells import cell_len, set_cell_size
from rich.segment import Segment
from rich.style import Style
from rich.text import Text

from workbench.text import one_line, printable
from workbench.tui.theme import ACCENT, DIM

Span = tuple[str, str]
"""Text, and its style."""
Cell = str | Span | list[Span]


def spans(cell: Cell) -> list[Span]:
    return [(cell, "")] if isinstance(cell, str) else [cell] if isinstance(cell, tuple) else cell


def plain(cell: Cell) -> str:
    if isinstance(cell, list):
        return "".join([part for part, _ in cell])
    return cell if isinstance(cell, str) else cell[0]


def width(cell: Cell) -> int:
    shown = plain(cell)
    return len(shown) if shown.isascii() and shown.isprintable() else cell_len(one_line(shown))


def text(*cells: Cell) -> Text:
    """Running text, whose line breaks stay."""
    return Text.assemble(*((printable(part), style) for c in cells for part, style in spans(c)))


def heading(title: str) -> Text:
    return text((f"\n{title}", "bold blue"))


def segments(cell: Cell, room: int, base: Style) -> Iterator[Segment]:
    """One line of at most `room` cells, cut with an ellipsis."""
    cut = width(cell) > room
    for part, style in spans(cell):
        shown = one_line(part)
        styled = base + Style.parse(style) if style else base
        if cut and cell_len(shown) >= room:
            yield Segment(set_cell_size(shown, room - 1) + "…" if room > 0 else "", styled)
            return
        room -= cell_len(shown)
        yield Segment(shown, styled)


@lru_cache(4096)
def padded(cell: tuple[Span, ...], room: int, right: bool, base: Style) -> tuple[Segment, ...]:
    """A table's cell: `room` wide and a space more on each side, in its first span's style."""
    drawn = list(segments(list(cell), room, base))
    fill, spare = drawn[0].style if drawn else base, room - Segment.get_line_length(drawn)
    before, after = (spare + 1, 1) if right else (1, spare + 1)
    return tuple(
        Segment.simplify([Segment(" " * before, fill), *drawn, Segment(" " * after, fill)])
    )


def bar(share: float, length: int, style: str = ACCENT) -> list[Span]:
    filled = round(length * min(max(share, 0), 1))
    return [("━" * filled, style), ("─" * (length - filled), DIM)]


def percent(share: float | None) -> str:
    return "" if share is None else f"{100 * share:.1f}"
