"""Latent Dirichlet allocation."""

import math

import numpy as np

from workbench.api import Documents, Features, option

from .bow import Counting, document_frequency


class Lda(Counting):
    """Latent Dirichlet allocation: a document's share of each topic.

    A topic is a distribution over words, and a document a mixture of topics, both with Dirichlet
    priors of 1 / num_topics. The fit is online variational Bayes. It is scikit-learn's, whose
    inference starts from a fixed point, so that a document's vector depends on nothing else.
    """

    name = "lda"
    citation = "Blei, Ng and Jordan (2003); Hoffman, Blei and Bach (2010)"
    cost = 30.0

    num_topics: int = option(50, "Topics.", ge=2, le=2000)
    passes: int = option(5, "Passes over the training documents.", ge=1)
    chunksize: int = option(512, "The most documents in one update.", ge=1)
    iterations: int = option(50, "The most steps in inferring a document's topics.", ge=1)
    no_above: float = option(
        0.1, "Leave out words in more than this share of documents, if others remain.", gt=0, le=1
    )

    def learn(self, counts: Features, docs: Documents) -> None:
        from sklearn.decomposition import LatentDirichletAllocation

        count = counts.shape[0]
        self.columns_ = np.flatnonzero(document_frequency(counts) <= self.no_above * count)
        if not len(self.columns_):
            self.columns_ = np.arange(counts.shape[1])
        counts = self._kept(counts)
        self.model_ = LatentDirichletAllocation(
            self.num_topics,
            # Small corpora need enough updates to forget the random start.
            batch_size=min(self.chunksize, math.ceil(count / 8)),
            total_samples=count,
            max_doc_update_iter=self.iterations,
            random_state=self.seed % 2**32,
        )
        rng = np.random.default_rng(self.seed)
        for epoch in range(1, self.passes + 1):
            self.model_.partial_fit(counts[rng.permutation(count)])
            self.report(epoch, self.passes)

    def weigh(self, counts: Features) -> Features:
        if not counts.shape[0]:
            return np.zeros((0, self.num_topics), np.float32)
        return self.model_.transform(self._kept(counts)).astype(np.float32)

    def _kept(self, counts: Features) -> Features:
        return counts[:, self.columns_].astype(np.float64)
