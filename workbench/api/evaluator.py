"""Evaluators: the classifiers that turn features into a score."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, ClassVar, Literal

import numpy as np
from numpy.typing import NDArray

from workbench.api import metrics
from workbench.api.component import Component
from workbench.api.vectorizer import Features


@dataclass(frozen=True)
class WordFeatures:
    """What an evaluator that takes "words" gets: documents as counts of words with vectors."""

    counts: Features
    """Sparse, documents by words."""
    vectors: NDArray[np.float32]
    """Words by dimensions."""

    @property
    def shape(self) -> tuple[int, int]:
        return self.counts.shape

    def __getitem__(self, rows: Any) -> "WordFeatures":
        return WordFeatures(self.counts[rows], self.vectors)


@dataclass(frozen=True)
class Rows:
    features: Features
    """float32: a C-ordered array or a `csr_array` with sorted indices. Or `WordFeatures`."""
    labels: NDArray[np.int32]
    """Class numbers from 0."""


@dataclass(frozen=True)
class Training(Rows):
    """The training rows, and the means to choose settings without touching a test row."""

    n_classes: int
    """How many classes the data set has. A rare one may be missing from `labels`."""
    folds: NDArray[np.int8]
    """Up to ten inner folds that keep repeated texts and groups together; -1 is never held out."""
    metric: str = "accuracy"
    refit: Callable[[NDArray[np.bool_]], tuple[Features, Features]] | None = None
    """Features from a supervised vectorizer that has not seen the rows of this mask."""

    @property
    def validation(self) -> NDArray[np.bool_]:
        """The rows to stop early on: the official dev rows, or a tenth. None on tiny data."""
        return self.folds == 0

    def holdouts(self, count: int = 1) -> Iterator[tuple[Rows, Rows]]:
        """Up to `count` pairs of rows to fit on and rows to score, for choosing settings.

        After a supervised vectorizer each pair has its own feature space, made without the
        held-out labels. So choose on the pairs, then fit on all of `features`.
        """
        for fold in range(min(count, int(self.folds.max()) + 1)):
            held = self.folds == fold
            if self.refit:
                kept, scored = self.refit(held)
            else:
                kept, scored = (self.features[np.flatnonzero(mask)] for mask in (~held, held))
            yield Rows(kept, self.labels[~held]), Rows(scored, self.labels[held])

    def score(self, labels: NDArray[np.int32], scores: NDArray[Any]) -> float:
        """The run's metric, for a row of `n_classes` scores a document. Higher is better."""
        return metrics.score(self.metric, labels, scores)


class Evaluator(Component):
    """Implement `fit` and `predict_proba`. The predicted class is the most probable one."""

    kind = "evaluator"
    takes: ClassVar[Literal["features", "dense", "sparse", "words"]] = "features"
    """Features come as the vectorizer made them, or converted to this form."""

    def guess_seconds(self, n_documents: int, n_tokens: int) -> float:
        """To fit on the features of so much text, roughly."""
        return (n_tokens + 16 * n_documents) / 1e6

    def fit(self, train: Training) -> None:
        raise NotImplementedError(f"{type(self).__name__} must implement fit().")

    def predict_proba(self, features: Features) -> NDArray[Any]:
        """For each document, the probability of each of the `n_classes` classes."""
        raise NotImplementedError(f"{type(self).__name__} must implement predict_proba().")
