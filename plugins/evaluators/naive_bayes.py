"""Naive Bayes."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from workbench.api import Features, Rows, option

from .classifier import Scaler, Scores
from .tuning import Fitter, Tuned


@dataclass(frozen=True)
class Likelihood:
    """Log joint probabilities, as a polynomial in the features."""

    constant: NDArray[Any]
    linear: NDArray[Any]
    quadratic: NDArray[Any] | None = None
    scaler: Scaler = Scaler()  # noqa: RUF009

    def scores(self, features: Features) -> Scores:
        x = self.scaler(features)
        scores = x @ self.linear + self.constant
        return scores if self.quadratic is None else scores + (x * x) @ self.quadratic


class NaiveBayes(Tuned):
    """Naive Bayes: multinomial for counts and their weightings, Gaussian for other features.

    Sparse features with no negative value are taken as counts:
    P(term | class) = (its count in the class + alpha) / (the sum of that over terms).
    Others are standardised, and normal within each class with alpha added to the variance.
    """

    name = "naive-bayes"
    citation = "McCallum and Nigam (1998), A Comparison of Event Models for Naive Bayes"
    setting = "alpha"

    alpha: float | None = option(None, "Smoothing. If none, chosen on training rows.", gt=0)

    def fitter(self, rows: Rows, weights: NDArray[np.float32]) -> Fitter:
        from scipy.sparse import csr_array, issparse

        count = len(rows.labels)
        members = csr_array(
            (weights[rows.labels].astype(np.float64), rows.labels, np.arange(count + 1)),
            shape=(count, len(weights)),
        )
        sizes = members.sum(axis=0)
        with np.errstate(divide="ignore"):
            prior = np.log(sizes / sizes.sum())

        def by_class(x: Features) -> NDArray[np.float64]:
            sums = x.T @ members
            return sums.toarray() if issparse(sums) else sums

        if issparse(rows.features) and rows.features.data.min(initial=0) >= 0:
            counts = by_class(rows.features)

            def multinomial(alpha: float) -> Likelihood:
                smoothed = counts + alpha
                return Likelihood(prior, np.log(smoothed / smoothed.sum(axis=0)))

            return Fitter(multinomial, float(counts.sum()) / max(rows.features.nnz, 1) or 1.0)

        scaler = Scaler.fit(rows.features, "standard")
        x = scaler(rows.features)
        means, squares = (by_class(power) / np.where(sizes, sizes, 1) for power in (x, x * x))
        variances = np.maximum(squares - means**2, 0)

        def gaussian(alpha: float) -> Likelihood:
            smoothed = variances + alpha
            constant = prior - (np.log(smoothed) + means**2 / smoothed).sum(axis=0) / 2
            return Likelihood(constant, means / smoothed, -0.5 / smoothed, scaler)

        return Fitter(gaussian, 0.1 * float(variances.mean()) or 1.0)
