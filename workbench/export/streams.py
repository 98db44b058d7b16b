"""Texts from a file, and predictions or vectors to one, a batch at a time."""

import csv
import json
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from itertools import chain
from typing import IO, Any

import numpy as np
from scipy import sparse

from workbench.analysis.tables import spreadsheet_cell
from workbench.errors import InputError
from workbench.export.model import BATCH, Model, batches
from workbench.text import one_line

Batches = Iterable[list[str]]
_MOST_DENSIFIED_BYTES = 2e9


def read(dataset: Any, model: Model, tell: Callable[[str], None]) -> Batches:
    """The data set's texts, by default from the columns that the model was trained on."""
    if not hasattr(dataset, "stream"):
        return batches(dataset.load().texts)
    trained = model.card.text_columns
    # A column's number may not hold in a file that lacks the labels.
    if not dataset.text and trained and not any(map(str.isdecimal, trained)):
        dataset.text = trained
        try:
            dataset.text_columns()
        except InputError:
            if len(trained) > 1:
                raise  # a part of the text would quietly give worse answers
            dataset.text = []
    dataset.text = dataset.text_columns()
    tell(dataset.account())
    return dataset.stream(BATCH)


def write_predictions(model: Model, texts: Batches, out: IO[str], form: str) -> int:
    """As "csv" or "jsonl". Returns the number of rows."""
    classes = [one_line(label) for label in model.classes] if out.isatty() else model.classes
    cells = [spreadsheet_cell(label) for label in classes]
    table, count = csv.writer(out, lineterminator="\n"), 0
    for batch in _at_least_one(texts):
        shares = model.predict_proba(batch)
        rows = enumerate(zip(shares.argmax(axis=1).tolist(), shares.round(6).tolist()), count)  # noqa: B905
        if form == "csv":
            if not count:
                table.writerow(["row", "label", "probability", *(f"p_{c}" for c in classes)])
            table.writerows([row, cells[best], each[best], *each] for row, (best, each) in rows)
        else:
            for row, (best, each) in rows:
                record = {"row": row, "label": model.classes[best], "probability": each[best]}
                record["probabilities"] = dict(zip(model.classes, each, strict=True))
                out.write(json.dumps(record) + "\n")
        count += len(batch)
        out.flush()
    return count


def write_npy(model: Model, texts: Batches, out: IO[bytes]) -> tuple[int, int]:
    """A float32 matrix, to a file that can seek. Returns its shape."""
    rows = width = 0

    def header() -> None:  # NumPy pads it, so that the number of rows can grow in place
        fields = {"descr": "<f4", "fortran_order": False, "shape": (rows, width)}
        np.lib.format.write_array_header_1_0(out, fields)

    for block in map(model.embed, _at_least_one(texts)):
        width = block.shape[1]
        if not out.tell():
            header()
        rows += block.shape[0]
        if sparse.issparse(block) and 4 * rows * width > _MOST_DENSIFIED_BYTES:
            raise InputError(
                f"These vectors are sparse and {width:,} wide, so .npy would take over "
                f"{_MOST_DENSIFIED_BYTES / 1e9:g} GB. Write .parquet, which keeps them sparse."
            )
        step = max(2**22 // width, 1)
        for start in range(0, block.shape[0], step):
            piece = block[start : start + step]
            out.write(piece.toarray() if sparse.issparse(piece) else piece)
    out.seek(0)
    header()
    return rows, width


def write_parquet(model: Model, texts: Batches, out: IO[bytes]) -> tuple[int, int]:
    """A column `vector`, or if sparse `indices` and `values`. Returns the matrix's shape."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    rows, writer = 0, None
    with ExitStack() as stack:
        for block in map(model.embed, _at_least_one(texts)):
            count, width = block.shape
            columns = {"row": pa.array(np.arange(rows, rows + count))}
            if sparse.issparse(block):
                starts, indices = block.indptr.astype(np.int32), block.indices.astype(np.int32)
                columns["indices"] = pa.ListArray.from_arrays(starts, indices)
                columns["values"] = pa.ListArray.from_arrays(starts, block.data)
            else:
                columns["vector"] = pa.FixedSizeListArray.from_arrays(block.ravel(), width)
            table = pa.table(columns, metadata={"width": str(width)})
            writer = writer or stack.enter_context(pq.ParquetWriter(out, table.schema))
            writer.write_table(table)
            rows += count
    return rows, width


def _at_least_one(texts: Batches) -> Batches:
    """So that no texts give a file with a header and no rows."""
    remaining = iter(texts)
    return chain([next(remaining, [])], remaining)
