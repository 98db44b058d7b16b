"""What every format is read into: named columns of strings."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Literal

Format = Literal["csv", "tsv", "xlsx", "json", "jsonl", "parquet", "fasttext", "labelled", "lines"]
Quoting = Literal["standard", "backslash", "none"]
Row = list[str]

HEAD = 1000
"""How many rows a file's layout is told from."""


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


@dataclass(frozen=True)
class Table:
    name: str
    columns: Sequence[str]
    rows: Callable[[], Iterator[Row]]
    """Reads the file again at each call. Every row has a cell for each column."""
    detected: Sequence[str] = ()
    """How it was read, as phrases: "CSV", "utf-8", "no header"."""


def head(rows: Iterable[Row]) -> list[Row]:
    return list(islice(rows, HEAD))


def stack(name: str, tables: Sequence[Table]) -> Table:
    """The rows of several tables, with their columns matched by name."""
    if len(tables) == 1:
        return tables[0]
    columns = list(dict.fromkeys(column for table in tables for column in table.columns))

    def rows() -> Iterator[Row]:
        for table in tables:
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


def words(name: str) -> list[str]:
    """The words of a name, in lower case: `ReviewText` and `review_text` have the same."""
    return re.findall(r"[^\W\d_]+|\d+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())
