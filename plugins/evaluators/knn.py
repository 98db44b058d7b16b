"""Nearest neighbours in feature space."""

from typing import Literal

import numpy as np

from workbench.api import Features, option

from .neighbours import Nearest, Neighbours

_PAIRS_AT_ONCE = 4_000_000


class Knn(Neighbours):
    """The nearest training documents vote, each with the inverse of its distance.

    It trains nothing, so it shows how well the features' own geometry separates the classes.
    """

    name = "knn"
    citation = "Cover and Hart (1967), Nearest Neighbor Pattern Classification"

    distance: Literal["cosine", "euclidean"] = option("cosine", "How far apart two rows are.")

    def nearest(self, known: Features, queries: Features, k: int) -> Nearest:
        if self.distance == "cosine":
            return _by_cosine(known, queries, k)
        from sklearn.neighbors import NearestNeighbors

        distances, rows = NearestNeighbors(algorithm="brute").fit(known).kneighbors(queries, k)
        return rows, distances


def _by_cosine(known: Features, queries: Features, k: int) -> Nearest:
    """As scikit-learn's search, but only the nearest k similarities are turned into distances."""
    from sklearn.preprocessing import normalize
    from sklearn.utils.extmath import safe_sparse_dot

    count, step = queries.shape[0], 1 + _PAIRS_AT_ONCE // known.shape[0]
    columns = normalize(known).T
    columns = columns if isinstance(columns, np.ndarray) else columns.tocsr()
    rows, distances = np.zeros((count, k), np.int64), np.zeros((count, k), np.float32)
    for start in range(0, count, step):
        part = slice(start, start + step)
        away = safe_sparse_dot(-normalize(queries[part]), columns, dense_output=True)
        nearest = np.argpartition(away, k - 1)[:, :k]
        away = np.take_along_axis(away, nearest, 1)
        order = np.argsort(away)
        rows[part] = np.take_along_axis(nearest, order, 1)
        distances[part] = 1 + np.take_along_axis(away, order, 1)
    distances[abs(queries).sum(axis=1) == 0] = np.inf  # a row of zeros has no direction
    return rows, distances
