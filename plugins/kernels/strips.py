"""Strips: 104 neighbouring numbers of a row, as one value that lives in vector registers.

A weighted sum of rows then costs one load and one multiply-add for every eight numbers, where a
loop over arrays also loads and stores its running total. Thirteen vectors of eight leave three of
AVX2's sixteen registers free, and rows of 100, 200 and 300 fit with 4% of padding. The width of a
row is therefore not compiled in: one kernel serves every dimension.
"""

from functools import reduce
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model
from numpy.typing import NDArray

Table = NDArray[np.float32]
"""Rows that are a whole number of strips wide."""

_LANES, _VECTORS, _CACHE_LINE = 8, 13, 64
WIDTH = _LANES * _VECTORS

_INT = ir.IntType(32)
_VECTOR = ir.VectorType(ir.FloatType(), _LANES)
_STRIP = ir.ArrayType(_VECTOR, _VECTORS)
_FUSED = ("contract",)


def padded(rows: int, size: int) -> Table:
    """A table of zeros for vectors of `size`, which starts on a cache line."""
    width = -(-size // WIDTH) * WIDTH
    memory = np.zeros(rows * width + _CACHE_LINE, np.float32)
    start = -memory.ctypes.data % _CACHE_LINE // memory.itemsize
    return memory[start : start + rows * width].reshape(rows, width)


class _Strip(types.Type):
    pass


@register_model(_Strip)
class _StripModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: _Strip) -> None:
        super().__init__(manager, kind, _STRIP)


_strip = _Strip("Strip")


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
        sums = [
            builder.fadd(a, builder.fmul(scales, b, flags=_FUSED), flags=_FUSED)
            for a, b in _paired(builder, values[0], values[2])
        ]
        return cgutils.pack_array(builder, sums)

    return _strip(_strip, types.float32, _strip), emit


@intrinsic
def inner(typing: Any, left: Any, right: Any) -> Any:
    """The inner product."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        def add(a: Any, b: Any) -> Any:
            return builder.fadd(a, b, flags=_FUSED)

        products = [builder.fmul(a, b, flags=_FUSED) for a, b in _paired(builder, *values)]
        total = add(reduce(add, products[::2]), reduce(add, products[1::2]))
        for half in (4, 2, 1):
            low, high = list(range(half)), list(range(half, 2 * half))
            total = add(_shuffled(builder, total, low), _shuffled(builder, total, high))
        return builder.extract_element(total, _INT(0))

    return types.float32(_strip, _strip), emit


def _places(context: Any, builder: Any, kind: Any, table: Any, row: Any, strip: Any) -> list[Any]:
    """The address of each vector of a strip."""
    array = context.make_array(kind)(context, builder, table)
    column = builder.mul(strip, strip.type(WIDTH))
    start = cgutils.get_item_pointer(context, builder, kind, array, [row, column])
    first = builder.bitcast(start, _VECTOR.as_pointer())
    return [builder.gep(first, [_INT(k)]) for k in range(_VECTORS)]


def _paired(builder: Any, left: Any, right: Any) -> Any:
    vectors = (cgutils.unpack_tuple(builder, strip) for strip in (left, right))
    return zip(*vectors, strict=True)


def _shuffled(builder: Any, vector: Any, lanes: list[int]) -> Any:
    return builder.shuffle_vector(vector, vector, ir.VectorType(_INT, len(lanes))(lanes))
