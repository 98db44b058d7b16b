"""Bag-of-words."""

from typing import Any, ClassVar, Literal

import numpy as np
from numpy.typing import NDArray

from workbench.api import Documents, Features, Vectorizer, option

from .ngrams import NGrams

_COST_A_LENGTH = 0.16  # of n-grams, beyond single words or characters


class Counting(Vectorizer):
    """A vectorizer that starts from counts of n-grams. Implement `learn` and `weigh`."""

    word_ngrams: ClassVar[int] = 1

    analyzer: Literal["word", "char"] = option(
        "word", "Count n-grams of words, or of the characters within each word."
    )
    ngrams: int | None = option(
        None, "The longest n-grams to count. If none: 1 word, or 5 characters.", ge=1, le=10
    )
    min_count: int = option(2, "Leave out n-grams seen fewer times in the training text.", ge=1)

    @property
    def longest(self) -> int:
        return self.ngrams or (5 if self.analyzer == "char" else self.word_ngrams)

    def guess_seconds(self, n_documents: int, n_tokens: int) -> tuple[float, float]:
        fit, transform = super().guess_seconds(n_documents, n_tokens)
        longer = _COST_A_LENGTH * (self.longest - 1) * n_tokens / 1e6
        return fit + longer, transform

    def learn(self, counts: Features, docs: Documents) -> None:
        """Learn from the training documents' counts."""

    def weigh(self, counts: Features) -> Features:
        """The features for these counts, which may be overwritten."""
        raise NotImplementedError

    def fit(self, docs: Documents) -> None:
        self.fit_counts(docs)

    def fit_transform(self, docs: Documents) -> Features:
        return self.weigh(self.fit_counts(docs))

    def transform(self, docs: Documents) -> Features:
        return self.weigh(self.ngrams_.count(docs))

    def fit_counts(self, docs: Documents) -> Features:
        """Fit, and return the training documents' counts."""
        characters = self.analyzer == "char"
        self.ngrams_, counts = NGrams.fit_count(docs, characters, self.longest, self.min_count)
        if not characters:
            self.vocabulary_ = self.ngrams_.runs.symbols
        self.learn(counts, docs)
        return counts


class Bow(Counting):
    """Bag-of-words: a sparse column for each word or n-gram.

    With c the count of a term in a document, N the number of training documents and df the
    number of them that hold the term, the weightings are those of Keras's old `Tokenizer`:

        binary  1
        count   c
        freq    c / (the document's count of known terms)
        tfidf   (1 + ln c) * ln(1 + N / (1 + df))

    `weighting=tfidf,norm=l2` with the `svm` evaluator is the usual strong baseline.
    """

    name = "bow"
    citation = "Harris (1954), Distributional Structure; Salton and Buckley (1988)"
    cost = 0.05

    weighting: Literal["binary", "count", "freq", "tfidf"] = option(
        "binary", "What a term that occurs in a document is worth."
    )
    norm: Literal["none", "l1", "l2"] = option("none", "Scale each document to length 1.")

    def learn(self, counts: Features, docs: Documents) -> None:
        if self.weighting == "tfidf":
            self.idf_ = idf(counts)

    def weigh(self, counts: Features) -> Features:
        if self.weighting == "binary":
            counts.data[:] = 1
        elif self.weighting == "freq":
            normalise(counts, "l1")
        elif self.weighting == "tfidf":
            tfidf(counts, self.idf_)
        return normalise(counts, self.norm)


def document_frequency(counts: Features) -> NDArray[np.int64]:
    df = np.zeros(counts.shape[1], np.int64)
    np.add.at(df, counts.indices, 1)
    return df


def idf(counts: Features) -> NDArray[np.float32]:
    return np.log1p(counts.shape[0] / (1 + document_frequency(counts))).astype(np.float32)


def tfidf(counts: Features, idf: NDArray[np.float32]) -> Features:
    """Turn counts into TF-IDF, in place."""
    np.log(counts.data, out=counts.data)
    counts.data += 1
    counts.data *= idf[counts.indices]
    return counts


def normalise(rows: Features, norm: str) -> Features:
    """Scale sparse rows to length 1, in place. Rows of zeros stay so."""
    if norm != "none":
        lengths: NDArray[Any] = (
            abs(rows).sum(axis=1) if norm == "l1" else np.sqrt(rows.power(2).sum(axis=1))
        )
        rows.data /= np.repeat(np.where(lengths > 0, lengths, 1), np.diff(rows.indptr))
    return rows
