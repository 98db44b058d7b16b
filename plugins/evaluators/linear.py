"""Linear classifiers that choose their own regularisation."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar, Literal

import numpy as np
from numpy.typing import NDArray

from workbench.api import Features, Rows, option

from .classifier import SCALE_HELP, Scaler, Scores
from .tuning import Fitter, Tuned

Planes = tuple[NDArray[Any], NDArray[Any]]
"""Features-by-outputs coefficients, and intercepts. Two classes have one output, for the second."""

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


class Linear(Tuned):
    """Implement `solver`, and set `first_guess`."""

    setting = "C"
    first_guess: ClassVar[float]
    """C for rows of length 1."""

    C: float | None = option(
        None, "The weight of errors against the L2 penalty. If none, chosen on training rows.", gt=0
    )
    scale: Literal["standard", "none"] = option("standard", SCALE_HELP)

    def solver(self, rows: Rows, weights: NDArray[np.float32], spread: float) -> Solver:
        """For two or more classes, numbered without gaps, in rows of this mean squared length."""
        raise NotImplementedError

    def fitter(self, rows: Rows, weights: NDArray[np.float32]) -> Fitter:
        scaler = Scaler.fit(rows.features, self.scale)
        x = scaler(rows.features)
        spread = _mean_squared_length(x) or 1.0
        guess = self.first_guess / spread
        present = np.bincount(rows.labels, minlength=len(weights)) > 0
        if present.sum() == 1:
            flat = np.zeros((x.shape[1], 1)), np.zeros(1)
            return Fitter(lambda C: LinearModel(scaler, flat, present), guess)
        labels = (np.cumsum(present, dtype=np.int32) - 1)[rows.labels]
        solve = self.solver(Rows(x, labels), weights[present], spread)
        return Fitter(lambda C: LinearModel(scaler, solve(C), present), guess)


def _mean_squared_length(rows: Features) -> float:
    squares = np.vecdot(rows, rows) if isinstance(rows, np.ndarray) else np.square(rows.data)
    return float(squares.sum(dtype=np.float64)) / rows.shape[0]
