"""One recurrent language model for each class."""

import zlib
from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from workbench.api import Documents, InputError, option

from ..neural.batches import PIECE, buckets, windows
from ..neural.network import Network, Tensor, Tensors, Weights, glorot, uniform, zeros
from ..neural.spans import Spans

if TYPE_CHECKING:
    from ..neural.graphs import Trainer

_PIECES_AT_ONCE = 256


class Rnnlm(Network):
    """How likely a document is under a recurrent language model of each class. Supervised.

        h_t = σ(L[x_t] + H h_{t-1} + b)
        feature c = (log P(document | c) - its mean over the classes) / words

    The output is a hierarchical softmax, so the likelihoods are exact. The training rows are
    split into `folds` parts, and each part is scored by models fitted on the others. New
    documents get the mean of the parts' scores.
    """

    name = "rnnlm"
    citation = "Chen (2017), Efficient Vector Representation for Documents through Corruption"
    supervised = True
    cost = 40.0
    tables = ("L", "output", "output_bias")

    hidden: int = option(32, "Size of the hidden state.", ge=1, le=8192)
    folds: int = option(3, "Parts into which the training rows are split.", ge=2, le=10)
    epochs = 2
    batch_size = 32
    learning_rate = 0.003

    def fit(self, docs: Documents) -> None:
        if docs.labels is None:
            raise InputError("rnnlm fits one model for each class, so it needs labelled documents.")
        labels, parts = docs.labels, inner_parts(docs, self.folds)
        docs = self.fit_vocabulary(docs)
        classes = int(labels.max()) + 1
        # All models start alike, so that their scores differ by the classes and not by chance.
        start = initial_weights(len(self.vocabulary_), self.hidden, self.seed)
        step = self.trainer(_training_loss, start)
        self.models_: list[list[Weights]] = [[] for _ in range(self.folds)]
        epoch, epochs = 0, self.folds * classes * self.epochs
        for part, models in enumerate(self.models_):
            background = _word_counts(docs, parts != part) + 1.0
            for label in range(classes):
                own = (parts != part) & (labels == label)
                step.restart(start | {"output_bias": _unigram(_word_counts(docs, own), background)})
                rng = np.random.default_rng([self.seed, part, label])
                for _ in range(self.epochs):
                    loss = self.mean_loss(self._epoch(step, docs, np.flatnonzero(own), rng))
                    self.report(epoch := epoch + 1, epochs, loss=loss)
                models.append(step.weights())

    def fit_transform(self, docs: Documents) -> NDArray[np.float32]:
        self.fit(docs)
        parts, docs = inner_parts(docs, self.folds), self.vocabulary_.encode(docs)
        features = zeros(len(docs), len(self.models_[0]))
        for part, models in enumerate(self.models_):
            features[parts == part] = self._scores(models, docs, np.flatnonzero(parts == part))
        return features

    def transform(self, docs: Documents) -> NDArray[np.float32]:
        docs, rows = self.vocabulary_.encode(docs), np.arange(len(docs))
        return np.mean([self._scores(models, docs, rows) for models in self.models_], axis=0)

    def _epoch(
        self, step: "Trainer", docs: Documents, rows: NDArray[np.intp], rng: np.random.Generator
    ) -> Iterator[tuple[float, int]]:
        pieces = Spans.documents(docs)[rows].cut(PIECE)
        for batch in buckets(pieces.lengths, self.batch_size, rng):
            state = zeros(len(batch), self.hidden)
            for window in windows(docs.ids, pieces[batch]):
                loss, state = step(state[: len(window.rows)], window.words)
                yield loss, window.size

    def _scores(
        self, models: list[Weights], docs: Documents, rows: NDArray[np.intp]
    ) -> NDArray[np.float32]:
        columns = []
        for weights in models:
            columns.append(log_likelihoods(weights, docs, rows))
            self.progress("class models", len(columns), len(models))
        per_word = np.column_stack(columns) / np.maximum(docs.lengths[rows], 1)[:, None]
        return (per_word - per_word.mean(axis=1, keepdims=True)).astype(np.float32)


def inner_parts(docs: Documents, count: int) -> NDArray[np.int64]:
    """The part of each row: by its inner fold, or else by its text, so repeats stay together."""
    folds = np.full(len(docs), -1) if docs.folds is None else docs.folds.astype(np.int64)
    for row in np.flatnonzero(folds < 0).tolist():
        letters = "".join(filter(str.isalnum, docs.texts[row].casefold()))
        folds[row] = zlib.crc32(letters.encode())
    return folds % count


def log_likelihoods(
    weights: Weights, docs: Documents, rows: NDArray[np.intp]
) -> NDArray[np.float64]:
    from ..neural.graphs import Frozen

    score, totals = Frozen(_document_losses, weights), np.zeros(len(docs))
    pieces = Spans.documents(docs)[rows].cut(PIECE)
    for batch in buckets(pieces.lengths, _PIECES_AT_ONCE):
        state = zeros(len(batch), len(weights["b"]))
        for window in windows(docs.ids, pieces[batch]):
            losses, state = score(state[: len(window.rows)], window.words)
            np.subtract.at(totals, window.rows, losses)
    return totals[rows]


def initial_weights(words: int, size: int, seed: int) -> Weights:
    rng = np.random.default_rng(seed)
    return {
        "L": uniform(rng, words + 1, size, 1.0),
        "H": glorot(rng, size, size),
        "b": zeros(size),
        "output": zeros(words, size),
        "output_bias": zeros(words),
    }


def _word_counts(docs: Documents, rows: NDArray[np.bool_]) -> NDArray[np.int64]:
    return np.bincount(docs.ids[np.repeat(rows, docs.lengths)], minlength=len(docs.words))


def _unigram(counts: NDArray[np.int64], background: NDArray[np.floating]) -> NDArray[np.float32]:
    """The bias with which the tree gives an even mix of a class's word shares and everyone's."""
    size = len(counts)
    mass = np.concatenate([np.ones(size), counts / max(counts.sum(), 1)])
    mass[size:] += background / background.sum()
    for level in reversed(range(size.bit_length())):
        nodes = np.arange(2**level, min(2 ** (level + 1), size))
        mass[nodes] = mass[2 * nodes] + mass[2 * nodes + 1]
    return np.log(mass[1::2] / mass[::2]).astype(np.float32)


def _document_losses(weights: Tensors, state: Tensor, words: Tensor) -> tuple[Tensor, Tensor]:
    from ..neural.layers import elman, embed, predicted, tree_softmax
    from ..neural.runtime import tf

    states, state = elman(embed(weights["L"], words[:, :-1]) + weights["b"], weights["H"], state)
    states, targets, rows = predicted(states, words[:, 1:])
    # Centred: otherwise every output row would act as a second, much faster, bias.
    losses = tree_softmax(weights, states - 0.5, targets)
    return tf.math.unsorted_segment_sum(losses, rows, tf.shape(words)[0]), state


def _training_loss(weights: Tensors, *window: Tensor) -> tuple[Tensor, Tensor]:
    from ..neural.runtime import tf

    losses, state = _document_losses(weights, *window)
    return tf.reduce_sum(losses), state
