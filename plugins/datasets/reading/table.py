"""What every format is read into: named columns of strings."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from typing import Literal, TypeVar

Format = Literal["csv", "tsv", "xlsx", "json", "jsonl", "parquet", "fasttext", "labelled", "lines"]
Quoting = Literal["standard", "backslash", "off"]  # in a spec, none stands for "detect it"
Row = list[str]
Rows = Callable[[], Iterator[Row]]
T = TypeVar("T")

HEAD = 1000
"""How many rows a file's layout is told from."""
_REMEMBERED_CELLS = 4_000_000  # about 250 MB beyond the texts themselves


@dataclass(frozen=True)
class Layout:
    """What is known of a file beforehand. What is None is detected."""

    format: Format | None = None
    delimiter: str | None = None
    quoting: Quoting | None = None
    encoding: str | None = None
    skip: int | None = None
    header: bool | None = None
    sheet: str | None = None
    examined: int = 2**25
    """The bytes that the encoding is told from."""
    has_labels: bool = True
    """Otherwise a line's first word is not taken for a label without good evidence."""
    streamed: bool = True
    """Otherwise it must be within the size limit, and may be held in memory."""


@dataclass(frozen=True)
class Table:
    name: str
    columns: Sequence[str]
    rows: Rows
    """Starts again at each call. Every row has a cell for each column."""
    detected: Sequence[str] = ()
    """How it was read, as phrases: "CSV", "utf-8", "no header"."""


def head(rows: Iterable[Row]) -> list[Row]:
    return list(islice(rows, HEAD))


def batches(items: Iterator[T]) -> Iterator[list[T]]:
    while batch := list(islice(items, HEAD)):
        yield batch


def remembered(rows: Rows) -> Rows:
    """`rows`, from memory once they have been read to their end, unless they are too many."""
    whole: list[list[Row]] = []

    def read() -> Iterator[list[Row]]:
        kept, room = [], _REMEMBERED_CELLS
        for batch in batches(rows()):
            kept.append(batch)
            if (room := room - sum(map(len, batch))) < 0:
                kept.clear()
            yield batch
        whole[:] = kept

    return lambda: chain.from_iterable(whole or read())


def stack(name: str, tables: Sequence[Table]) -> Table:
    """The rows of several tables, with their columns matched by name."""
    if len(tables) == 1:
        return tables[0]
    columns = list(dict.fromkeys(column for table in tables for column in table.columns))

    def rows() -> Iterator[Row]:
        for table in tables:
            if table.columns == columns:
                yield from table.rows()
                continue
            for row in table.rows():
                cells = dict(zip(table.columns, row, strict=True))
                yield [cells.get(column, "") for column in columns]

    detected = dict.fromkeys(phrase for table in tables for phrase in table.detected)
    return Table(name, columns, rows, [f"{len(tables)} files", *detected])


class Joined(str):
    """A list's items. They make one text, but not one label."""


def cell(value: object) -> str:
    """A typed value as a person would write it. Missing ones, NaN included, are empty."""
    if isinstance(value, str):
        return value
    if value is None or value != value:
        return ""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, list):
        return Joined(" ".join(map(cell, value))) if value[1:] else "".join(map(cell, value))
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value)


def rows_of(columns: Iterable[Sequence[object]]) -> Iterator[Row]:
    """Columns of typed values, as rows of cells."""

    def cells(values: Sequence[object]) -> Iterable[str]:
        return map(str if {str, int}.issuperset(map(type, values)) else cell, values)

    return map(list, zip(*map(cells, columns), strict=True))


def words(name: str) -> list[str]:
    """The words of a name, in lower case: `ReviewText` and `review_text` have the same."""
    return re.findall(r"[^\W\d_]+|\d+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())
