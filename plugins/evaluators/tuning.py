"""Choosing one setting on held-out training rows, and calibrating on the same scores."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Protocol

import numpy as np
from numpy.typing import NDArray

from workbench.api import Features, Rows, Training

from .classifier import Classifier, Scores, softmax

ROWS_TO_CHOOSE = 3000
ROWS_TO_CALIBRATE = 300
_MOST_FOLDS = 5


def holdouts(train: Training, rows: int) -> list[tuple[Rows, Rows]]:
    """As many inner folds as it takes to hold out this many rows. None on tiny data."""
    held = np.cumsum(np.bincount(train.folds[train.folds >= 0]))
    count = min(int(np.searchsorted(held, rows)) + 1, _MOST_FOLDS)
    return [pair for pair in train.holdouts(count) if all(len(side.labels) for side in pair)]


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


@dataclass(frozen=True, order=True)
class Trial:
    """How a setting did on held-out rows. The run's metric ranks it, and the loss breaks ties."""

    score: float = math.nan
    fit: float = math.nan
    factor: float = 1.0

    @classmethod
    def of(
        cls, train: Training, weights: NDArray[Any], held: Sequence[Rows], scores: Sequence[Scores]
    ) -> "Trial":
        labels, pooled = np.concatenate([rows.labels for rows in held]), np.concatenate(scores)
        factor, loss = calibrate(pooled, labels, weights)
        return cls(train.score(labels, softmax(factor * pooled)), -loss, factor)


def climb(attempt: Callable[[int], Trial], steps: range) -> tuple[int, Trial]:
    """Walk from step 0 for as long as the next step is better. Each is tried once."""
    step, best = 0, attempt(0)
    for direction in (1, -1):
        while step + direction in steps and (found := attempt(step + direction)) > best:
            step, best = step + direction, found
        if step:
            break
    return step, best


class Model(Protocol):
    def scores(self, features: Features) -> Scores: ...


@dataclass(frozen=True)
class Fitter:
    """Models of some rows, for any value of the setting."""

    fit: Callable[[float], Model]
    guess: float
    """A value that suits the scale of the features."""


class Tuned(Classifier):
    """A classifier with one strength of regularisation, searched in factors of 3 if not given."""

    setting: ClassVar[str]
    """The option that holds it."""

    def fitter(self, rows: Rows, weights: NDArray[np.float32]) -> Fitter:
        raise NotImplementedError

    def calibrates_alone(self) -> bool:
        """Whether to hold rows out for calibration even when there is no setting to choose."""
        return False

    def fit(self, train: Training) -> None:
        weights = self.class_weights(train)
        final = self.fitter(train, weights)
        given = getattr(self, self.setting)
        pairs = []
        if given is None or self.calibrates_alone():
            pairs = holdouts(train, ROWS_TO_CALIBRATE if given else ROWS_TO_CHOOSE)
        fitters = [self.fitter(kept, weights) for kept, _ in pairs]
        held = [rows for _, rows in pairs]
        start = given or final.guess

        def attempt(step: int) -> Trial:
            models = (fitter.fit(start * 3.0**step) for fitter in fitters)
            scores = [model.scores(rows.features) for model, rows in zip(models, held, strict=True)]
            return Trial.of(train, weights, held, scores)

        step, best = climb(attempt, range(1) if given else range(-8, 9)) if held else (0, Trial())
        self.model_, self.factor_ = final.fit(start * 3.0**step), best.factor
        self.record(**{self.setting: start * 3.0**step})
        if held:
            self.record(validation_score=best.score)

    def predict_proba(self, features: Features) -> Scores:
        return softmax(self.factor_ * self.model_.scores(features))
