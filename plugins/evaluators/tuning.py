"""Choosing one setting on held-out training rows, and calibrating on the same scores."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from workbench.api import Rows, Training

from .classifier import Scores, softmax

_ENOUGH_ROWS = 3000
_MOST_FOLDS = 5


def holdouts(train: Training) -> list[tuple[Rows, Rows]]:
    """As many inner folds as it takes to hold out a few thousand rows. None on tiny data."""
    held = np.cumsum(np.bincount(train.folds[train.folds >= 0]))
    count = min(int(np.searchsorted(held, _ENOUGH_ROWS)) + 1, _MOST_FOLDS)
    return [pair for pair in train.holdouts(count) if all(len(rows.labels) for rows in pair)]


def climb(quality: Callable[[int], tuple[float, ...]], steps: range) -> int:
    """Walk from step 0 for as long as a neighbouring step is better. Each is tried once."""
    best, best_quality = 0, quality(0)
    for direction in (1, -1):
        while best + direction in steps and (found := quality(best + direction)) > best_quality:
            best, best_quality = best + direction, found
        if best:
            break
    return best


def calibrate(scores: Scores, labels: NDArray[Any], weights: NDArray[Any]) -> tuple[float, float]:
    """The factor on the scores whose softmax fits the labels best, and the loss that is left.

    One positive factor (Guo et al. 2017) never changes which class is predicted. As in Platt's
    scaling the targets are softened, so that a few rows without an error do not give certainty.
    """
    from scipy.optimize import minimize_scalar

    usable = np.isfinite(scores[np.arange(len(labels)), labels])
    if not usable.any():
        return 1.0, math.inf
    scores, labels = scores[usable].astype(np.float64), labels[usable]
    scores -= scores.max(axis=1, keepdims=True)
    possible = np.isfinite(scores)
    typical = np.where(possible, scores, 0).sum(axis=1) / possible.sum(axis=1)
    doubt = 1 / (len(labels) + 1)
    target = (1 - doubt) * scores[np.arange(len(labels)), labels] + doubt * typical
    unit = 1 / (-typical.mean() or 1)

    def loss(log_factor: float) -> float:
        factor = unit * math.exp(log_factor)
        losses = np.log(np.exp(factor * scores).sum(axis=1)) - factor * target
        return float(np.average(losses, weights=weights[labels]))

    found = minimize_scalar(loss, bounds=(-6, 8), method="bounded", options={"xatol": 1e-2})
    return unit * math.exp(found.x), found.fun


def choose(
    train: Training,
    weights: NDArray[Any],
    held: Sequence[Rows],
    scores_at: Callable[[int], Sequence[Scores]],
    steps: range,
) -> tuple[int, float]:
    """The best step by the run's metric, then by calibrated loss, and its calibration factor."""
    if not held:
        return 0, 1.0
    labels = np.concatenate([rows.labels for rows in held])
    factors = {}

    def quality(step: int) -> tuple[float, float]:
        scores = np.concatenate(scores_at(step))
        factors[step], loss = calibrate(scores, labels, weights)
        return train.score(labels, softmax(factors[step] * scores)), -loss

    best = climb(quality, steps)
    return best, factors[best]
