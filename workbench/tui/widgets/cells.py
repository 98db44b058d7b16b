"""Styled text. All that the app shows passes through here, so that none is markup or a code."""

from collections.abc import Iterator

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
    return cell if isinstance(cell, str) else "".join(part for part, _ in spans(cell))


def width(cell: Cell) -> int:
    return cell_len(one_line(plain(cell)))


def text(*cells: Cell) -> Text:
    """Running text, whose line breaks stay."""
    return Text.assemble(*((printable(part), style) for c in cells for part, style in spans(c)))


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


def bar(share: float, length: int, style: str = ACCENT) -> list[Span]:
    filled = round(length * min(max(share, 0), 1))
    return [("━" * filled, style), ("─" * (length - filled), DIM)]


def percent(share: float | None) -> str:
    return "" if share is None else f"{100 * share:.1f}"
