from dataclasses import replace

import numpy as np
import pytest

from workbench.api import Documents
from workbench.api.component import Context


class Listener(Context):
    def __init__(self):
        super().__init__(seed=1)
        self.losses, self.recorded = [], {}

    def epoch(self, sender, epoch, epochs, values):
        self.losses.append(values["loss"])

    def record(self, values):
        self.recorded |= values


@pytest.fixture
def run():
    pytest.importorskip("tensorflow", reason="needs the neural extra")
    listener = Listener()
    with listener.active():
        yield listener


@pytest.fixture
def tf(run):
    from workbench_plugins.neural.runtime import tf

    return tf


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def documents():
    def make(texts, labels=None):
        docs = Documents.from_tokens(text.split() for text in texts)
        return docs if labels is None else replace(docs, labels=np.array(labels, np.int32))

    return make


@pytest.fixture
def topics(documents, rng):
    """Documents in four topics, each with 30 words of its own among 30 that all share."""

    def make(count):
        labels = np.arange(count) % 4

        def word(label):
            return f"{rng.choice([str(label), 'any'])}-{rng.integers(30)}"

        return documents([" ".join(word(label) for _ in range(20)) for label in labels]), labels

    return make


@pytest.fixture
def purity():
    """The share of vectors whose nearest other vector has the same label."""

    def share(vectors, labels):
        distances = np.linalg.norm(vectors[:, None] - vectors, axis=2)
        np.fill_diagonal(distances, np.inf)
        return np.mean(labels[distances.argmin(axis=1)] == labels)

    return share
