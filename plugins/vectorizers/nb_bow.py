"""Bag-of-n-grams, weighted by naive Bayes."""

from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from workbench.api import Documents, Features, InputError, option

from .bow import Counting, normalise


class NbBow(Counting):
    """N-grams, each weighted by how well it tells the classes apart. Uses the training labels.

    With p[c] = alpha + the number of documents of class c that hold the term, divided by its sum
    over terms, a term that occurs is worth the log-count ratio

        max over c of ln p[c]  -  min over c of ln p[c]

    For two classes that is the size of NBSVM's ratio, and a linear evaluator learns its sign.

    NBSVM then mixes the classifier's weights with naive Bayes's. Here the evaluator finds the mix:
    a last column for each class holds softmax(log-likelihood / sqrt(number of terms)). For a
    training row that comes from the other inner folds, or it would give the row's label away.
    """

    name = "nb-bow"
    citation = "Wang and Manning (2012), Baselines and Bigrams"
    supervised = True
    cost = 0.4
    word_ngrams = 2

    ngrams: int | None = option(
        None, "The longest n-grams to count. If none: 2 words, or 5 characters.", ge=1, le=10
    )
    min_count: int = 1
    alpha: float = option(1.0, "Added to every count.", gt=0)
    norm: Literal["none", "l2"] = option("l2", "Take out the effect of a document's length.")
    evidence: float = option(1.0, "The scale of the per-class columns. 0 drops them.", ge=0)

    def learn(self, counts: Features, docs: Documents) -> None:
        if docs.labels is None:
            raise InputError("nb-bow learns from labels, and these documents have none.")
        counts.data[:] = 1
        self.by_class_ = _by_class(counts, docs.labels, int(docs.labels.max()) + 1)
        highest, lowest = np.full(counts.shape[1], -np.inf), np.full(counts.shape[1], np.inf)
        for label in np.unique(docs.labels):
            smoothed = self.by_class_[[label]].toarray()[0].astype(np.float64) + self.alpha
            log_share = np.log(smoothed / smoothed.sum())
            highest, lowest = np.maximum(highest, log_share), np.minimum(lowest, log_share)
        self.ratios_ = (highest - lowest).astype(np.float32)

    def fit_transform(self, docs: Documents) -> Features:
        present = self.fit_counts(docs)
        if not self.evidence:
            return self.weigh(present)
        assert docs.labels is not None
        folds = np.arange(len(docs)) % 10 if docs.folds is None else docs.folds
        verdict = np.zeros((len(docs), self.by_class_.shape[0]), np.float32)
        for fold in np.unique(folds):
            rows = np.flatnonzero(folds == fold)
            held = present[rows]
            others = self.by_class_ - _by_class(held, docs.labels[rows], verdict.shape[1])
            verdict[rows] = self._verdict(held, others)
        return self._joined(present, verdict)

    def weigh(self, counts: Features) -> Features:
        counts.data[:] = 1
        verdict = self._verdict(counts, self.by_class_) if self.evidence else None
        return self._joined(counts, verdict)

    def _verdict(self, present: Features, by_class: Features) -> NDArray[np.float32]:
        """Naive Bayes's softened posterior, from the terms that `by_class` has seen."""
        from scipy.special import softmax

        seen = np.zeros(by_class.shape[1], np.float32)
        seen[by_class.indices] = 1
        terms = (present @ seen)[:, None]
        # ln(n + alpha) = ln(alpha) + ln(1 + n / alpha), and the second part is sparse.
        likelihood = (present @ (by_class / self.alpha).log1p().T).toarray()
        totals = by_class.sum(axis=1, dtype=np.float64) + self.alpha * max(seen.sum(), 1)
        likelihood = likelihood - terms * np.log(totals)
        # Terms are not independent, so the plain posterior would be 0 or 1 for most documents.
        length = np.sqrt(np.maximum(terms, 1))
        scale = self.evidence * (1 if self.norm == "l2" else length)
        return (scale * softmax(likelihood / length, axis=1)).astype(np.float32)

    def _joined(self, present: Features, verdict: NDArray[np.float32] | None) -> Features:
        from scipy.sparse import csr_array, hstack

        present.data = self.ratios_[present.indices]
        weighted = normalise(present, self.norm)
        return weighted if verdict is None else hstack([weighted, csr_array(verdict)], format="csr")


def _by_class(present: Features, labels: NDArray[Any], n_classes: int) -> Features:
    """Sparse, classes by terms: how many of the class's documents hold the term."""
    from scipy.sparse import csr_array

    count = len(labels)
    entries = np.ones(count, np.float32), (labels, np.arange(count, dtype=np.int32))
    return (csr_array(entries, shape=(n_classes, count)) @ present).tocsc().tocsr()
