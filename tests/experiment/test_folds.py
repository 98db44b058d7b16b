import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from workbench.experiment import folds
from workbench.experiment.twins import twin_keys

seeds = st.integers(0, 10**6)


@given(seeds, st.integers(2, 10), st.integers(2, 6), st.integers(10, 300))
def test_single_rows_are_dealt_evenly_by_class_and_in_all(seed, count, classes, size):
    rng = np.random.default_rng(seed)
    labels = rng.integers(classes, size=size)
    fold = folds.deal(labels, np.arange(size), count, rng)
    assert np.ptp(np.bincount(fold, minlength=count)) <= 1
    for label in set(labels):
        assert np.ptp(np.bincount(fold[labels == label], minlength=count)) <= 1


@given(seeds, st.integers(2, 10), st.integers(1, 60))
def test_units_stay_whole_and_every_fold_is_used(seed, count, groups):
    rng = np.random.default_rng(seed)
    labels, unit = rng.integers(3, size=120), rng.zipf(1.5, size=120) % groups
    fold = folds.deal(labels, unit, count, rng)
    assert len(set(zip(unit, fold, strict=True))) == len(set(unit))
    assert set(fold) == set(range(min(count, len(set(unit)))))


def test_many_small_units_still_give_even_folds():
    rng = np.random.default_rng(0)
    unit = rng.integers(8_000, size=30_000)
    labels = (unit % 5 == 0).astype(int)
    fold = folds.deal(labels, unit, 10, rng)
    assert np.ptp(np.bincount(fold)) < 30
    assert np.ptp(np.bincount(fold[labels == 1])) < 30


def test_a_twin_ties_two_groups_together():
    unit = folds.units(np.array([1, 2, 2, 3, 4]), np.array([7, 7, 8, 8, 9]), 5)
    assert len(set(unit[:4])) == 1
    assert unit[4] != unit[0]


def test_the_only_row_of_a_class_is_never_held_out():
    labels = np.array([0, 1] * 20 + [2])
    inner = folds.inner(labels, np.arange(41), np.random.default_rng(0))
    assert inner[-1] == -1
    assert set(inner[:-1]) == set(range(10))


def test_samples_are_in_proportion_and_nest():
    labels = np.array([0] * 900 + [1] * 100)
    small, large = (folds.subsample(labels, n, np.random.default_rng(1)) for n in (50, 200))
    assert np.bincount(labels[small]).tolist() == [45, 5]
    assert set(small) < set(large)


def test_twins_differ_only_in_case_spacing_and_punctuation():
    same = [
        "It's a café (really)!",
        "it 's a CAFÉ -lrb- really -rrb-",
        "“Its a  cafe\u0301”, really…",
    ]
    different = ["good 😀", "good 😡", ":)", ":(", "कि", "का", "room 1", "room 2"]
    assert len(set(twin_keys(same))) == 1
    assert len(set(twin_keys(different))) == len(different)
