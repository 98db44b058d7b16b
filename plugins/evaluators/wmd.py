"""Nearest neighbours by Word Mover's Distance."""

import os
from bisect import insort
from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from workbench.api import WordFeatures, option

from .neighbours import Nearest, Neighbours


class Wmd(Neighbours):
    """Nearest neighbours by Word Mover's Distance. Needs a vectorizer with word vectors.

    A document is a distribution over its words. The distance between two is the least cost of
    moving one onto the other, where moving between words costs the Euclidean distance of their
    unit-length vectors. Lower bounds prune the search and leave its result exact. Time grows with
    training documents times test documents, and steeply with their length.
    """

    name = "wmd"
    citation = (
        "Kusner, Sun, Kolkin and Weinberger (2015), From Word Embeddings to Document Distances"
    )
    takes = "words"
    candidates = (1, 3, 5, 9, 13, 19)
    rows_to_choose = 300

    max_words: int = option(500, "Keep each document's most frequent words.", ge=1, le=5000)

    def guess_seconds(self, n_documents: int, n_tokens: int) -> float:
        queries = n_documents / 10 + self.rows_to_choose
        return 1e-8 * queries * n_documents * min(n_tokens / n_documents, self.max_words) ** 2

    def nearest(self, known: WordFeatures, queries: WordFeatures, k: int) -> Nearest:
        known, queries = self._distributions(known), self._distributions(queries)
        shares, asked = known.counts, queries.counts
        empty = np.diff(shares.indptr) == 0
        count = asked.shape[0]
        rows, distances = np.zeros((count, k), np.int64), np.full((count, k), np.inf)
        for query in np.flatnonzero(np.diff(asked.indptr)):
            span = slice(*asked.indptr[query : query + 2])
            squares = 2 - 2 * (known.vectors @ queries.vectors[asked.indices[span]].T)
            costs = np.sqrt(squares * (squares > 1e-5))  # a word is at 0 from itself, not rounding
            # The relaxed distance: every word of a known document moves to its nearest query word.
            bounds = np.where(empty, np.inf, shares @ costs.min(axis=1))
            best = [(np.inf, 0)] * k
            for row in np.argsort(bounds).tolist():
                if bounds[row] >= (limit := best[-1][0]):
                    break
                words = slice(*shares.indptr[row : row + 2])
                problem = shares.data[words], asked.data[span], costs[shares.indices[words]]
                if _lower_bound(*problem) < limit:
                    insort(best, (_transport()(*problem), row))
                    best.pop()
            distances[query], rows[query] = zip(*best, strict=True)
            self.progress("finding neighbours", int(query), count)
        return rows, distances

    def _distributions(self, docs: WordFeatures) -> WordFeatures:
        """Rows that sum to 1, over only the words that occur, whose vectors have length 1."""
        shares = docs.counts.astype(np.float64)
        for row in np.flatnonzero(np.diff(shares.indptr) > self.max_words):
            counts = shares.data[shares.indptr[row] : shares.indptr[row + 1]]
            counts[np.argsort(-counts, kind="stable")[self.max_words :]] = 0
        shares.eliminate_zeros()
        shares.data /= np.repeat(shares.sum(axis=1), np.diff(shares.indptr))
        used = np.unique(shares.indices)
        vectors = np.asarray(docs.vectors[used], np.float32)
        vectors /= np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-30)
        return WordFeatures(shares[:, used], vectors)


def _lower_bound(supply: NDArray[Any], demand: NDArray[Any], costs: NDArray[Any]) -> float:
    """The dual's value, at prices u and v that keep u[i] + v[j] <= costs[i, j]."""
    v = costs.min(axis=0)
    return demand @ v + supply @ (costs - v).min(axis=1)


@cache
def _transport() -> Callable[..., float]:
    for library in ("TENSORFLOW", "PYTORCH", "JAX", "CUPY"):  # or it imports each that it finds
        os.environ.setdefault(f"POT_BACKEND_DISABLE_{library}", "1")
    import ot

    return partial(ot.emd2, numItermax=10**7, check_marginals=False, center_dual=False)
