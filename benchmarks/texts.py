"""Labelled documents for the benchmarks of single plugins."""

from dataclasses import replace
from typing import Any

import numpy as np

from workbench.api import Documents, Training, preprocess
from workbench.catalog.loading import build


def labelled(name: str, words: int | None = None) -> Documents:
    """A data set's documents, shuffled, with their labels. `words` keeps only so many of each."""
    corpus = build("dataset", name).load()
    labels = np.unique(corpus.labels, return_inverse=True)[1].astype(np.int32)
    texts = [" ".join(text.split()[:words]) for text in corpus.texts] if words else corpus.texts
    docs = replace(preprocess(texts, [build("preprocessor", "basic")]), labels=labels)
    return docs.take(np.random.default_rng(0).permutation(len(docs)))


def training(features: Any, docs: Documents) -> Training:
    folds = (np.arange(len(docs)) % 10).astype(np.int8)
    return Training(features, docs.labels, int(docs.labels.max()) + 1, folds)
