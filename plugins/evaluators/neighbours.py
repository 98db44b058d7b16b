"""Voting among the nearest training documents, whatever the distance."""

from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from workbench.api import Features, Rows, Training, option

from .classifier import Classifier, Scores, softmax
from .tuning import ROWS_TO_CHOOSE, Trial, holdouts

Nearest = tuple[NDArray[np.int64], NDArray[Any]]
"""For each query, the rows of its neighbours and their distances, nearest first."""


class Neighbours(Classifier):
    """Implement `nearest`. Each neighbour votes with its class's weight over its distance."""

    candidates: ClassVar[tuple[int, ...]] = (1, 3, 5, 9, 15, 25, 41, 65)
    rows_to_choose: ClassVar[int] = ROWS_TO_CHOOSE

    k: int | None = option(None, "Neighbours that vote. If none, chosen on training rows.", ge=1)

    def nearest(self, known: Features, queries: Features, k: int) -> Nearest:
        """A neighbour at an infinite distance is no neighbour."""
        raise NotImplementedError

    def fit(self, train: Training) -> None:
        self.weights_ = self.class_weights(train)
        self.known_ = self._shuffled(train)
        self.k_, self.factor_ = self.k or 5, 1.0
        if self.k is None and (pairs := holdouts(train, self.rows_to_choose)):
            held = [self._shuffled(rows, self.rows_to_choose) for _, rows in pairs]
            ballots = [
                self._ballots(self._shuffled(kept), rows.features, max(self.candidates))
                for (kept, _), rows in zip(pairs, held, strict=True)
            ]
            best, self.k_ = max(
                (Trial.of(train, self.weights_, held, [self._tally(*b, k) for b in ballots]), k)
                for k in self.candidates
            )
            self.factor_ = best.factor
            self.record(validation_score=best.score)
        self.record(k=self.k_)

    def predict_proba(self, features: Features) -> Scores:
        scores = self._tally(*self._ballots(self.known_, features, self.k_), self.k_)
        return softmax(self.factor_ * scores)

    def _shuffled(self, rows: Rows, most: int | None = None) -> Rows:
        # Files are often sorted by label, and ties in distance must not follow that order.
        order = np.random.default_rng(self.seed).permutation(len(rows.labels))[:most]
        return Rows(rows.features[order], rows.labels[order])

    def _ballots(self, known: Rows, queries: Features, k: int) -> tuple[NDArray[Any], NDArray[Any]]:
        """For each query, its neighbours' classes and votes."""
        rows, distances = self.nearest(known.features, queries, min(k, len(known.labels)))
        classes = known.labels[rows]
        return classes, self.weights_[classes] / np.maximum(distances, 1e-6)

    def _tally(self, classes: NDArray[Any], votes: NDArray[Any], k: int) -> Scores:
        """The log of each class's share of the first `k` votes."""
        totals = np.zeros((len(classes), len(self.weights_)))
        np.add.at(totals, (np.arange(len(classes))[:, None], classes[:, :k]), votes[:, :k])
        labels = self.known_.labels
        prior = np.bincount(labels, self.weights_[labels], len(self.weights_))
        totals[~totals.any(axis=1)] = prior
        # A few neighbours cannot rule a class out.
        return np.log(totals / totals.sum(axis=1, keepdims=True) + 0.01 / len(prior))
