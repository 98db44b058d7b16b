"""How kernels are compiled, and where their machine code is kept."""

import hashlib
import inspect
import os
import re
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba

# Sums may be reordered and fused, which lets loops vectorise; NaN and infinity keep their meaning.
_FLAGS: dict[str, Any] = {
    "nogil": True,
    "error_model": "numpy",
    "fastmath": {"reassoc", "contract", "arcp", "nsz", "afn"},
    "no_cfunc_wrapper": True,
}


def kernel(function: Callable[..., Any], **flags: Any) -> Any:
    """A loop that Python calls. Its machine code is kept on disk wherever that can be done.

    numba tries `NUMBA_CACHE_DIR`, the source's folder and the user's cache folder. Then comes
    `WORKBENCH_CACHE`; where nothing is writable, each process compiles for itself.
    """
    # numba names the cache's files after the function, and watches only the function's own file.
    function.__qualname__ += "_" + _stamp(Path(inspect.getfile(function)))
    compiled = numba.njit(**_FLAGS, **flags)(function)
    chosen, spare = numba.config.CACHE_DIR, os.environ.get("WORKBENCH_CACHE")  # type: ignore[attr-defined]
    try:
        for folder in [chosen, str(Path(spare, "kernels"))] if spare else [chosen]:
            numba.config.CACHE_DIR = folder  # type: ignore[attr-defined]
            with suppress(RuntimeError):
                compiled.enable_caching()
                break
    finally:
        numba.config.CACHE_DIR = chosen  # type: ignore[attr-defined]
    return compiled


def inlined(function: Callable[..., Any], **flags: Any) -> Any:
    """An operation that kernels are built from."""
    return numba.njit(forceinline=True, **_FLAGS, **flags)(function)


@cache
def _stamp(path: Path) -> str:
    """A hash of a source file and of the neighbours that it imports, directly or not."""
    source = path.read_text("utf-8")
    names = re.findall(r"^from \.(\w+) import", source, re.MULTILINE)
    imported = [_stamp(path.with_name(f"{name}.py")) for name in names]
    return hashlib.blake2b("".join([source, *imported]).encode(), digest_size=6).hexdigest()
