"""How kernels are compiled."""

from collections.abc import Callable
from typing import Any

import numba

# Sums may be reordered and fused, which lets loops vectorise; NaN and infinity keep their meaning.
_FLAGS = {
    "nogil": True,
    "error_model": "numpy",
    "fastmath": {"reassoc", "contract", "arcp", "nsz", "afn"},
}


def kernel(function: Callable[..., Any]) -> Any:
    """A loop that Python calls. Its machine code is kept on disk."""
    return numba.njit(cache=True, **_FLAGS)(function)


def inlined(function: Callable[..., Any]) -> Any:
    """An operation that kernels are built from."""
    return numba.njit(forceinline=True, **_FLAGS)(function)
