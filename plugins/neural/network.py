"""The options and the epoch loop of every TensorFlow vectorizer."""

import math
from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any, ClassVar, TypeAlias

import numpy as np
from numpy.typing import NDArray

from workbench.api import Documents, InputError, Vectorizer, Vocabulary, option

if TYPE_CHECKING:
    from .graphs import Trainer

Tensor: TypeAlias = Any
Tensors: TypeAlias = Mapping[str, Tensor]
Weights: TypeAlias = dict[str, NDArray[np.float32]]

ADAGRAD_EPSILON = 0.1
"""Large, so that a row's first step is small where its gradient is."""


class Network(Vectorizer):
    """A vectorizer trained by gradient descent. Its fitted weights are NumPy arrays."""

    requires: ClassVar[Mapping[str, str]] = {
        "tensorflow": "pip install '.[neural]' in the workbench checkout"
    }
    tables: ClassVar[tuple[str, ...]]
    """The weights of which a step reads and updates only some rows."""

    epochs: int = option(5, "Passes over the training documents.", ge=1)
    batch_size: int = option(64, "Texts in one training step.", ge=1, le=65_536)
    learning_rate: float = option(0.001, "Adam's rate, for the dense layers.", gt=0, le=10)
    word_rate: float = option(0.1, "Adagrad's rate, for weights with a row a word.", gt=0, le=10)
    min_count: int = option(2, "Ignore words that occur fewer times than this.", ge=1)
    max_words: int = option(20_000, "Keep at most this many words, the most frequent.", ge=2)

    def fit_vocabulary(self, docs: Documents) -> Documents:
        """Choose the words, and return the documents in their ids."""
        self.vocabulary_ = Vocabulary.fit(docs, self.min_count, self.max_words)
        return self.vocabulary_.encode(docs)

    def trainer(self, loss: Callable[..., Any], weights: Weights, **divisors: float) -> "Trainer":
        """A table's rate is `word_rate`, over its divisor if it has one."""
        from .graphs import Trainer

        rates = {name: self.word_rate / divisors.get(name, 1) for name in self.tables}
        return Trainer(loss, weights, rates, self.learning_rate)

    def mean_loss(self, steps: Iterable[tuple[float, int]]) -> float:
        """Take the steps, each of which gives its summed loss and how many items that is over."""
        total, items = 0.0, 0
        for loss, count in steps:
            if not math.isfinite(loss):
                raise InputError(f"{self.name} diverged. Lower learning_rate and word_rate.")
            total, items = total + float(loss), items + count
        return total / max(items, 1)


def glorot(rng: np.random.Generator, rows: int, columns: int) -> NDArray[np.float32]:
    return uniform(rng, rows, columns, math.sqrt(6 / (rows + columns)))


def uniform(rng: np.random.Generator, rows: int, columns: int, limit: float) -> NDArray[np.float32]:
    values = rng.random((rows, columns), np.float32)
    values -= 0.5
    values *= 2 * limit
    return values


def zeros(*shape: int) -> NDArray[np.float32]:
    return np.zeros(shape, np.float32)
