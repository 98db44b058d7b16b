"""Fitting a vectorizer outside a run, on the terms that it would get in one."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from workbench.api import Combination, Documents, Features, Vectorizer
from workbench.api.vectorizer import is_supervised, visible
from workbench.experiment import checks, folds
from workbench.experiment.twins import twin_keys


def fit_transform(vectorizer: Vectorizer, docs: Documents, labels: NDArray[Any] | None) -> Features:
    """`labels` are class numbers from 0. Only a supervised vectorizer sees them."""
    if labels is not None and is_supervised(vectorizer):
        units = folds.units(twin_keys(docs.texts), None, len(docs))
        inner = folds.inner(labels, units, np.random.default_rng(vectorizer.seed))
        docs = replace(docs, labels=labels.astype(np.int32), folds=inner)
    return _fit_transform(vectorizer, docs)


def _fit_transform(vectorizer: Vectorizer, docs: Documents) -> Features:
    if isinstance(vectorizer, Combination):
        blocks = [_fit_transform(part, docs) for part in vectorizer.parts]
        vectorizer.fit_blocks(blocks)
        features = vectorizer.combine(blocks)
    elif vectorizer.stateless:
        vectorizer.fit(Documents.from_tokens([]))
        features = vectorizer.transform(visible(vectorizer, docs))
    else:
        features = vectorizer.fit_transform(visible(vectorizer, docs))
    return checks.features(vectorizer, features, len(docs))
