"""Rows of cells, as in a CSV file or a sheet: finding the header and the data under it."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import islice

from workbench.api import InputError

from .names import role
from .table import Layout, Row, Table, head

PREAMBLE = 20
"""The most rows of titles and export details that a header is looked for under."""

_NUMBER = re.compile(r"[-+]?[\d.,]*\d")


def table(name: str, grid: Callable[[], Iterator[Row]], layout: Layout, *detected: str) -> Table:
    """`grid` gives the rows that are left after `layout.skip`."""
    top = head(grid())
    at = _header(top, layout)
    if at is None:
        header, start = [""] * usual_width(top), 0
        detected += ("no header",)
    else:
        header, start = top[at], at + 1
        detected += (f"header in row {(layout.skip or 0) + start}",) if at else ()
        header = ["", *header] if _has_row_names(header, top[start:]) else header
    width = len(header)

    def rows() -> Iterator[Row]:
        for number, row in enumerate(islice(grid(), start, None), (layout.skip or 0) + start + 1):
            if len(row) != width:
                if width > 1 and not _filled(row):
                    continue
                if _filled(row[width:]):
                    raise InputError(
                        f"Row {number} of {name} has {len(row)} cells, where {width} were "
                        "expected. Put quotes round a text that holds the delimiter, or set "
                        "delimiter, quoting or skip."
                    )
                row = (row + [""] * width)[:width]
            if (
                at is None or width == 1 or row != header
            ):  # files that were joined repeat their header
                yield row

    return Table(name, _columns(header), rows, detected)


def usual_width(rows: Sequence[Row]) -> int:
    widths = Counter(len(row) for row in rows if _filled(row))
    return max(widths, key=lambda width: (widths[width], width), default=1)


def known_names(row: Row) -> int:
    """How many of the text and label columns this row would name, were it the header."""
    return len({role(value) for value in row if len(value) < 40} & {"text", "label"})


def is_name(line: str, below: Sequence[str] = ()) -> bool:
    """Whether the first line of a single column is its header, rather than its first text.

    Any word will do where the texts `below` it are given, and nearly all of them are longer.
    """
    if not (name := re.fullmatch(r'"?\w+( \w+)?"?', line.strip())):
        return False
    stands_out = sum(len(text.split()) > 2 for text in below) > 0.9 * len(below)
    known = role(line) == "text"
    return (known and stands_out) if name[1] else (known or stands_out)


def _header(top: Sequence[Row], layout: Layout) -> int | None:
    filled = [at for at, row in enumerate(top) if _filled(row)]
    if layout.header is False or not filled:
        return None
    first = filled[0]
    candidates = [first]
    if layout.skip is None:
        # A title, or a row of export details, is narrower than the table.
        usual = Counter(_filled(top[at]) for at in filled).most_common(1)[0][0]
        least = max(min(usual, 2), usual * 0.6)
        wide = [at for at in filled[:PREAMBLE] if _filled(top[at]) >= least] or [first]
        # Without labels, nothing but its names tells a header from a row after a gap.
        gaps = {at for at in wide[1:] if layout.has_labels and not _filled(top[at - 1])}
        later = (at for at in wide[1:] if at in gaps or known_names(top[at]))
        candidates = [wide[0], *(later if usual > 1 else ())]
    likely = [at for at in candidates if _reads_as_names(top[at], top[first:at], top[at + 1 :])]
    if not likely:
        return candidates[0] if layout.header else None

    def merit(at: int) -> tuple[int, bool]:
        return known_names(top[at]), not _filled(top[at - 1] if at else []) and at > first

    best = max(likely, key=merit)
    # Only a row with known names may outrank a first row that has some too.
    return likely[0] if known_names(top[likely[0]]) >= max(known_names(top[best]), 1) else best


def _reads_as_names(row: Row, above: Sequence[Row], below: Sequence[Row]) -> bool:
    if known_names(row) == 2 and not any(_NUMBER.fullmatch(value) for value in row):
        return True
    numbers = row if row[0] else row[1:]
    if len(numbers) > 1 and numbers == list(map(str, range(len(numbers)))):
        return True  # what pandas calls columns that have no names
    repeated = {
        ours
        for other in (*above, *below)
        if other != row
        for ours, theirs in zip(row, other, strict=False)
        if ours.strip().lower() == theirs.strip().lower() != ""
    }
    if repeated:  # a column's name is not among its values, but for `text,spam` over spam and ham
        return not above and any(v.isalpha() and role(v) == "text" for v in set(row) - repeated)
    if len(row) == 1:
        return is_name(row[0], [other[0] for other in below if _filled(other)])
    if known_names(row) and not above:
        return not _NUMBER.fullmatch(row[0])
    # A survey's columns are named by its questions.
    brief = all(len(value.split()) <= 4 or value.rstrip().endswith("?") for value in row)
    return brief and not any(_NUMBER.fullmatch(value.strip()) for value in row)


def _has_row_names(header: Row, below: Sequence[Row]) -> bool:
    """R numbers the rows, and leaves that column out of the header."""
    numbers = {row[0] for row in below if len(row) == len(header) + 1 and row[0].isdigit()}
    return (
        len(numbers) == len(below) > 5
        and any(row[-1] for row in below)
        and role(header[0]) != "other"
    )


def _columns(header: Row) -> list[str]:
    """Distinct names. A column without one goes by its number."""
    columns: dict[str, None] = {}
    for number, value in enumerate(header, 1):
        name = value.strip(" \t\n\xa0\ufeff") or str(number)
        columns[f"{name} ({number})" if name in columns else name] = None
    return list(columns)


def _filled(row: Row) -> int:
    return sum(bool(value.strip()) for value in row)
