"""Nearest neighbours in feature space."""

from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from workbench.api import Features, option

from .neighbours import Nearest, Neighbours

_DISTANCES_AT_ONCE = 2**22


class Knn(Neighbours):
    """The nearest training documents vote, each with the inverse of its distance.

    It trains nothing, so it shows how well the features' own geometry separates the classes.
    """

    name = "knn"
    citation = "Cover and Hart (1967), Nearest Neighbor Pattern Classification"

    distance: Literal["cosine", "euclidean"] = option("cosine", "How far apart two rows are.")

    def nearest(self, known: Features, queries: Features, k: int) -> Nearest:
        dense = isinstance(known, np.ndarray)
        if dense and self.distance == "euclidean":
            # Far from the origin, |a|^2 + |b|^2 - 2 a.b would cancel to rounding errors.
            centre = known.mean(axis=0)
            known, queries = known - centre, queries - centre
        known_squares, squares = _squares(known), _squares(queries)
        columns = known.T if dense else known.T.tocsr()
        rows, distances = np.empty((len(squares), k), np.int64), np.empty((len(squares), k))
        size = max(1, _DISTANCES_AT_ONCE // len(known_squares))
        for start in range(0, len(squares), size):
            batch = slice(start, start + size)
            products = queries[batch] @ columns
            # These rank each query's neighbours; only the k nearest are turned into distances.
            keys = products if dense else products.toarray()
            if self.distance == "cosine":
                keys *= -_inverse_root(known_squares)
            else:
                keys *= -2
                keys += known_squares
            found = np.argpartition(keys, k - 1, axis=1)[:, :k]
            order = np.argsort(np.take_along_axis(keys, found, 1), axis=1, kind="stable")
            rows[batch] = np.take_along_axis(found, order, 1)
            distances[batch] = np.take_along_axis(keys, rows[batch], 1)
            self.progress("finding neighbours", start, len(squares))
        if self.distance == "euclidean":
            return rows, np.sqrt(np.maximum(distances + squares[:, None], 0))
        distances = 1 + distances * _inverse_root(squares)[:, None]
        distances[squares == 0] = np.inf  # a row of zeros has no direction
        return rows, distances


def _squares(rows: Features) -> NDArray[Any]:
    return (rows * rows).sum(axis=1)


def _inverse_root(squares: NDArray[Any]) -> NDArray[Any]:
    return 1 / np.sqrt(np.where(squares > 0, squares, 1))
