"""Autoencoders of the binary bag-of-words, which never form a row as wide as the vocabulary."""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from workbench.api import Documents, option

from .network import Network, Tensor, Tensors, Weights, glorot, zeros

if TYPE_CHECKING:
    from scipy.sparse import csr_array

    from .graphs import Trainer

_ROWS_AT_ONCE = 4096


class Autoencoder(Network):
    """A mirrored network with tanh between its layers, a linear code and a sigmoid for each word.

    The loss is the binary cross-entropy over all words. A step computes it exactly for the words
    that occur in its batch, and estimates the rest, without bias, from a sample of them.
    """

    tables = ("kernel0", "output", "output_bias")

    vector_size: int = option(300, "Size of the code, which is the document vector.", ge=1, le=8192)
    negative: int = option(256, "Words absent from a batch that are also reconstructed.", ge=1)
    word_rate: float = option(
        0.3, "Adagrad's rate, before it is lowered for long texts and wide layers.", gt=0, le=10
    )
    max_words = 60_000

    def widths(self, words: int) -> list[int]:
        """The sizes of the encoder's layers, the code last."""
        return [self.vector_size]

    def corrupt(self, values: NDArray[np.float32], rng: np.random.Generator) -> NDArray[np.float32]:
        """What the encoder sees in training in place of the bag's ones."""
        return values

    def fit(self, docs: Documents) -> None:
        rng = np.random.default_rng(self.seed)
        bags = _binary(self.fit_vocabulary(docs))
        widths = self.widths(bags.shape[1])
        self.record(layers=[bags.shape[1], *widths])
        step = self._trainer_for(bags, widths, rng)
        for epoch in range(1, self.epochs + 1):
            self.report(epoch, self.epochs, loss=self.mean_loss(self._epoch(step, bags, rng)))
        layers = [step.weights(f"kernel{i}", f"bias{i}").values() for i in range(len(widths))]
        self.encoder_ = [tuple(layer) for layer in layers]

    def transform(self, docs: Documents) -> NDArray[np.float32]:
        # A few matrix products: a saved model need not wait for TensorFlow to load.
        bags = _binary(self.vocabulary_.encode(docs))
        codes = zeros(len(docs), self.vector_size)
        for start in range(0, len(docs), _ROWS_AT_ONCE):
            values = bags[start : start + _ROWS_AT_ONCE]
            for depth, (kernel, bias) in enumerate(self.encoder_):
                values = (np.tanh(values) if depth else values) @ kernel + bias
            codes[start : start + _ROWS_AT_ONCE] = values
        return codes

    def _trainer_for(
        self, bags: "csr_array", widths: Sequence[int], rng: np.random.Generator
    ) -> "Trainer":
        # Adagrad's first steps move all weights alike, and a unit adds up those moves. At one rate
        # for all sizes, long documents or wide layers saturate tanh, and the code becomes constant.
        words, width = max(bags.nnz / bags.shape[0], 1), math.sqrt(widths[0])
        weights = initial_weights(bags, widths, rng)
        return self.trainer(
            reconstruction_loss, weights, kernel0=words, output=width, output_bias=width
        )

    def _epoch(
        self, step: "Trainer", bags: "csr_array", rng: np.random.Generator
    ) -> Iterator[tuple[float, int]]:
        order = rng.permutation(bags.shape[0])
        for start in range(0, len(order), self.batch_size):
            batch = bags[order[start : start + self.batch_size]]
            [loss] = step(self.corrupt(batch.data, rng), *sample_words(batch, self.negative, rng))
            self.progress("documents", start + batch.shape[0], len(order))
            yield loss, batch.shape[0]


def initial_weights(bags: "csr_array", widths: Sequence[int], rng: np.random.Generator) -> Weights:
    count, words = bags.shape
    weights = {}
    for depth, (rows, columns) in enumerate(pairwise([words, *widths, *widths[-2::-1]])):
        weights[f"kernel{depth}"] = glorot(rng, rows, columns)
        weights[f"bias{depth}"] = zeros(columns)
    # With the words' log odds as its bias, the output leaves the code free for what varies.
    present = bags.sum(axis=0)
    weights["output_bias"] = np.log((present + 0.5) / (count - present + 0.5)).astype(np.float32)
    weights["output"] = glorot(rng, words, widths[0])
    return weights


def sample_words(batch: "csr_array", negative: int, rng: np.random.Generator) -> tuple[Any, ...]:
    """The arguments of `reconstruction_loss` that follow `values`."""
    rows, size = batch.shape
    present, columns = np.unique(batch.indices, return_inverse=True)
    others = size - len(present)
    ranks = rng.choice(others, min(negative, others), replace=False)
    absent = ranks + np.searchsorted(present - np.arange(len(present)), ranks, side="right")
    stands_for = np.ones(len(present) + len(absent), np.float32)
    stands_for[len(present) :] = others / max(len(absent), 1)
    places = np.column_stack([batch.tocoo().row, columns]).astype(np.int64)
    shape = np.array([rows, len(present)], np.int64)
    return places, shape, np.concatenate([present, absent]).astype(np.int32), stands_for


def reconstruction_loss(
    weights: Tensors,
    values: Tensor,
    places: Tensor,
    shape: Tensor,
    words: Tensor,
    stands_for: Tensor,
) -> Tensor:
    """The cross-entropy between a batch's bags and what the network makes of `values`.

    Column j is `words[j]`, and counts for `stands_for[j]` words. The bags have ones at `places`,
    which lie within `shape`.
    """
    from .runtime import tf

    inputs = tf.SparseTensor(places, values, tf.ensure_shape(shape, [2]))
    table = tf.gather(weights["kernel0"], words[: shape[1]])
    hidden = tf.sparse.sparse_dense_matmul(inputs, table) + weights["bias0"]
    layers = sum(name.startswith("kernel") for name in weights)
    for depth in range(layers):
        if depth:
            hidden = hidden @ weights[f"kernel{depth}"] + weights[f"bias{depth}"]
        if depth != layers // 2:
            hidden = tf.tanh(hidden)
    logits = tf.matmul(hidden, tf.gather(weights["output"], words), transpose_b=True)
    logits += tf.gather(weights["output_bias"], words)
    # -log σ(z) = softplus(z) - z, and -log(1 - σ(z)) = softplus(z).
    as_if_absent = tf.reduce_sum(tf.reduce_sum(tf.nn.softplus(logits), axis=0) * stands_for)
    return as_if_absent - tf.reduce_sum(tf.gather_nd(logits, places))


def _binary(docs: Documents) -> "csr_array":
    bags = docs.counts()
    bags.data[:] = 1
    return bags
