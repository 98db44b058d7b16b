"""Strips: 104 neighbouring numbers of a row, as one value that lives in vector registers.

A weighted sum of rows then costs one load and one multiply-add for every eight numbers, where a
loop over arrays also loads and stores its running total. Thirteen vectors of eight leave three of
AVX2's sixteen registers free, and rows of 100, 200 and 300 fit with 4% of padding. The width of a
row is therefore not compiled in: one kernel serves every dimension.
"""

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
        scales = _shuffled(builder, single, [0] * _LANES)
        totals, terms = (cgutils.unpack_tuple(builder, strip) for strip in values[::2])
        sums = [_fused(builder, a, scales, b) for a, b in zip(totals, terms, strict=True)]
        return cgutils.pack_array(builder, sums)

    return _strip(_strip, types.float32, _strip), emit


@intrinsic
def inner(typing: Any, source: Any, row: Any, table: Any, others: Any) -> Any:
    """The inner products of a whole row with a tuple of others.

    One product alone is a chain of additions, each waiting for the last; several fill the gaps.
    """

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        ids = cgutils.unpack_tuple(builder, values[3])
        sums = [[cgutils.alloca_once_value(builder, _VECTOR(None)) for _ in "ab"] for _ in ids]
        width = builder.extract_value(
            context.make_array(table)(context, builder, values[2]).shape, 1
        )
        with cgutils.for_range(builder, builder.udiv(width, width.type(WIDTH))) as loop:
            mine = _places(context, builder, source, values[0], values[1], loop.index)
            theirs = [_places(context, builder, table, values[2], j, loop.index) for j in ids]
            for k, place in enumerate(mine):
                held = builder.load(place, align=4)
                for pair, places in zip(sums, theirs, strict=True):
                    total, other = builder.load(pair[k % 2]), builder.load(places[k], align=4)
                    builder.store(_fused(builder, total, held, other), pair[k % 2])
        products = [_summed(builder, builder.fadd(*map(builder.load, pair))) for pair in sums]
        return cgutils.pack_array(builder, products)

    ids = types.UniTuple(types.intp, len(others))
    return types.UniTuple(types.float32, len(others))(source, types.intp, table, ids), emit


def _places(context: Any, builder: Any, kind: Any, table: Any, row: Any, strip: Any) -> list[Any]:
    """The address of each vector of a strip."""
    array = context.make_array(kind)(context, builder, table)
    column = builder.mul(strip, strip.type(WIDTH))
    start = cgutils.get_item_pointer(context, builder, kind, array, [row, column])
    first = builder.bitcast(start, _VECTOR.as_pointer())
    return [builder.gep(first, [_INT(k)]) for k in range(_VECTORS)]


def _fused(builder: Any, total: Any, left: Any, right: Any) -> Any:
    return builder.fadd(total, builder.fmul(left, right, flags=["contract"]), flags=["contract"])


def _summed(builder: Any, vector: Any) -> Any:
    for half in (4, 2, 1):
        halves = (list(range(start, start + half)) for start in (0, half))
        vector = builder.fadd(*(_shuffled(builder, vector, lanes) for lanes in halves))
    return builder.extract_element(vector, _INT(0))


def _shuffled(builder: Any, vector: Any, lanes: list[int]) -> Any:
    return builder.shuffle_vector(vector, vector, ir.VectorType(_INT, len(lanes))(lanes))
