"""From word vectors to one row a document."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from workbench.api import Documents, Vectorizer, Vocabulary, WordVectors, option

Pooling = Literal["sum", "avg", "min", "max", "idf", "sif"]
Matrix = NDArray[np.float32]

POOLING_HELP = "How a document's word vectors become one; idf and sif weigh common words down."
_SIF_SMOOTHING = 1e-3


class Pooled(Vectorizer):
    """A vectorizer that pools the vectors v(w) of a document's T known words.

    sum, avg, min, max   entry by entry; no vector is normalised first
    idf   Σ idf(w) v(w) / Σ idf(w), with idf(w) = 1 + ln((1 + N) / (1 + df(w)))
    sif   (1/T) Σ a / (a + p(w)) v(w) with a = 0.001, less its projection on the first singular
          vector of the training rows (Arora, Liang and Ma, 2017)

    N, df and p come from the training documents. A document with no known word is zero.
    """

    pooling: Pooling = option("avg", POOLING_HELP, transform_only=True)

    def word_vectors(self) -> WordVectors:
        raise NotImplementedError

    def vectors_of(self, words: Sequence[str]) -> tuple[NDArray[np.bool_], Matrix]:
        """Which of `words` have a vector, and those vectors."""
        table = self.word_vectors()
        ids = table.vocabulary.lookup(words)
        return ids >= 0, table.vectors[ids[ids >= 0]]

    def fit_pooling(self, docs: Documents) -> None:
        """Learn what idf and sif need. It is cheap, so one fit can serve every pooling."""
        from ..kernels.pooling import count_documents

        holders = np.zeros(len(docs.words), np.int64)
        count_documents(docs.ids, docs.offsets, np.full_like(holders, -1), holders)
        self.seen_ = Vocabulary(docs.words, docs.word_counts())
        # Each has one more entry, which id -1 finds: that of a word the training text lacks.
        self.idf_ = 1 + np.log((1 + len(docs)) / (1 + np.append(holders, 0)))
        shares = np.append(self.seen_.counts, 0) / max(len(docs.ids), 1)
        self.sif_ = _SIF_SMOOTHING / (_SIF_SMOOTHING + shares)
        known, vectors = self._known(docs)
        rows = _mean(known, vectors * self._weights(self.sif_, known))
        self.common_ = np.linalg.eigh(rows.T @ rows).eigenvectors[:, -1].copy()

    def transform(self, docs: Documents) -> Matrix:
        known, vectors = self._known(docs)
        match self.pooling:
            case "sum":
                return _sum(known, vectors)
            case "avg":
                return _mean(known, vectors)
            case "max":
                return _max(known, vectors)
            case "min":
                return -_max(known, -vectors)
            case "idf":
                weights = self._weights(self.idf_, known)
                rows = _sum(known, vectors * weights)
                rows /= np.maximum(_sum(known, weights), 1)
                return rows
            case "sif":
                # Word by word and without BLAS, whose rounding depends on the size of the batch.
                along = (vectors * self.common_).sum(axis=1, keepdims=True)
                weights = self._weights(self.sif_, known)
                return _mean(known, (vectors - along * self.common_) * weights)

    def _known(self, docs: Documents) -> tuple[Documents, Matrix]:
        """The documents without the words that have no vector, and the vectors of the rest."""
        found, vectors = self.vectors_of(docs.words)
        new_ids = np.where(found, np.cumsum(found) - 1, -1).astype(np.int32)
        words = [docs.words[j] for j in np.flatnonzero(found).tolist()]
        return docs.renumber(new_ids, words), vectors

    def _weights(self, table: NDArray[np.float64], docs: Documents) -> Matrix:
        return table[self.seen_.lookup(docs.words), None].astype(np.float32)


def _sum(docs: Documents, vectors: Matrix) -> Matrix:
    from ..kernels.pooling import add_words

    rows = np.zeros((len(docs), vectors.shape[1]), np.float32)
    add_words(docs.ids, docs.offsets, vectors, rows)
    return rows


def _mean(docs: Documents, vectors: Matrix) -> Matrix:
    rows = _sum(docs, vectors)
    rows /= np.maximum(docs.lengths, 1).astype(np.float32)[:, None]
    return rows


def _max(docs: Documents, vectors: Matrix) -> Matrix:
    from ..kernels.pooling import raise_to_words

    rows = np.full((len(docs), vectors.shape[1]), -np.inf, np.float32)
    raise_to_words(docs.ids, docs.offsets, vectors, rows)
    rows[docs.lengths == 0] = 0
    return rows
