"""A grid search over another vectorizer's options, inside the training rows."""

import contextvars
from collections.abc import Sequence
from copy import deepcopy
from dataclasses import replace
from functools import partial
from itertools import product
from math import prod
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from workbench.api import (
    Documents,
    Features,
    InputError,
    Training,
    Vectorizer,
    declared_options,
    is_supervised,
    option,
    unknown,
)

Settings = dict[str, Any]
Numbers = NDArray[Any]

_MOST_CANDIDATES = 10_000


class Search(Vectorizer):
    """Another vectorizer, with its options chosen by a time-limited grid search.

    `search:vectorizer=doc2vec,grid=window:5/10/15+epochs:10/20` tries the grid in a random order.
    Each candidate is scored by cross-validating a logistic regression on the training rows, and
    the best is fitted on them all. Every fold searches anew, so its test rows choose nothing.
    """

    name = "search"
    citation = "Stohler (2018), section 4.4, on scikit-learn's search"
    supervised = True
    cost = 30.0

    vectorizer: Vectorizer = option(help="The vectorizer, with the options that stay fixed.")
    grid: Sequence[str] = option(help="The options to vary, as window:5/10+epochs:10/20.")
    seconds: float = option(
        60.0, "For each fold. No candidate starts that would probably end later.", gt=0
    )
    folds: int = option(3, "How many parts the training rows are scored in.", ge=2, le=10)
    metric: Literal["accuracy", "macro_f1", "balanced_accuracy", "pr_auc"] = option(
        "macro_f1", "What ranks the candidates."
    )

    def validate(self) -> None:
        grid = self._grid()
        if prod(map(len, grid.values())) > _MOST_CANDIDATES:
            raise InputError(f"The grid has over {_MOST_CANDIDATES:,} points. Vary fewer values.")
        for values in product(*grid.values()):
            self._candidate(dict(zip(grid, values, strict=True)))

    def encodes_labels(self) -> bool:
        return self.vectorizer.encodes_labels()

    def fit(self, docs: Documents) -> None:
        self.fit_transform(docs)

    def fit_transform(self, docs: Documents) -> Features:
        folds = np.arange(len(docs)) if docs.folds is None else docs.folds
        scores: list[tuple[Settings, float]] = []
        if (folds < 0).all():
            self.warn("has too few rows to hold any out, and takes the grid's first values.")
            chosen = {key: values[0] for key, values in self._grid().items()}
        else:
            scores = self._search(docs, np.where(folds < 0, -1, folds % self.folds))
            chosen = max(scores, key=lambda pair: pair[1])[0]
        self.record(chosen=chosen, tried=[{**each, "score": score} for each, score in scores])
        self.vectorizer = self._candidate(chosen)  # an export packs the files of the options
        return _fit(self.vectorizer, docs)

    def transform(self, docs: Documents) -> Features:
        return self.vectorizer.transform(docs)

    def _grid(self) -> dict[str, list[Any]]:
        options, grid = declared_options(type(self.vectorizer)), {}
        for entry in self.grid or [""]:
            key, colon, values = entry.partition(":")
            if not colon or key in grid:
                raise InputError("Write each option of the grid once, as window:5/10+epochs:10/20.")
            if key not in options:
                raise unknown(f"option of {self.vectorizer.name}", key, options)
            if options[key].type not in ("bool", "int", "float", "str") or key == "threads":
                raise InputError(f"The grid cannot vary {key}. Make a run for each of its values.")
            grid[key] = [options[key].read(value) for value in dict.fromkeys(values.split("/"))]
        return grid

    def _candidate(self, settings: Settings) -> Vectorizer:
        """A new vectorizer, which checks its options as it is made."""
        method = type(self.vectorizer)
        fixed = {key: getattr(self.vectorizer, key) for key in declared_options(method)}
        candidate = method(**deepcopy(fixed) | settings)
        candidate.seed_ = self.seed
        return candidate

    def _search(self, docs: Documents, parts: Numbers) -> list[tuple[Settings, float]]:
        from .timed_search import timed_search

        grid = self._grid()
        size = prod(map(len, grid.values()))

        def score(settings: Settings, kept: Numbers, held: Numbers) -> float:
            # Outside the run's context, so that what a candidate records is not the run's.
            trial = contextvars.Context().run
            return trial(self._score, self._candidate(settings), docs.take(kept), docs.take(held))

        progress = partial(self.progress, "searching", total=size)
        scores = timed_search(score, grid, parts, self.seconds, self.seed, progress)
        if len(scores) < size:
            self.warn(
                f"tried {len(scores)} of {size} candidates in {self.seconds:g} s. "
                "On another machine it may choose differently."
            )
        return scores

    def _score(self, candidate: Vectorizer, kept: Documents, held: Documents) -> float:
        from ..evaluators.logreg import Logreg

        assert kept.labels is not None and held.labels is not None
        classes = int(max(kept.labels.max(), held.labels.max())) + 1
        # With no rows to hold out, the classifier takes a C that suits the features' scale.
        whole = np.full(len(kept), -1, np.int8)
        train = Training(_floats(_fit(candidate, kept)), kept.labels, classes, whole, self.metric)
        classifier = Logreg()
        classifier.fit(train)
        features = _floats(candidate.transform(_unlabelled(held)))
        return train.score(held.labels, classifier.predict_proba(features))


def _fit(vectorizer: Vectorizer, docs: Documents) -> Features:
    if vectorizer.stateless:
        vectorizer.fit(Documents.from_tokens([]))
        return vectorizer.transform(_unlabelled(docs))
    return vectorizer.fit_transform(docs if is_supervised(vectorizer) else _unlabelled(docs))


def _unlabelled(docs: Documents) -> Documents:
    return replace(docs, labels=None, folds=None)


def _floats(features: Features) -> Features:
    from scipy.sparse import csr_array, issparse

    return (csr_array if issparse(features) else np.asarray)(features, dtype=np.float32)
