"""Strips: 104 neighbouring numbers of a row, as one value that lives in vector registers.

A weighted sum of rows then costs one load and one multiply-add for every eight numbers, where a
loop over arrays also loads and stores its running total. Thirteen vectors of eight leave three of
AVX2's sixteen registers free, and rows of 100, 200 and 300 fit with 4% of padding. The width of a
row is therefore not compiled in: one kernel serves every dimension.
"""

from functools import partial, reduce
from itertools import product
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.extending import models, register_model
from numpy.typing import NDArray

Table = NDArray[np.float32]
"""Rows that are a whole number of strips wide."""

_LANES, _VECTORS, _CACHE_LINE = 8, 13, 64
WIDTH = _LANES * _VECTORS

intrinsic: Any = extending.intrinsic  # its stubs would have callers pass the typing context

_INT = ir.IntType(32)
_VECTOR = ir.VectorType(ir.FloatType(), _LANES)
_STRIP = ir.ArrayType(_VECTOR, _VECTORS)


def padded(rows: int, size: int) -> Table:
    """A table of zeros for vectors of `size`, which starts on a cache line."""
    width = -(-size // WIDTH) * WIDTH
    memory = np.zeros(rows * width + _CACHE_LINE, np.float32)
    start = -memory.ctypes.data % _CACHE_LINE // memory.itemsize
    return memory[start : start + rows * width].reshape(rows, width)


class Strip(types.Type):
    pass


@register_model(Strip)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Strip) -> None:
        super().__init__(manager, kind, _STRIP)


_strip = Strip("Strip")


@intrinsic
def zeros(typing: Any) -> Any:
    return _strip(), lambda context, builder, signature, values: _STRIP(None)


@intrinsic
def load(typing: Any, table: Any, row: Any, strip: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        places = _places(context, builder, table, *values)
        return cgutils.pack_array(builder, [builder.load(place, align=4) for place in places])

    return _strip(table, types.intp, types.intp), emit


@intrinsic
def store(typing: Any, table: Any, row: Any, strip: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        places = _places(context, builder, table, *values[:3])
        for vector, place in zip(cgutils.unpack_tuple(builder, values[3]), places, strict=True):
            builder.store(vector, place, align=4)

    return types.void(table, types.intp, types.intp, _strip), emit


@intrinsic
def prefetch(typing: Any, table: Any, row: Any, strip: Any) -> Any:
    """Start to bring a strip into the cache, without waiting for it."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, _INT, _INT, _INT])
        request = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        reading, keep, data = _INT(0), _INT(3), _INT(1)
        for place in _places(context, builder, table, *values)[::2]:
            builder.call(request, [builder.bitcast(place, cgutils.voidptr_t), reading, keep, data])

    return types.void(table, types.intp, types.intp), emit


@intrinsic
def plus(typing: Any, total: Any, scale: Any, term: Any) -> Any:
    """total + scale × term."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        single = builder.insert_element(_VECTOR(None), values[1], _INT(0))
        scales = _shuffled(builder, single, single, [0] * _LANES)
        totals, terms = (cgutils.unpack_tuple(builder, strip) for strip in values[::2])
        sums = [_fused(builder, a, scales, b) for a, b in zip(totals, terms, strict=True)]
        return cgutils.pack_array(builder, sums)

    return _strip(_strip, types.float32, _strip), emit


@intrinsic
def inner(typing: Any, scores: Any, at: Any, source: Any, rows: Any, table: Any, three: Any) -> Any:
    """From `at` on, scores[i, j] = source[rows[i]] · table[three[j]], for a tuple of whole `rows`.

    One product alone is a chain of additions, each waiting for the last. Several fill the gaps,
    and use each load more than once. A single row makes two chains of each of its products.
    """
    pairs, chains = list(product(range(len(rows)), range(3))), 1 if len(rows) > 1 else 2

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        (top, left), mine, theirs = (cgutils.unpack_tuple(builder, each) for each in values[1::2])
        zero = partial(cgutils.alloca_once_value, builder, _VECTOR(None))
        sums = [[[zero() for _ in range(chains)] for _ in theirs] for _ in mine]
        shape = context.make_array(table)(context, builder, values[4]).shape
        width = builder.extract_value(shape, 1)
        with cgutils.for_range(builder, builder.udiv(width, width.type(WIDTH))) as strip:
            xs = [_places(context, builder, source, values[2], i, strip.index) for i in mine]
            ys = [_places(context, builder, table, values[4], j, strip.index) for j in theirs]
            for k, (i, j) in product(range(_VECTORS), pairs):
                x, y = builder.load(xs[i][k], align=4), builder.load(ys[j][k], align=4)
                total = sums[i][j][k % chains]
                builder.store(_fused(builder, builder.load(total), x, y), total)
        for i, line in enumerate(sums):
            totals = _summed(builder, *(reduce(builder.fadd, map(builder.load, s)) for s in line))
            start = _place(context, builder, scores, values[0], builder.add(top, top.type(i)), left)
            builder.store(totals, builder.bitcast(start, totals.type.as_pointer()), align=4)

    at, rows, three = (types.UniTuple(types.intp, len(each)) for each in (at, rows, three))
    return types.void(scores, at, source, rows, table, three), emit


def _place(context: Any, builder: Any, kind: Any, table: Any, row: Any, column: Any) -> Any:
    array = context.make_array(kind)(context, builder, table)
    return cgutils.get_item_pointer(context, builder, kind, array, [row, column])


def _places(context: Any, builder: Any, kind: Any, table: Any, row: Any, strip: Any) -> list[Any]:
    """The address of each vector of a strip."""
    start = _place(context, builder, kind, table, row, builder.mul(strip, strip.type(WIDTH)))
    first = builder.bitcast(start, _VECTOR.as_pointer())
    return [builder.gep(first, [_INT(k)]) for k in range(_VECTORS)]


def _fused(builder: Any, total: Any, left: Any, right: Any) -> Any:
    return builder.fadd(total, builder.fmul(left, right, flags=["contract"]), flags=["contract"])


def _summed(builder: Any, a: Any, b: Any, c: Any) -> Any:
    """The totals of three vectors, as a vector of four: the last comes twice."""

    def folded(left: Any, right: Any, lanes: list[int], apart: int) -> Any:
        partners = [lane + apart for lane in lanes]
        return builder.fadd(*(_shuffled(builder, left, right, each) for each in (lanes, partners)))

    evens = [0, 2, 8, 10, 4, 6, 12, 14]  # in the order that stays within each half of a register
    halves = folded(folded(a, b, evens, 1), folded(c, c, evens, 1), evens, 1)
    return folded(halves, halves, [0, 1, 2, 3], 4)


def _shuffled(builder: Any, left: Any, right: Any, lanes: list[int]) -> Any:
    return builder.shuffle_vector(left, right, ir.VectorType(_INT, len(lanes))(lanes))
