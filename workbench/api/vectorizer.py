"""Vectorizers: one row of features for each document."""

from collections.abc import Sequence
from typing import Any, ClassVar, TypeAlias

from workbench.api.component import Component, option
from workbench.api.documents import Documents
from workbench.api.vocabulary import WordVectors

Features: TypeAlias = Any
"""A NumPy array or a SciPy sparse matrix, one row a document."""


class Vectorizer(Component):
    """Implement `fit` and `transform`, and keep fitted state in attributes that end in `_`.

    If `vocabulary_` is set, the share of test words that are not `in` it is stored with the run.
    An option called `threads` reserves that many cores; otherwise a task has one.
    """

    kind = "vectorizer"
    supervised: ClassVar[bool] = False
    """Whether `fit` gets `docs.labels` and `docs.folds`."""
    stateless: ClassVar[bool] = False
    """Whether `fit` learns nothing. It then gets no documents, and texts are encoded once."""
    cost: ClassVar[float] = 1.0
    """Rough seconds for a million tokens. Cheap runs go first."""

    def guess_seconds(self, n_documents: int, n_tokens: int) -> tuple[float, float]:
        """To fit on so much text, and to transform it. Override where options change `cost`."""
        seconds = self.cost * n_tokens / 1e6
        return (0.0, seconds) if self.stateless else (0.9 * seconds, 0.1 * seconds)

    def fit(self, docs: Documents) -> None:
        """Learn from training documents. Test documents never come here."""

    def transform(self, docs: Documents) -> Features:
        """One finite row a document, which does not depend on the other documents given."""
        raise NotImplementedError(f"{type(self).__name__} must implement transform().")

    def fit_transform(self, docs: Documents) -> Features:
        """Override where training rows need features other than `transform` would give them.

        A model whose class overrides this is not shared between `transform_only` options.
        """
        self.fit(docs)
        return self.transform(docs)

    def word_vectors(self) -> WordVectors | None:
        """Override in a model that has a vector for each word, once fitted."""
        return None

    def encodes_labels(self) -> bool:
        """Whether a row's features can give its label away.

        If so, the vectorizer is fitted again for each set of rows that a classifier holds out.
        """
        return self.supervised


class Combination(Vectorizer):
    """A vectorizer made of others. In a run, each part's features come from the cache."""

    parts: Sequence[Vectorizer] = option(help="The vectorizers to combine, joined by +.")

    def guess_seconds(self, n_documents: int, n_tokens: int) -> tuple[float, float]:
        guesses = [part.guess_seconds(n_documents, n_tokens) for part in self.parts]
        return sum(fit for fit, _ in guesses), sum(transform for _, transform in guesses)

    def fit_blocks(self, blocks: Sequence[Features]) -> None:
        """Learn from each part's features for the training rows."""

    def combine(self, blocks: Sequence[Features]) -> Features:
        raise NotImplementedError(f"{type(self).__name__} must implement combine().")

    def fit(self, docs: Documents) -> None:
        self.fit_transform(docs)

    def fit_transform(self, docs: Documents) -> Features:
        blocks = [part.fit_transform(visible(part, docs)) for part in self.parts]
        self.fit_blocks(blocks)
        return self.combine(blocks)

    def transform(self, docs: Documents) -> Features:
        return self.combine([part.transform(docs) for part in self.parts])

    def encodes_labels(self) -> bool:
        return any(part.encodes_labels() for part in self.parts)


def is_supervised(vectorizer: Vectorizer) -> bool:
    if isinstance(vectorizer, Combination):
        return any(map(is_supervised, vectorizer.parts))
    return vectorizer.supervised


def visible(vectorizer: Vectorizer, docs: Documents) -> Documents:
    """`docs` as the vectorizer's `fit` may see them: with labels only if it is supervised."""
    if is_supervised(vectorizer):
        return docs
    return Documents(docs.ids, docs.offsets, docs.words, docs.texts)
