"""Naive Bayes."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from workbench.api import Features, Rows, option

from .classifier import Scaler, Scores, moments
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
        sizes = np.bincount(rows.labels, minlength=len(weights))
        with np.errstate(divide="ignore"):
            prior = np.log(sizes * weights / (sizes @ weights))
        x = rows.features
        if isinstance(x, np.ndarray):
            scaler, means, variances = _standardised_moments(rows, sizes)
        elif x.data.min(initial=0) >= 0:
            counts = _class_sums(x, rows, len(sizes)) * weights

            def multinomial(alpha: float) -> Likelihood:
                smoothed = counts + alpha
                return Likelihood(prior, np.log(smoothed / smoothed.sum(axis=0)))

            return Fitter(multinomial, float(counts.sum()) / max(x.nnz, 1) or 1.0)
        else:
            sums = (_class_sums(power, rows, len(sizes)) for power in (x, x * x))
            scaler, (means, squares) = Scaler(), (each / np.maximum(sizes, 1) for each in sums)
            variances = np.maximum(squares - means**2, 0)

        def gaussian(alpha: float) -> Likelihood:
            smoothed = variances + alpha
            constant = prior - (np.log(smoothed) + means**2 / smoothed).sum(axis=0) / 2
            return Likelihood(constant, means / smoothed, -0.5 / smoothed, scaler)

        return Fitter(gaussian, 0.1 * float(variances.mean()) or 1.0)


def _class_sums(sparse: Features, rows: Rows, n_classes: int) -> NDArray[np.float64]:
    """Features by classes."""
    from scipy.sparse import csr_array

    count = len(rows.labels)
    members = csr_array((np.ones(count), rows.labels, np.arange(count + 1)), (count, n_classes))
    return (sparse.T @ members).toarray()


def _standardised_moments(
    rows: Rows, sizes: NDArray[np.int64]
) -> tuple[Scaler, NDArray[np.float64], NDArray[np.float64]]:
    """The scaler, and the means and variances after it, features by classes. It reads rows once."""
    means, variances = np.zeros((2, len(sizes), rows.features.shape[1]))
    for label in np.flatnonzero(sizes):
        means[label], variances[label] = moments(rows.features[rows.labels == label])
    mean = np.average(means, axis=0, weights=sizes)
    scaler = Scaler.of(mean, np.average(variances + (means - mean) ** 2, axis=0, weights=sizes))
    return scaler, scaler(means).T, (variances / np.asarray(scaler.deviation, float) ** 2).T
