"""Texts of similar length, side by side, for the recurrent models."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .spans import Spans

WINDOW = 16
"""How many words back the gradient of a language model reaches."""
PIECE = 8 * WINDOW
"""How far its state is carried. A long document's pieces are read side by side, not in turn."""
PADDING = -1


def buckets(
    lengths: NDArray[Any], size: int, rng: np.random.Generator | None = None
) -> list[NDArray[np.intp]]:
    """Batches of row numbers, each of similar `lengths`, longest first. `rng` shuffles them."""
    rows = np.arange(len(lengths)) if rng is None else rng.permutation(len(lengths))
    rows = rows[np.argsort(-lengths[rows], kind="stable")]
    batches = [rows[start : start + size] for start in range(0, len(rows), size)]
    return batches if rng is None else [batches[i] for i in rng.permutation(len(batches))]


def padded(ids: NDArray[np.int32], spans: Spans, width: int | None = None) -> NDArray[np.int32]:
    """A row of words for each span, padded to `width` or to the longest."""
    positions = spans.starts[:, None] + np.arange(width or spans.lengths.max(initial=1))
    return np.where(positions < spans.ends[:, None], ids.take(positions, mode="clip"), PADDING)


class Window(NamedTuple):
    """The next `WINDOW` words of those spans of a batch that have not ended."""

    rows: NDArray[np.intp]
    """Their documents. They come first in the batch, so their states are `state[:len(rows)]`."""
    words: NDArray[np.int32]
    """The word before the window (padding at a span's start), then the words to predict."""

    @property
    def size(self) -> int:
        return int(np.count_nonzero(self.words[:, 1:] != PADDING))


def windows(ids: NDArray[np.int32], spans: Spans) -> Iterator[Window]:
    """Walk through the spans together, from their first words."""
    spans = spans[np.argsort(-spans.lengths, kind="stable")]
    longest = spans.lengths.max(initial=0)
    words = np.pad(padded(ids, spans), [(0, 0), (1, WINDOW)], constant_values=PADDING)
    for at in range(0, longest, WINDOW):
        live = np.count_nonzero(spans.lengths > at)
        yield Window(spans.rows[:live], words[:live, at : at + WINDOW + 1])


class Noise:
    """Draws the words that a sampled softmax compares the true word with: P(w) ∝ count^0.75."""

    def __init__(self, counts: NDArray[np.int64], size: int) -> None:
        probabilities = counts**0.75 / np.sum(counts**0.75)
        self._cumulative = np.cumsum(probabilities)[:-1]
        self._log_expected = np.log(size * probabilities).astype(np.float32)
        self._size = size

    def draw(self, rng: np.random.Generator) -> tuple[NDArray[np.int32], NDArray[np.float32]]:
        """Words, and the log of how often each is expected in a draw."""
        words = np.searchsorted(self._cumulative, rng.random(self._size)).astype(np.int32)
        return words, self._log_expected[words]


def log_shares(counts: NDArray[np.int64]) -> NDArray[np.float32]:
    """The output bias with which an untrained model is the unigram model."""
    return np.log(counts / counts.sum()).astype(np.float32)
