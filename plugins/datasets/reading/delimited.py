"""CSV and TSV: which delimiter a file has, and whether its quotes are quoting."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any

from workbench.api import InputError

from .. import archives
from . import grid
from .table import Layout, Quoting, Row, Rows, Table, head, remembered

DELIMITERS = {"tab": "\t", "semicolon": ";", "pipe": "|", "comma": ","}
Lines = Callable[[], Iterator[str]]

_DIALECTS: dict[Quoting, dict[str, Any]] = {
    "standard": {},
    "backslash": {"escapechar": "\\"},
    "off": {"quoting": csv.QUOTE_NONE},
}
_WELL_QUOTED = re.compile(r'"(?:[^"]++|"")*+"')


class _UnclosedQuote(InputError):
    pass


def read(name: str, lines: Lines, delimiter: str, layout: Layout, encoding: str) -> Table:
    def parsed(quoting: Quoting) -> Iterator[Row]:
        reader, ended = _reader(lines(), delimiter, quoting, strict=True), 0
        try:
            for row in reader:
                ended = reader.line_num
                yield row
        except csv.Error:
            raise _UnclosedQuote(
                f"Line {(layout.skip or 0) + ended + 1} of {name} opens a quote that is not "
                'closed at the end of its cell. Write a quote inside a text as "", or set '
                "quoting=off if quotes are ordinary characters."
            ) from None

    readings: dict[Quoting, Rows] = {quoting: partial(parsed, quoting) for quoting in _DIALECTS}
    if not layout.streamed:
        readings["standard"] = remembered(readings["standard"])
    quoting = layout.quoting or _quoting(lines, delimiter, readings)
    called = next((word for word, sign in DELIMITERS.items() if sign == delimiter), delimiter)
    detected = [f"{called}-separated", encoding]
    detected += [f"quoting={quoting}"] if quoting != "standard" else []
    return grid.table(name, readings[quoting], layout, *detected)


def fit(top: Sequence[str], delimiter: str) -> tuple[int, float]:
    """How many known names the header would have, and the share of rows of the usual width."""
    return max(_fit(head(_reader(top, delimiter, quoting))) for quoting in ("standard", "off"))


def one_column(lines: Lines) -> bool:
    """Whether every comma is inside quotes."""
    return _misfits(_reader(lines(), ",", "standard", strict=True), width=1) == 0


def _fit(rows: Sequence[Row]) -> tuple[int, float]:
    rows = [row for row in rows if "".join(row).strip()]
    wide = [row for row in rows if len(row) > 1]
    if not wide:
        return 0, 0
    width = grid.usual_width(wide)
    # Far down, a known name is only a word of some text, unless it heads rows like itself.
    share = sum(len(row) == width for row in wide) / len(rows)
    headers = rows[: grid.PREAMBLE if share > 0.5 else 1]
    brief = (row for row in headers if len(row) > 1 and all(len(c.split()) <= 4 for c in row))
    return max(map(grid.known_names, brief), default=0), share


def _quoting(lines: Lines, delimiter: str, readings: Mapping[Quoting, Rows]) -> Quoting:
    """Whichever reading leaves the fewest rows of an odd width, over the whole file."""
    if not any('"' in line for line in lines()):
        return "standard"
    width = max(grid.usual_width(head(_reader(lines(), delimiter, "standard"))), 1)
    misfits: dict[Quoting, float] = {"standard": _misfits(readings["standard"](), width)}
    if misfits["standard"] == 0 and (delimiter != "\t" or _well_quoted(lines, delimiter)):
        return "standard"
    if misfits["standard"] > 0:
        misfits["backslash"] = _misfits(readings["backslash"](), width)
    misfits["off"] = _misfits(readings["off"](), width)
    best = min(misfits, key=misfits.__getitem__)
    if best == "standard" and misfits["off"] == misfits["standard"] < float("inf"):
        return "standard" if _well_quoted(lines, delimiter) else "off"
    return best


def _well_quoted(lines: Lines, delimiter: str) -> bool:
    """A stray quote can pair up with one rows later. No quoting writer leaves such cells."""
    rows = _reader((line for line in lines() if '"' in line), delimiter, "off")
    return all(_WELL_QUOTED.fullmatch(cell) for row in rows for cell in row if '"' in cell)


def _misfits(rows: Iterable[Row], width: int) -> float:
    short = 0
    try:
        for row in rows:
            if len(row) != width:
                if "".join(row[width:]).strip():
                    return float("inf")
                short += 0 < len(row) < width
    except (csv.Error, _UnclosedQuote):
        return float("inf")
    return short


def _reader(lines: Iterable[str], delimiter: str, quoting: Quoting, strict: bool = False) -> Any:
    csv.field_size_limit(archives.SIZE_LIMIT - 1)
    spaces = delimiter != "\t"
    return csv.reader(
        lines, delimiter=delimiter, skipinitialspace=spaces, strict=strict, **_DIALECTS[quoting]
    )
