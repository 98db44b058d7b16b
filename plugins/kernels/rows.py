"""Operations on whole rows of padded tables."""

from functools import partial

import numpy as np
from numpy.typing import NDArray

from .jit import inlined
from .strips import WIDTH, Table, inner, load, plus, prefetch, store, zeros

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
def dots(scores: Numbers, source: Table, row: int, table: Table, ids: Ids) -> None:
    """scores[j] = source[row] · table[ids[j]]"""
    for strip in range(table.shape[1] // WIDTH):
        held = load(source, row, strip)
        for j in range(len(ids)):
            part = inner(held, load(table, ids[j], strip))
            scores[j] = scores[j] + part if strip else part


@operation
def mix(target: Table, row: int, keep: bool, weights: Numbers, table: Table, ids: Ids) -> None:
    """target[row] = Σ weights[j] table[ids[j]], on top of what it holds if `keep`"""
    for strip in range(table.shape[1] // WIDTH):
        total = load(target, row, strip) if keep else zeros()
        for j in range(len(ids)):
            total = plus(total, weights[j], load(table, ids[j], strip))
        store(target, row, strip, total)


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
