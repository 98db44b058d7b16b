import os

import numpy as np
import pytest

from workbench.experiment.cache import Cache
from workbench.workspace import Workspace


@pytest.fixture
def cache(tmp_path):
    return Cache(Workspace(tmp_path, tmp_path))


def test_an_entry_is_made_once_and_changes_to_it_stay_private(cache):
    cache.get(("a", 1), lambda: {"array": np.arange(1000.0)})
    mapped = cache.get(("a", 1), pytest.fail)["array"]
    assert mapped.ctypes.data % 64 == 0
    mapped[0] = 9
    assert cache.read(("a", 1))["array"].tolist() == list(range(1000))


@pytest.mark.parametrize(
    "damage",
    [
        lambda b: b"",
        lambda b: b[:9],
        lambda b: b[:-1],
        lambda b: b[:900] + b"!" + b[901:],
        lambda b: b[:-16] + bytes(8) + b[-8:],
    ],
)
def test_a_damaged_entry_is_made_again(cache, damage):
    cache.get(("a",), lambda: np.arange(1000))
    cache.path(("a",)).write_bytes(damage(cache.path(("a",)).read_bytes()))
    assert cache.get(("a",), lambda: "again") == "again"


def test_pruning_removes_the_least_recently_used(cache):
    for age, name in enumerate("abc"):
        cache.write((name,), np.zeros(10_000, np.uint8))
        os.utime(cache.path((name,)), (age, age))
    cache.read(("a",))
    cache.prune(25_000)
    assert [cache.path((name,)).exists() for name in "abc"] == [True, False, True]
