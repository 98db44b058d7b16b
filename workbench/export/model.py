"""An exported model, loaded: from raw texts to vectors, probabilities and labels."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from workbench.api import Documents, Evaluator, Features, Preprocessor, Vectorizer, preprocess
from workbench.api.component import Context
from workbench.errors import InputError
from workbench.experiment import checks
from workbench.experiment.features import word_features
from workbench.export.archive import Archive
from workbench.export.card import ModelCard
from workbench.workspace import expanded

BATCH = 20_000
"""How many texts are worked on at once."""


@dataclass(frozen=True)
class Pipeline:
    chain: Sequence[Preprocessor]
    vectorizer: Vectorizer
    evaluator: Evaluator
    n_classes: int
    probes: dict[str, NDArray[Any]] = field(default_factory=dict)
    """Made-up texts and their probabilities when it was saved."""

    def vectors(self, texts: Sequence[str]) -> Features:
        return self._vectors(preprocess(texts, self.chain))

    def probabilities(self, texts: Sequence[str]) -> NDArray[np.float64]:
        docs = preprocess(texts, self.chain)
        as_words = self.evaluator.takes == "words"
        features = word_features(self.vectorizer, docs) if as_words else self._vectors(docs)
        features = checks.for_evaluator(self.evaluator, features)
        return checks.probabilities(self.evaluator, features, self.n_classes)

    def is_unchanged(self) -> bool:
        """By the median probe, since rounding on another processor may break a tie otherwise."""
        differences = self.probabilities(list(self.probes)) - list(self.probes.values())
        return bool(np.median(np.abs(differences).max(axis=1)) < 1e-3)

    def _vectors(self, docs: Documents) -> Features:
        return checks.features(self.vectorizer, self.vectorizer.transform(docs), len(docs))


class Model:
    """A file from `workbench export`. Loading runs code from it: load only files that you trust."""

    def __init__(self, path: str | Path) -> None:
        self._archive = Archive(expanded(path).absolute())
        self.card = ModelCard(**self._archive.about)
        self._pipeline: Pipeline = self._archive.load()
        self._context = Context(self.card.seed, self._archive.fetched)
        with self._context.active():
            if not self._pipeline.is_unchanged():
                versions = ", ".join(f"{name} {v}" for name, v in self.card.libraries.items())
                raise InputError(
                    f"{path} does not predict here as it did when it was exported, with "
                    f"{versions}. Install those versions, or export it again."
                )

    @property
    def classes(self) -> list[str]:
        """The labels, in the order of the columns of `predict_proba`."""
        return self.card.classes

    def predict(self, texts: Iterable[str]) -> list[str]:
        return [self.classes[c] for c in self.predict_proba(texts).argmax(axis=1).tolist()]

    def predict_proba(self, texts: Iterable[str]) -> NDArray[np.float64]:
        with self._context.active():
            blocks = [self._pipeline.probabilities(batch) for batch in batches(texts)]
        return np.vstack([np.zeros((0, len(self.classes))), *blocks])

    def embed(self, texts: Iterable[str]) -> Features:
        """A float32 row for each text: an array, or a `csr_array` from a sparse vectorizer."""
        with self._context.active():
            blocks = [self._pipeline.vectors(batch) for batch in batches(texts)]
            blocks = blocks or [self._pipeline.vectors([""])[:0]]
        if len(blocks) == 1:
            return blocks[0]
        return sparse.vstack(blocks, "csr") if sparse.issparse(blocks[0]) else np.vstack(blocks)

    def __reduce__(self) -> tuple[Any, ...]:
        return Model, (self._archive.path,)

    def __repr__(self) -> str:
        card = self.card
        return f"<Model of {card.dataset}: {card.preprocessor} {card.vectorizer} {card.evaluator}>"


def load_model(path: str | Path) -> Model:
    """Load a file from `workbench export`. This runs code from it, as unpickling does."""
    return Model(path)


def batches(texts: Iterable[str]) -> Iterator[list[str]]:
    remaining = only_texts(texts)
    while batch := list(islice(remaining, BATCH)):
        yield batch


def only_texts(texts: Iterable[str]) -> Iterator[str]:
    """Refuses the likely slips: a lone string, a whole table, and a missing value."""
    if isinstance(texts, str) or getattr(texts, "ndim", 1) != 1:
        raise InputError("Give a list or a single column of texts, even for one text.")
    for row, text in enumerate(texts):
        if not isinstance(text, str):
            raise InputError(
                f"Text {row} is {text!r:.40}, not a string. Fill in or drop such rows."
            )
        yield text
