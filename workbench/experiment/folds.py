"""Dealing rows into folds: classes in proportion, and each unit of rows kept whole.

scikit-learn's StratifiedGroupKFold does this with a NumPy call for every group and fold, which
takes minutes where nearly every row is its own group.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Numbers = NDArray[Any]

_PLACED_ONE_BY_ONE = 2_000
_FEWEST_TO_VALIDATE = 20


def units(twins: Numbers | None, groups: Numbers | None, size: int) -> Numbers:
    """Number the sets of rows that must stay together, through twins, groups or chains of both."""
    keys = [np.unique(key, return_inverse=True)[1] for key in (twins, groups) if key is not None]
    if len(keys) < 2:
        return keys[0] if keys else np.arange(size)
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    links = coo_array((np.ones(size, bool), (keys[0], keys[1] + size)), shape=(2 * size, 2 * size))
    component = connected_components(links, directed=False)[1]
    return np.unique(component[keys[0]], return_inverse=True)[1]


def deal(labels: Numbers, unit: Numbers, count: int, rng: np.random.Generator) -> Numbers:
    """A fold from 0 for each row. There are fewer than `count` only if there are fewer units."""
    unit = _without_gaps(unit)
    sizes = np.bincount(unit)
    count = min(count, len(sizes))
    fold = np.full(len(sizes), -1)
    load = np.zeros((count, labels.max() + 1), np.int64)
    by_unit, ends = np.argsort(unit, kind="stable"), np.cumsum(sizes)
    shuffled = rng.permutation(len(sizes))

    # The largest units go first, each to the fold that most lacks its classes.
    several = shuffled[sizes[shuffled] > 1]
    rarity = 1 / np.maximum(np.bincount(labels), 1) ** 2
    for each in several[np.argsort(-sizes[several], kind="stable")][:_PLACED_ONE_BY_ONE]:
        classes = np.bincount(
            labels[by_unit[ends[each] - sizes[each] : ends[each]]], minlength=len(rarity)
        )
        fold[each] = np.lexsort((load.sum(axis=1), load @ (classes * rarity)))[0]
        load[fold[each]] += classes

    # The rest of each class fills the folds up to one level.
    rest = shuffled[fold[shuffled] < 0]
    rest_labels = labels[by_unit[ends[rest] - 1]]
    for label in np.unique(rest_labels):
        members = rest[rest_labels == label]
        quota = _levelling(load[:, label], sizes[members].sum(), load.sum(axis=1))
        fold[members] = np.searchsorted(np.cumsum(quota), np.cumsum(sizes[members]))
        load[:, label] += quota
    return _without_gaps(fold)[unit]


def _without_gaps(numbers: Numbers) -> Numbers:
    """Renumbered from 0, in the same order."""
    return (np.cumsum(np.bincount(numbers) > 0) - 1)[numbers]


def _levelling(load: Numbers, extra: int, totals: Numbers) -> Numbers:
    """How many of `extra` rows each fold takes, the emptiest first."""
    top = -(-(load.sum() + extra) // len(load))
    folds = np.repeat(np.arange(len(load)), np.maximum(top - load, 0))
    levels = np.concatenate([np.arange(start, top) for start in load])
    return np.bincount(folds[np.lexsort((totals[folds], levels))[:extra]], minlength=len(load))


def inner(labels: Numbers, unit: Numbers, rng: np.random.Generator) -> NDArray[np.int8]:
    """Ten folds of training rows. A class's only unit is never held out, nor is tiny data."""
    any_unit = np.zeros(labels.max() + 1, unit.dtype)
    any_unit[labels] = unit
    alone = np.bincount(labels, weights=unit != any_unit[labels]) == 0
    free = ~np.isin(unit, unit[alone[labels]])
    folds = np.full(len(labels), -1, np.int8)
    if free.sum() >= _FEWEST_TO_VALIDATE:
        folds[free] = deal(labels[free], unit[free], 10, rng)
    return folds


def subsample(labels: Numbers, size: int, rng: np.random.Generator) -> Numbers:
    """Sorted positions of `size` rows, classes in proportion. Smaller samples nest in larger."""
    shuffled = rng.permutation(len(labels))
    by_class = shuffled[np.argsort(labels[shuffled], kind="stable")]
    counts = np.bincount(labels)
    rank = np.arange(len(labels)) - np.repeat(np.cumsum(counts) - counts, counts)
    return np.sort(by_class[np.argsort(rank / np.repeat(counts, counts), kind="stable")[:size]])


def without_fold(folds: NDArray[np.int8], held: NDArray[np.bool_]) -> NDArray[np.int8]:
    """The inner folds of the rows that are not held out, numbered from 0 again."""
    rest = folds[~held]
    return (rest - (rest > folds[held].max())).astype(np.int8)
