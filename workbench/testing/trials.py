"""How to fit and apply each kind of plugin, so that one set of rules can cover them all."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from workbench.api import Documents, Tokenizer, Training, Vocabulary, WordFeatures, preprocess
from workbench.api.preprocessor import apply
from workbench.errors import PluginError
from workbench.experiment import alone, checks
from workbench.experiment.data import Data
from workbench.testing import sample

Output = NDArray[Any] | list[Any]
"""A row or an item for each text."""


@dataclass
class Trial:
    """Feeds a component made-up input, and notes whether it was left as it was."""

    spoiled: bool = False

    def fit(self, component: Any, texts: Sequence[str], labels: NDArray[np.int32]) -> None:
        pass

    def apply(self, component: Any, texts: Sequence[str]) -> Output:
        raise NotImplementedError

    def _compare(self, docs: Documents, words: list[str]) -> None:
        self.spoiled |= list(docs.words) != words  # its arrays are read-only


@dataclass
class VectorizerTrial(Trial):
    width: int | None = None

    def fit(self, component: Any, texts: Sequence[str], labels: NDArray[np.int32]) -> None:
        docs = sample.documents(list(texts))
        words = list(docs.words)
        self.width = alone.fit_transform(component, docs, labels).shape[1]
        self._compare(docs, words)

    def apply(self, component: Any, texts: Sequence[str]) -> Output:
        docs = sample.documents(list(texts))
        words = list(docs.words)
        rows = checks.features(component, component.transform(docs), len(docs), self.width)
        self._compare(docs, words)
        return rows.copy()  # it may write the next batch into the same array


@dataclass
class PreprocessorTrial(Trial):
    def apply(self, component: Any, texts: Sequence[str]) -> Output:
        first = isinstance(component, Tokenizer)
        docs = preprocess(texts, []) if first else sample.documents(list(texts))
        words = list(docs.words)
        result = apply(component, docs)
        self._compare(docs, words)
        if odd := [word for word in result.words if not isinstance(word, str) or not word]:
            raise PluginError(f"It gave the token {odd[0]!r}. Give strings, none of them empty.")
        return list(result)


@dataclass
class EvaluatorTrial(Trial):
    """Features are word counts, or with `dense` their sums of random word vectors."""

    dense: bool = False
    validating: bool = True

    def fit(self, component: Any, texts: Sequence[str], labels: NDArray[np.int32]) -> None:
        features = self._features(component, texts)
        folds = np.arange(len(texts)) % 10 if self.validating else np.full(len(texts), -1)
        train = Training(features, labels.copy(), sample.CLASSES, folds.astype(np.int8))
        component.fit(train)
        self._compare_features(features, self._features(component, texts))
        self.spoiled |= not np.array_equal(train.labels, labels)

    def apply(self, component: Any, texts: Sequence[str]) -> Output:
        features = self._features(component, texts)
        shares = checks.probabilities(component, features, sample.CLASSES)
        self._compare_features(features, self._features(component, texts))
        if (shares < 0).any() or not np.allclose(shares.sum(axis=1), 1, atol=1e-3):
            raise PluginError("Probabilities must be at least 0, and each row must sum to 1.")
        return shares.copy()

    def _features(self, component: Any, texts: Sequence[str]) -> Any:
        vocabulary = Vocabulary.fit(sample.documents(list(sample.corpus(60, 0)[0])), min_count=3)
        counts = vocabulary.encode(sample.documents(list(texts))).counts()
        vectors = np.random.default_rng(0).standard_normal((len(vocabulary), 48), np.float32)
        if component.takes == "words":
            return WordFeatures(counts, vectors)
        return checks.for_evaluator(component, counts @ vectors if self.dense else counts)

    def _compare_features(self, given: Any, fresh: Any) -> None:
        if isinstance(given, WordFeatures):
            self._compare_features(given.vectors, fresh.vectors)
            given, fresh = given.counts, fresh.counts
        self.spoiled |= bool((given != fresh).sum())


@dataclass
class DatasetTrial(Trial):
    documents: int = 0

    def apply(self, component: Any, texts: Sequence[str]) -> Output:
        card = Data.of(component.name, component.load()).card
        self.documents = card.n_documents
        return [card.digest]


TRIALS: dict[str, type[Trial]] = {
    "vectorizer": VectorizerTrial,
    "preprocessor": PreprocessorTrial,
    "evaluator": EvaluatorTrial,
    "dataset": DatasetTrial,
}


def same(one: Output, other: Output) -> bool:
    """Equal but for rounding, which may differ with the size of a batch."""
    if isinstance(one, list) or isinstance(other, list):
        return list(one) == list(other)
    ours, theirs = (sparse.csr_array(rows).toarray() for rows in (one, other))
    if ours.shape != theirs.shape:
        return False
    return bool(np.allclose(ours, theirs, rtol=1e-3, atol=1e-4 * np.abs(ours).max(initial=0)))
