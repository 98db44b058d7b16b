"""Nearest neighbours in feature space."""

from typing import Literal

import numpy as np

from workbench.api import Features, option

from .neighbours import Nearest, Neighbours


class Knn(Neighbours):
    """The nearest training documents vote, each with the inverse of its distance.

    It trains nothing, so it shows how well the features' own geometry separates the classes.
    """

    name = "knn"
    citation = "Cover and Hart (1967), Nearest Neighbor Pattern Classification"

    distance: Literal["cosine", "euclidean"] = option("cosine", "How far apart two rows are.")

    def nearest(self, known: Features, queries: Features, k: int) -> Nearest:
        from sklearn import config_context
        from sklearn.neighbors import NearestNeighbors

        index = NearestNeighbors(n_neighbors=k, metric=self.distance, algorithm="brute").fit(known)
        with config_context(working_memory=64):  # megabytes; the default is 1024
            distances, rows = index.kneighbors(queries)
        if self.distance == "cosine":
            distances[abs(queries).sum(axis=1) == 0] = np.inf  # a row of zeros has no direction
        return rows, distances
