"""Linear classifiers that choose their own regularisation."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar, Literal

import numpy as np
from numpy.typing import NDArray

from workbench.api import Features, Rows, Training, option

from .classifier import SCALE_HELP, Classifier, Scaler, Scores, softmax
from .tuning import choose, holdouts

Planes = tuple[NDArray[Any], NDArray[Any]]
"""Coefficients (features by outputs) and intercepts. One output scores the second of two classes."""

Solver = Callable[[float], Planes]
"""Fits its rows for a value of C. It may start from its last solution."""


@dataclass(frozen=True)
class LinearModel:
    scaler: Scaler
    planes: Planes
    present: NDArray[np.bool_]
    """Which of the data set's classes it was trained on."""

    def scores(self, features: Features) -> Scores:
        coefficients, intercepts = self.planes
        found = self.scaler(features) @ coefficients + intercepts
        if found.shape[1] < self.present.sum():
            found = np.hstack([np.zeros_like(found), found])
        scores = np.full((len(found), len(self.present)), -np.inf)
        scores[:, self.present] = found
        return scores


class Linear(Classifier):
    """Implement `solver`. C is searched in steps of 3, from a guess that fits the features' scale."""

    first_guess: ClassVar[float]
    """C for rows of length 1."""
    probabilistic: ClassVar[bool] = False
    """Whether the scores are log-probabilities without calibration."""

    C: float | None = option(
        None, "The weight of errors against the L2 penalty. If none, chosen on training rows.", gt=0
    )
    scale: Literal["standard", "none"] = option("standard", SCALE_HELP)

    def solver(self, rows: Rows, weights: NDArray[np.float32]) -> Solver:
        """For rows that hold two or more classes, numbered without gaps, with a weight each."""
        raise NotImplementedError

    def fit(self, train: Training) -> None:
        weights = self.class_weights(train)
        final, spread = self._fitter(train, weights)
        guess = self.C or self.first_guess / spread
        pairs = [] if self.C and self.probabilistic else holdouts(train)
        trials = [(self._fitter(kept, weights)[0], held) for kept, held in pairs]
        step, self.factor_ = choose(
            train,
            weights,
            [held for _, held in pairs],
            lambda step: [fit(guess * 3.0**step).scores(held.features) for fit, held in trials],
            range(1) if self.C else range(-8, 6),
        )
        self.model_ = final(guess * 3.0**step)
        self.record(C=guess * 3.0**step)

    def predict_proba(self, features: Features) -> Scores:
        return softmax(self.factor_ * self.model_.scores(features))

    def _fitter(
        self, rows: Rows, weights: NDArray[np.float32]
    ) -> tuple[Callable[[float], LinearModel], float]:
        """A function from C to a model of these rows, and their mean squared length."""
        scaler = Scaler.fit(rows.features, self.scale)
        x = scaler(rows.features)
        values = x.ravel() if isinstance(x, np.ndarray) else x.data
        spread = float(np.einsum("i,i", values, values, dtype=np.float64)) / x.shape[0] or 1.0
        present = np.bincount(rows.labels, minlength=len(weights)) > 0
        if present.sum() == 1:
            flat = np.zeros((x.shape[1], 1)), np.zeros(1)
            return lambda C: LinearModel(scaler, flat, present), spread
        labels = (np.cumsum(present, dtype=np.int32) - 1)[rows.labels]
        solve = self.solver(Rows(x, labels), weights[present])
        return lambda C: LinearModel(scaler, solve(C), present), spread
