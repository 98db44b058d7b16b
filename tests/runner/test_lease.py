import os
import socket
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.runner.bench import until
from workbench.runner import seat
from workbench.runner.lease import Lease
from workbench.runner.seat import Seat


@pytest.fixture(autouse=True)
def only_aged_files_are_silent(monkeypatch):
    monkeypatch.setattr(seat, "SILENT_SECONDS", 600)


def age(path, seconds):
    os.utime(path, (time.time() - seconds,) * 2)


def test_a_site_has_one_runner(tmp_path):
    path = tmp_path / "a.runner"
    with Seat.take(path) as taken:
        taken.tell("Waiting.")
        assert Seat.take(path) is None
        assert seat.occupant(path) == seat.Occupant(
            os.getpid(), socket.gethostname(), "Waiting.", silent=False
        )
    assert seat.occupant(path) is None


def test_a_runner_keeps_writing_its_file(tmp_path, monkeypatch):
    monkeypatch.setattr(seat, "SILENT_SECONDS", 0.5)
    path = tmp_path / "a.runner"
    with Seat.take(path):
        for _ in range(2):
            os.utime(path, (0, 0))
            until(lambda: path.stat().st_mtime > 0)


def test_a_runner_on_another_host_lives_while_it_writes(tmp_path, monkeypatch):
    path = tmp_path / "a.runner"
    path.write_text("12\nelsewhere\n")
    assert seat.occupant(path).host == "elsewhere"
    with monkeypatch.context() as patch:
        patch.setattr(time, "time", lambda real=time.time: real() + 3600)
        assert seat.occupant(path), "a clock that is wrong must not kill it"
    age(path, 2 * seat.SILENT_SECONDS)
    assert seat.occupant(path) is None


def test_the_lease_passes_on_when_its_holder_leaves_or_falls_silent(tmp_path):
    first, second = tmp_path / "a.runner", tmp_path / "b.runner"
    a, b = Lease(first), Lease(second)
    with Seat.take(first), Seat.take(second):
        assert a.acquire(after=0) and not b.acquire(after=0)
        a.release()
        assert b.acquire(after=0) and not a.acquire(after=0)
        age(second, 2 * seat.SILENT_SECONDS)
        assert a.acquire(after=0) and not b.is_held()
        b.release()
        assert a.is_held()
    assert b.acquire(after=40) and b.generation == 41


def test_of_many_who_ask_at_once_one_gets_it(tmp_path):
    seats = [tmp_path / f"{number}.runner" for number in range(8)]
    for path in seats:
        path.write_text("1\nelsewhere\n")
    leases = [Lease(path) for path in seats]
    with ThreadPoolExecutor(8) as threads:
        for _ in range(30):
            won = list(threads.map(lambda lease: lease.acquire(after=0), leases))
            assert sum(won) == 1
            leases[won.index(True)].release()
