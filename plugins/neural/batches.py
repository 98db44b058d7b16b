"""Texts of similar length, side by side, for the recurrent models."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

WINDOW = 16
"""How many words back the gradient of a language model reaches. The state goes all the way."""
PADDING = -1


def buckets(
    lengths: NDArray[Any], size: int, rng: np.random.Generator | None = None
) -> list[NDArray[np.intp]]:
    """Batches of row numbers, each of similar `lengths`, longest first. `rng` shuffles them."""
    rows = np.arange(len(lengths)) if rng is None else rng.permutation(len(lengths))
    rows = rows[np.argsort(-lengths[rows], kind="stable")]
    batches = [rows[start : start + size] for start in range(0, len(rows), size)]
    return batches if rng is None else [batches[i] for i in rng.permutation(len(batches))]


def padded(
    ids: NDArray[np.int32], starts: NDArray[Any], ends: NDArray[Any], width: int
) -> NDArray[np.int32]:
    """Row `i` is `ids[starts[i]:ends[i]]`, cut or padded to `width`."""
    positions = starts[:, None] + np.arange(width)
    return np.where(positions < ends[:, None], ids.take(positions, mode="clip"), PADDING)


class Window(NamedTuple):
    """The next `WINDOW` words of the documents of a batch that have not ended."""

    number: int
    rows: NDArray[np.intp]
    """Always the first rows of the batch, so a state is carried on as `state[:len(rows)]`."""
    words: NDArray[np.int32]
    """The word before the window (padding at the start of a text), then the words to predict."""

    @property
    def size(self) -> int:
        return int(np.count_nonzero(self.words[:, 1:] != PADDING))


def windows(
    ids: NDArray[np.int32], offsets: NDArray[np.int64], rows: NDArray[np.intp]
) -> Iterator[Window]:
    """Walk through the documents `rows`, which come longest first, from their first words."""
    starts, ends = offsets[rows], offsets[rows + 1]
    for number, at in enumerate(range(0, ends[0] - starts[0], WINDOW)):
        live = np.count_nonzero(starts + at < ends)
        words = padded(ids, starts[:live] + at - 1, ends[:live], WINDOW + 1)
        if not at:
            words[:, 0] = PADDING
        yield Window(number, rows[:live], words)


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
