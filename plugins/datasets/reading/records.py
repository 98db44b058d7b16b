"""Formats with typed values: JSON, JSON Lines, Parquet and spreadsheets."""

import io
import json
import zipfile
from collections.abc import Callable, Iterator
from itertools import chain, islice
from typing import Any

from workbench.api import InputError, unknown

from ..archives import check_size
from . import grid
from .delimited import Lines
from .source import Source
from .table import Layout, Row, Table, batches, rows_of

_KEYS_FROM = 10_000  # records
_decode = json.JSONDecoder(strict=False).decode


def json_lines(name: str, lines: Lines, layout: Layout, encoding: str) -> Table:
    def records() -> Iterator[Any]:
        for number, line in enumerate(lines(), layout.skip or 0):
            if line.strip():
                yield _parse(name, line.rstrip().removesuffix(","), number)

    return _table(name, records, "JSON Lines", encoding)


def json_document(name: str, lines: Lines, layout: Layout, encoding: str) -> Table:
    records = _records(_parse(name, "".join(lines()), layout.skip or 0))
    return _table(name, lambda: iter(records), "JSON", encoding)


def parquet(source: Source) -> Table:
    import pyarrow
    import pyarrow.parquet

    def columns() -> Iterator[dict[str, list[Any]]]:
        try:
            with source.binary() as file:
                reader = pyarrow.parquet.ParquetFile(file)
                for batch in reader.iter_batches(batch_size=4096, use_threads=False):
                    table = pyarrow.Table.from_batches([batch])
                    while any(map(pyarrow.types.is_struct, table.schema.types)):
                        table = table.flatten()
                    named = zip(table.column_names, table.columns, strict=True)
                    yield {name: _values(one) for name, one in named if not _holds_vectors(one)}
        except pyarrow.ArrowException:
            raise InputError(f"{source} is not a whole Parquet file. Export it again.") from None

    def rows() -> Iterator[Row]:
        return chain.from_iterable(rows_of(some.values()) for some in columns())

    return Table(str(source), list(next(columns(), ())), rows, ["Parquet"])


def _holds_vectors(column: Any) -> bool:
    """Embeddings are neither text nor label, and are often most of a file."""
    from pyarrow import types

    kind = column.type
    return types.is_nested(kind) and types.is_floating(getattr(kind, "value_type", kind))


def _values(column: Any) -> list[Any]:
    """Arrow writes fractions as `cell` does, many times sooner."""
    from pyarrow import compute, types

    if types.is_floating(column.type):
        column = compute.if_else(column.is_null(nan_is_null=True), "", column.cast("string"))
    return column.to_pylist()


def spreadsheet(source: Source, layout: Layout) -> Table:
    import python_calamine as calamine

    with source.binary() as file:
        content = io.BytesIO(file.read())
        if zipfile.is_zipfile(content):
            parts = zipfile.ZipFile(content).infolist()
            check_size(str(source), sum(part.file_size for part in parts))
    try:
        content.seek(0)
        book = calamine.load_workbook(content)
        if layout.sheet and layout.sheet not in book.sheet_names:
            raise unknown(f"sheet of {source}:", layout.sheet, book.sheet_names)
        names = [layout.sheet] if layout.sheet else book.sheet_names
        sheets = (book.get_sheet_by_name(name, load_merged_cells=False) for name in names)
        sheet = max(sheets, key=lambda sheet: (sheet.width > 1, sheet.height))
    except calamine.CalamineError as error:
        raise InputError(f"Cannot read {source} ({error}). Save it again as xlsx.") from None
    cells = list(rows_of(zip(*sheet.to_python(skip_empty_area=False), strict=True)))
    among = f", the longest of {len(book.sheet_names)}" * (len(book.sheet_names) > 1)
    called = f'sheet "{sheet.name}"{"" if layout.sheet else among}'
    return grid.table(str(source), lambda: islice(cells, layout.skip, None), layout, called)


def _parse(name: str, text: str, lines_before: int) -> Any:
    try:
        return _decode(text)
    except json.JSONDecodeError as error:
        line = lines_before + error.lineno
        raise InputError(f"Line {line} of {name} is not valid JSON: {error.msg}.") from None
    except (RecursionError, ValueError):
        raise InputError(f"{name} has JSON that is nested too deep or too long a number.") from None


def _records(document: Any) -> list[Any]:
    """The rows of a JSON document, in the shapes that pandas and web services write."""
    if not isinstance(document, dict):
        return document if isinstance(document, list) else [document]
    match document:
        case {"columns": [*names], "data": [[*_], *_] as rows}:
            return [dict(zip(names, row, strict=False)) for row in rows]
    lists = {key: value for key, value in document.items() if isinstance(value, list) and value}
    wrapped = {key: rows for key, rows in lists.items() if isinstance(rows[0], dict)}
    if len(wrapped) == 1:
        return wrapped.popitem()[1]
    if wrapped:  # {"train": [...], "test": [...]}
        return [{"split": key, **_flat(row)} for key, rows in wrapped.items() for row in rows]
    if lists and not grid.known_names(list(lists)):  # {"spam": [...], "ham": [...]}
        return [{"text": text, "label": key} for key, texts in lists.items() for text in texts]
    columns = {key: dict(enumerate(values)) for key, values in lists.items()}
    columns = columns or {key: value for key, value in document.items() if isinstance(value, dict)}
    if not columns:
        return [document]
    if len(columns) > max(map(len, columns.values())) and not grid.known_names(list(columns)):
        return list(columns.values())  # records by their ids
    index = dict.fromkeys(row for column in columns.values() for row in column)
    return [{key: column.get(row) for key, column in columns.items()} for row in index]


def _table(name: str, records: Callable[[], Iterator[Any]], *detected: str) -> Table:
    keys = (key for record in islice(records(), _KEYS_FROM) for key in _flat(record))
    columns = list(dict.fromkeys(keys))

    def rows() -> Iterator[Row]:
        for batch in batches(map(_flat, records())):
            yield from rows_of([flat.get(key) for flat in batch] for key in columns)

    return Table(name, columns, rows, detected)


def _flat(record: Any) -> dict[str, Any]:
    """Nested keys are joined by dots, and the items of a list go by their numbers."""
    if isinstance(record, list):
        return {str(number): value for number, value in enumerate(record, 1)}
    if not isinstance(record, dict):
        return {"text": record}
    if dict not in map(type, record.values()):
        return record
    flat = {}
    for key, value in record.items():
        if isinstance(value, dict):
            flat.update({f"{key}.{inner}": item for inner, item in _flat(value).items()})
        else:
            flat[key] = value
    return flat
