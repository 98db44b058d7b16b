"""Latent semantic analysis."""

from typing import Literal

import numpy as np

from workbench.api import Documents, Features, option

from .bow import Counting, idf, normalise, tfidf


class Lsa(Counting):
    """Latent semantic analysis: TF-IDF, projected onto its strongest directions.

    With the training documents' unit-length TF-IDF rows X = U S V', a document x becomes x V, for
    the columns of V with the largest singular values. The SVD is scikit-learn's randomised one.
    """

    name = "lsa"
    citation = "Deerwester, Dumais, Furnas, Landauer and Harshman (1990)"
    cost = 2.0

    num_topics: int = option(300, "Dimensions; fewer if the data has fewer.", ge=1, le=10_000)
    power_iters: int = option(4, "Passes that sharpen the SVD.", ge=0, le=100)
    norm: Literal["none", "l2"] = option("l2", "Scale each projected document to length 1.")

    def learn(self, counts: Features, docs: Documents) -> None:
        from sklearn.utils.extmath import randomized_svd

        self.idf_ = idf(counts)
        _, strengths, directions = randomized_svd(
            self._tfidf(counts.copy()),
            min(self.num_topics, *counts.shape),
            n_iter=self.power_iters,
            random_state=self.seed % 2**32,
        )
        # Beyond the data's rank a direction is rounding noise, which standardising would amplify.
        self.directions_ = np.ascontiguousarray(directions[strengths > 1e-4 * strengths[0]].T)
        self.record(num_topics=self.directions_.shape[1])

    def weigh(self, counts: Features) -> Features:
        rows = self._tfidf(counts) @ self.directions_
        if self.norm == "l2":
            rows /= np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-6)
        return rows

    def _tfidf(self, counts: Features) -> Features:
        return normalise(tfidf(counts, self.idf_), "l2")
