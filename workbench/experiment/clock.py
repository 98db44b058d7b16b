"""A clock that stands still while modules are imported and kernels are compiled.

A worker pays for those once. Charged to a method, they would make whichever runs first look
many times dearer than it is.
"""

import builtins
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any


class _Stopwatch:
    """Its stops may nest, and may come from any thread."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._stops = 0
        self._lost = self._stopped_at = 0.0

    def read(self) -> float:
        with self._lock:
            return (self._stopped_at if self._stops else time.perf_counter()) - self._lost

    def stop(self) -> None:
        with self._lock:
            if not self._stops:
                self._stopped_at = time.perf_counter()
            self._stops += 1

    def resume(self) -> None:
        with self._lock:
            self._stops -= 1
            if not self._stops:
                self._lost += time.perf_counter() - self._stopped_at


_watch = _Stopwatch()
now = _watch.read


@contextmanager
def discounting() -> Iterator[None]:
    """Within this, `now` leaves out imports, and compilation by numba."""
    plain = builtins.__import__

    def importing(*args: Any, **keywords: Any) -> Any:
        _watch.stop()
        try:
            return plain(*args, **keywords)
        finally:
            _watch.resume()
            _listen_if_loaded()

    _listen_if_loaded()
    builtins.__import__ = importing
    try:
        yield
    finally:
        builtins.__import__ = plain


def _listen_if_loaded() -> None:
    if hasattr(sys.modules.get("numba"), "njit"):
        _listen(sys.modules["numba.core.event"])


@cache
def _listen(events: Any) -> None:
    class Compiling(events.Listener):
        def on_start(self, event: Any) -> None:
            _watch.stop()

        def on_end(self, event: Any) -> None:
            _watch.resume()

    events.register("numba:compiler_lock", Compiling())
