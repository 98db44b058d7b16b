"""Document vectors from a recurrent language model."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from workbench.api import Documents, option

from ..neural.batches import PIECE, Noise, buckets, log_shares, windows
from ..neural.network import (
    ADAGRAD_EPSILON,
    Network,
    Tensor,
    Tensors,
    Weights,
    glorot,
    uniform,
    zeros,
)
from ..neural.spans import Spans

if TYPE_CHECKING:
    from ..neural.graphs import Frozen, Trainer

_PIECES_AT_ONCE = 128


class Drnnlm(Network):
    """A vector for each document that helps a recurrent language model predict its words.

        h_t = σ(W L[x_t] + H h_{t-1} + D_i + b_h)
        y_t = softmax(U h_t + G D_i + b)

    Training fits all of these. `transform` gives each document a new D_i, from zero, and fits
    only that. Training documents get one too, so that a classifier learns from the kind of
    vector that it will be tested on.
    """

    name = "drnnlm"
    citation = "Giel and Diaz (2016), Document Embeddings via Recurrent Language Models"
    cost = 50.0
    tables = ("L", "D", "output", "output_bias")

    vector_size: int = option(64, "Size of the document, word and hidden vectors.", ge=1, le=8192)
    negative: int = option(64, "Words sampled for the softmax at each step.", ge=1, le=65_536)
    infer_epochs: int = option(3, "Passes that fit a document's vector.", ge=1, transform_only=True)
    infer_rate: float = option(
        0.1, "Adagrad's rate in those passes.", gt=0, le=10, transform_only=True
    )
    learning_rate = 0.003

    def fit(self, docs: Documents) -> None:
        rng = np.random.default_rng(self.seed)
        docs = self.fit_vocabulary(docs)
        shared = initial_weights(self.vocabulary_.counts, self.vector_size, rng)
        step = self.trainer(window_loss, {**shared, "D": zeros(len(docs), self.vector_size)})
        for epoch in range(1, self.epochs + 1):
            self.report(epoch, self.epochs, loss=self.mean_loss(self._epoch(step, docs, rng)))
        self.weights_ = step.weights(*shared)

    def transform(self, docs: Documents) -> NDArray[np.float32]:
        from ..neural.graphs import Frozen

        docs = self.vocabulary_.encode(docs)
        gradient = Frozen(_document_gradient, self.weights_)
        noise = Noise(self.vocabulary_.counts, self.negative)
        pieces = Spans.documents(docs).cut(PIECE)
        # A document's pieces stay in one batch, so its steps are the same in any company.
        first = np.searchsorted(pieces.rows, pieces.rows[::_PIECES_AT_ONCE])
        vectors = zeros(len(docs), self.vector_size)
        for start, end in pairwise(np.union1d(first, [len(pieces)])):
            batch = pieces[start:end]
            rows, own = np.unique(batch.rows, return_inverse=True)
            vectors[rows] = self._infer(gradient, noise, docs.ids, replace(batch, rows=own))
            self.progress("documents", rows[-1] + 1, len(docs))
        return vectors

    def _epoch(
        self, step: "Trainer", docs: Documents, rng: np.random.Generator
    ) -> Iterator[tuple[float, int]]:
        noise = Noise(self.vocabulary_.counts, self.negative)
        pieces = Spans.documents(docs).cut(PIECE)
        batches = buckets(pieces.lengths, self.batch_size, rng)
        for done, batch in enumerate(batches, 1):
            state = zeros(len(batch), self.vector_size)
            for window in windows(docs.ids, pieces[batch]):
                rows = window.rows
                loss, state = step(rows, state[: len(rows)], window.words, *noise.draw(rng))
                yield loss, window.size
            self.progress("batches", done, len(batches))

    def _infer(
        self, gradient: "Frozen", noise: Noise, ids: NDArray[np.int32], pieces: Spans
    ) -> NDArray[np.float32]:
        vectors, squares = zeros(2, pieces.rows[-1] + 1, self.vector_size)
        for epoch in range(self.infer_epochs):
            # Every document meets the same noise at the same place, whatever its batch.
            rng = np.random.default_rng([self.seed, epoch])
            state = zeros(len(pieces), self.vector_size)
            for rows, words in windows(ids, pieces):
                slope, state = gradient(vectors, rows, state[: len(rows)], words, *noise.draw(rng))
                squares += slope**2
                vectors -= self.infer_rate * slope / (np.sqrt(squares) + ADAGRAD_EPSILON)
        return vectors


def initial_weights(counts: NDArray[np.int64], size: int, rng: np.random.Generator) -> Weights:
    """All but D. `output` is U and G side by side, and `output_bias` is b."""
    return {
        "L": uniform(rng, len(counts) + 1, size, 0.1),
        "W": glorot(rng, size, size),
        "H": glorot(rng, size, size),
        "b_h": zeros(size),
        "output": uniform(rng, len(counts), 2 * size, 0.05),
        "output_bias": log_shares(counts),
    }


def window_loss(
    weights: Tensors, rows: Tensor, state: Tensor, words: Tensor, *noise: Tensor
) -> tuple[Tensor, Tensor]:
    """The cross-entropy of a window's words, which are from the documents `rows`, and its state."""
    from ..neural.layers import elman, embed, predicted, sampled_softmax
    from ..neural.runtime import tf

    vectors = tf.gather(weights["D"], rows)
    inputs = tf.tensordot(embed(weights["L"], words[:, :-1]), weights["W"], 1)
    states, state = elman(inputs + (vectors + weights["b_h"])[:, None], weights["H"], state)
    states, targets, lines = predicted(states, words[:, 1:])
    both = tf.concat([states, tf.gather(vectors, lines)], axis=1)
    return tf.reduce_sum(sampled_softmax(weights, both, targets, *noise)), state


def _document_gradient(weights: Tensors, vectors: Tensor, *window: Tensor) -> tuple[Tensor, Tensor]:
    from ..neural.runtime import tf

    loss, state = window_loss({**weights, "D": vectors}, *window)
    return tf.convert_to_tensor(tf.gradients(loss, vectors)[0]), state
