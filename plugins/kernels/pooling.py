"""Loops over the flat word ids of many documents."""

import numpy as np
from numpy.typing import NDArray

from .jit import kernel

Ids = NDArray[np.int32]
Offsets = NDArray[np.int64]
Matrix = NDArray[np.float32]


@kernel
def add_words(ids: Ids, offsets: Offsets, vectors: Matrix, rows: Matrix) -> None:
    """Add to each row the vectors of its document's words."""
    for document in range(len(rows)):
        for position in range(offsets[document], offsets[document + 1]):
            word = ids[position]
            for k in range(rows.shape[1]):
                rows[document, k] += vectors[word, k]


@kernel
def raise_to_words(ids: Ids, offsets: Offsets, vectors: Matrix, rows: Matrix) -> None:
    """Raise each entry of each row to the largest among its document's words."""
    for document in range(len(rows)):
        for position in range(offsets[document], offsets[document + 1]):
            word = ids[position]
            for k in range(rows.shape[1]):
                held, offered = rows[document, k], vectors[word, k]
                rows[document, k] = offered if offered > held else held


@kernel
def count_documents(ids: Ids, offsets: Offsets, last: Offsets, counts: Offsets) -> None:
    """Count the documents that hold each word. `last`, where it was last seen, starts at -1."""
    for document in range(len(offsets) - 1):
        for position in range(offsets[document], offsets[document + 1]):
            word = ids[position]
            counts[word] += last[word] != document
            last[word] = document
