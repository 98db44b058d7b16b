import builtins
import sys
import time

import pytest

from workbench.experiment import clock
from workbench.experiment.journal import Journal


@pytest.fixture
def ticks(monkeypatch):
    """A clock that moves only when the test says so."""
    passed = [0.0]
    monkeypatch.setattr(time, "perf_counter", lambda: passed[0])
    monkeypatch.setattr(sys, "passed", passed, raising=False)
    return passed


def test_a_step_is_not_charged_for_imports(ticks, tmp_path, monkeypatch):
    (tmp_path / "heavy_library.py").write_text("import sys\nsys.passed[0] += 100")
    monkeypatch.syspath_prepend(tmp_path)
    plain = builtins.__import__
    with Journal(0, lambda *_: None).step("fitting") as entry:
        import heavy_library  # noqa: F401

        with pytest.raises(ImportError):
            import absent_library  # noqa: F401
        ticks[0] += 2
    assert (ticks[0], entry.seconds) == (102, pytest.approx(2))
    assert builtins.__import__ is plain


def test_the_clock_stops_while_numba_compiles(ticks):
    from numba import njit
    from numba.extending import overload

    def one():
        pass

    @overload(one)
    def slow_to_compile():
        ticks[0] += 100
        return lambda: 1

    with clock.discounting():
        started = clock.now()
        assert njit(lambda: one())() == 1
        ticks[0] += 3
        assert ticks[0] > 100 and clock.now() - started == pytest.approx(3)
