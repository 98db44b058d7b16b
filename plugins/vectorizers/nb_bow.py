"""Bag-of-n-grams, weighted by naive Bayes."""

from typing import Literal

import numpy as np

from workbench.api import Documents, Features, option

from .bow import Counting, normalise


class NbBow(Counting):
    """N-grams, each weighted by how well it tells the classes apart. Uses the training labels.

    With p[c] = alpha + the number of documents of class c that hold the term, divided by its sum
    over terms, a term that occurs is worth the log-count ratio

        max over c of ln p[c]  -  min over c of ln p[c]

    For two classes that is the size of NBSVM's ratio, and a linear evaluator learns its sign.
    """

    name = "nb-bow"
    citation = "Wang and Manning (2012), Baselines and Bigrams"
    supervised = True
    cost = 0.3
    word_ngrams = 2

    ngrams: int | None = option(
        None, "The longest n-grams to count. If none: 2 words, or 5 characters.", ge=1, le=10
    )
    min_count: int = 1
    alpha: float = option(1.0, "Added to every count.", gt=0)
    norm: Literal["none", "l1", "l2"] = option("l2", "Scale each document to length 1.")

    def learn(self, counts: Features, docs: Documents) -> None:
        assert docs.labels is not None
        highest, lowest = np.full(counts.shape[1], -np.inf), np.full(counts.shape[1], np.inf)
        for label in np.unique(docs.labels):
            terms = counts[np.flatnonzero(docs.labels == label)].indices
            smoothed = np.bincount(terms, minlength=counts.shape[1]) + self.alpha
            log_share = np.log(smoothed / smoothed.sum())
            highest, lowest = np.maximum(highest, log_share), np.minimum(lowest, log_share)
        self.ratios_ = (highest - lowest).astype(np.float32)

    def weigh(self, counts: Features) -> Features:
        counts.data = self.ratios_[counts.indices]
        return normalise(counts, self.norm)
