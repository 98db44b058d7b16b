"""Operations on whole rows of padded tables."""

from functools import partial

import numpy as np
from numpy.typing import NDArray

from .jit import inlined
from .strips import WIDTH, Strip, Table, inner, load, plus, prefetch, store, zeros

Ids = NDArray[np.int32]
Numbers = NDArray[np.float32]

# These allocate nothing and Python never calls them, so they can do without reference counts
# (an atomic instruction for every array and call) and without a wrapper to compile.
operation = partial(inlined, _nrt=False, no_cpython_wrapper=True)


@operation
def fetch(table: Table, row: int) -> None:
    """Have the row in the cache by the time that it is needed."""
    for strip in range(table.shape[1] // WIDTH):
        prefetch(table, row, strip)


@operation
def dots(scores: Table, source: Table, rows: Ids, table: Table, ids: Ids) -> None:
    """scores[i, j] = source[rows[i]] · table[ids[j]]. `scores` needs three columns to spare."""
    last = len(ids) - 1
    for j in range(0, len(ids), 3):
        three = ids[j], ids[j + (j < last)], ids[j + 2 if j + 2 < last else last]
        for i in range(0, len(rows) - 2, 3):
            inner(scores, (i, j), source, (rows[i], rows[i + 1], rows[i + 2]), table, three)
        for i in range(len(rows) // 3 * 3, len(rows)):
            inner(scores, (i, j), source, (rows[i],), table, three)


@operation
def mix(total: Strip, weights: Numbers, table: Table, ids: Ids, strip: int) -> Strip:
    """total + Σ weights[j] table[ids[j]], in one strip"""
    for j in range(len(ids)):
        total = plus(total, weights[j], load(table, ids[j], strip))
    return total


@operation
def mean(target: Table, row: int, count: int, table: Table, ids: Ids) -> None:
    """target[row] = Σ table[ids[j]] / count"""
    share = 1 / count
    for strip in range(table.shape[1] // WIDTH):
        total = zeros()
        for j in range(len(ids)):
            total = plus(total, share, load(table, ids[j], strip))
        store(target, row, strip, total)


@operation
def add(target: Table, row: int, scale: float, source: Table, other: int) -> None:
    """target[row] += scale × source[other]"""
    for strip in range(target.shape[1] // WIDTH):
        total = plus(load(target, row, strip), scale, load(source, other, strip))
        store(target, row, strip, total)


@operation
def spread(table: Table, ids: Ids, scale: float, source: Table, row: int) -> None:
    """table[ids[j]] += scale × source[row]"""
    for strip in range(table.shape[1] // WIDTH):
        held = load(source, row, strip)
        for j in range(len(ids)):
            store(table, ids[j], strip, plus(load(table, ids[j], strip), scale, held))
