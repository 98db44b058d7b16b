"""fastText: word vectors built from character n-grams, then pooled."""

from collections.abc import Sequence
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from workbench.api import Documents, InputError, WordVectors, option

from ..kernels.recipe import Objective
from .embedding import Embedding, Switch
from .pooling import Matrix, Pooled


class FastText(Embedding, Pooled):
    """Pooled word vectors made of character n-grams, so that unseen words have one too.

    Word2Vec, trained by gensim, in which a word's vector is the mean of its own row and the rows
    of the hashed n-grams of "<word>". An unseen word has the mean of its n-grams' rows.
    """

    name = "fasttext"
    citation = "Bojanowski, Grave, Joulin and Mikolov (2017)"
    cost = 100.0

    sg: Switch = option(1, "1 is skip-gram, 0 is CBOW.")
    min_n: int = option(3, "Characters in the shortest n-gram.", ge=1, le=20)
    max_n: int = option(6, "Characters in the longest n-gram.", ge=1, le=20)
    bucket: int | None = option(
        None,
        "Rows that the n-grams are hashed into. By default ten a word, up to two million.",
        ge=1,
        le=10_000_000,
    )
    alpha: float = 0.05

    def validate(self) -> None:
        super().validate()
        if self.min_n > self.max_n:
            raise InputError(f"min_n ({self.min_n}) is above max_n ({self.max_n}). Lower min_n.")

    def fit(self, docs: Documents) -> None:
        from .gensim_engine import fasttext

        known, recipe = self.prepare(docs, Objective.SKIP_GRAM if self.sg else Objective.CBOW)
        bucket = self.bucket or min(10 * len(self.vocabulary_), 2_000_000)
        self.record(bucket=bucket)
        subwords = {"min_n": self.min_n, "max_n": self.max_n, "bucket": bucket}
        trained = fasttext(known, recipe, self.report, **subwords).wv
        self.vectors_, self.ngrams_ = trained[self.vocabulary_.words], trained.vectors_ngrams
        self.fit_pooling(docs)

    def word_vectors(self) -> WordVectors:
        return WordVectors(self.vocabulary_, self.vectors_)

    def vectors_of(self, words: Sequence[str]) -> tuple[NDArray[np.bool_], Matrix]:
        from gensim.models.fasttext import ft_ngram_hashes
        from scipy.sparse import csr_array

        ids = self.vocabulary_.lookup(words)
        found, vectors = ids >= 0, self.vectors_[ids]
        unseen, buckets = np.flatnonzero(~found).tolist(), len(self.ngrams_)
        hashes = [ft_ngram_hashes(words[j], self.min_n, self.max_n, buckets) for j in unseen]
        sizes = np.fromiter(map(len, hashes), np.int64)
        rows, starts = np.fromiter(chain(*hashes), np.int64), np.append(0, sizes.cumsum())
        shares = (1 / sizes.repeat(sizes)).astype(np.float32)
        vectors[unseen] = csr_array((shares, rows, starts), (len(unseen), buckets)) @ self.ngrams_
        found[unseen] = sizes > 0
        return found, vectors[found]
