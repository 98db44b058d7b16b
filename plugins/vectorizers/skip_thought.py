"""Sentence vectors that predict the neighbouring sentences."""

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from workbench.api import Documents, InputError, option

from ..neural.batches import PADDING, Noise, buckets, log_shares, padded
from ..neural.network import Network, Tensor, Tensors, Weights, glorot, uniform, zeros
from ..neural.spans import Spans

if TYPE_CHECKING:
    from ..neural.graphs import Trainer

_ENCODED_AT_ONCE = 256
_BUCKET_WIDTH = 8
_ENCODER = ("embedding", "encoder.kernel", "encoder.recurrent", "encoder.bias")


class SkipThought(Network):
    """The mean state of a GRU sentence encoder, trained to predict neighbouring sentences.

    A sentence's vector is the encoder's last state. Two GRU decoders, whose gates see that vector
    at every step, give the words of the previous and the next sentence. A document's vector is the
    mean over its sentences.

    It learns from running text. For one-sentence documents, train it on another data set:
    `--protocol transfer:source=books,classifier=target`.
    """

    name = "skip-thought"
    citation = "Kiros et al. (2015), Skip-Thought Vectors"
    cost = 60.0
    tables = ("embedding", "output", "output_bias")

    vector_size: int = option(128, "Size of the GRUs' states. The paper has 2400.", ge=1, le=8192)
    embedding_size: int = option(64, "Size of a word vector. The paper has 620.", ge=1, le=8192)
    negative: int = option(64, "Words sampled for the softmax at each step.", ge=1, le=65_536)
    max_length: int = option(40, "A longer sentence is cut into pieces of this many words.", ge=1)
    epochs = 1
    learning_rate = 0.003

    def fit(self, docs: Documents) -> None:
        whole = Spans.sentences(docs)
        paired = np.count_nonzero(np.bincount(whole.rows)[whole.rows] > 1)
        if not paired or paired < len(whole) / 2:
            raise InputError(
                f"skip-thought learns from neighbouring sentences, but these are mostly "
                f"one-sentence documents: {paired:,} of {len(whole):,} sentences have a neighbour. "
                f"Train it on running text, with "
                f"--protocol transfer:source=books,classifier=target, "
                f"and keep the punctuation."
            )
        rng = np.random.default_rng(self.seed)
        known = self.fit_vocabulary(docs)
        sentences = self._pieces(whole, docs)
        self.record(sentences=len(whole))
        step = self.trainer(neighbour_loss, self._initial_weights(rng))
        for epoch in range(1, self.epochs + 1):
            loss = self.mean_loss(self._epoch(step, known, sentences, rng))
            self.report(epoch, self.epochs, loss=loss)
        self.weights_ = step.weights(*_ENCODER)

    def transform(self, docs: Documents) -> NDArray[np.float32]:
        from ..neural.graphs import Frozen

        known = self.vocabulary_.encode(docs)
        sentences = self._pieces(Spans.sentences(docs), docs)
        encoder = Frozen(encode, self.weights_)
        sums, done = zeros(len(docs), self.vector_size), 0
        for batch in buckets(sentences.lengths, _ENCODED_AT_ONCE):
            [vectors] = encoder(padded(known.ids, sentences[batch]))
            np.add.at(sums, sentences.rows[batch], vectors)
            self.progress("sentences", done := done + len(batch), len(sentences))
        sums /= np.maximum(np.bincount(sentences.rows, minlength=len(docs)), 1)[:, None]
        return sums

    def _pieces(self, whole: Spans, docs: Documents) -> Spans:
        # Sentences are found before unknown words go, since a stop can be one of them.
        unknown = np.flatnonzero((self.vocabulary_.lookup(docs.words) < 0)[docs.ids])
        return whole.without(unknown).cut(self.max_length)

    def _initial_weights(self, rng: np.random.Generator) -> Weights:
        words, size, width = len(self.vocabulary_), self.vector_size, self.embedding_size
        weights = {
            "embedding": uniform(rng, words + 1, width, 1.0),
            "output": uniform(rng, words, size, 0.05),
            "output_bias": log_shares(self.vocabulary_.counts),
        }
        for name in "encoder", "previous", "next":
            weights[f"{name}.kernel"] = glorot(rng, width, 3 * size)
            weights[f"{name}.recurrent"] = glorot(rng, size, 3 * size)
            weights[f"{name}.bias"] = zeros(3 * size)
        for name in "previous", "next":
            weights[f"{name}.thought"] = zeros(size, 3 * size)
        # With its update gate mostly shut, the encoder remembers more than its last few words.
        weights["encoder.bias"][:size] = np.log(rng.uniform(1, self.max_length, size))
        return weights

    def _epoch(
        self, step: "Trainer", docs: Documents, sentences: Spans, rng: np.random.Generator
    ) -> Iterator[tuple[float, int]]:
        noise, done = Noise(self.vocabulary_.counts, self.negative), 0
        three = triples(sentences)
        widths = [(spans.lengths - 1) // _BUCKET_WIDTH for spans in three]
        _, shapes = np.unique(widths, axis=1, return_inverse=True)
        for batch in buckets(shapes, self.batch_size, rng):
            before, middle, after = (padded(docs.ids, spans[batch]) for spans in three)
            [loss] = step(before, middle, after, *noise.draw(rng))
            yield loss, int(np.sum(before != PADDING) + np.sum(after != PADDING))
            self.progress("sentences", done := done + len(batch), len(shapes))


def triples(sentences: Spans) -> tuple[Spans, Spans, Spans]:
    """The previous, own and next sentence of each that has a neighbour. A missing one is empty."""
    has_next = np.diff(sentences.rows, append=-1) == 0
    has_previous = np.roll(has_next, 1)
    middle = np.flatnonzero(has_previous | has_next)

    def neighbours(present: NDArray[np.bool_], step: int) -> Spans:
        spans = sentences[middle + step * present]
        return replace(spans, ends=np.where(present, spans.ends, spans.starts))

    return neighbours(has_previous[middle], -1), sentences[middle], neighbours(has_next[middle], 1)


def encode(weights: Tensors, words: Tensor) -> Tensor:
    from ..neural.layers import gru
    from ..neural.runtime import tf

    states = gru(_terms(weights, "encoder", words), weights["encoder.recurrent"])
    lengths = tf.math.count_nonzero(words != PADDING, axis=1)
    return tf.gather(states, lengths - 1, batch_dims=1)


def neighbour_loss(
    weights: Tensors, before: Tensor, middle: Tensor, after: Tensor, *noise: Tensor
) -> Tensor:
    """The cross-entropy of the words `before` and `after`, given the vector of `middle`."""
    from ..neural.layers import gru, predicted, sampled_softmax
    from ..neural.runtime import tf

    thought, loss = encode(weights, middle), 0.0
    for name, words in ("previous", before), ("next", after):
        so_far = tf.pad(words[:, :-1], [[0, 0], [1, 0]], constant_values=PADDING)
        terms = _terms(weights, name, so_far) + (thought @ weights[f"{name}.thought"])[:, None]
        states, targets, _ = predicted(gru(terms, weights[f"{name}.recurrent"]), words)
        loss += tf.reduce_sum(sampled_softmax(weights, states, targets, *noise))
    return loss


def _terms(weights: Tensors, name: str, words: Tensor) -> Tensor:
    from ..neural.layers import embed
    from ..neural.runtime import tf

    vectors = embed(weights["embedding"], words)
    return tf.tensordot(vectors, weights[f"{name}.kernel"], 1) + weights[f"{name}.bias"]
