"""Counts of word and character n-grams, from flat arrays of ids."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from workbench.api import Documents, Features, Vocabulary


@dataclass(frozen=True)
class Runs:
    """The runs of neighbouring symbols (words or characters) that have a column.

    A run is known by `number of its prefix * len(symbols) + its last symbol`. It cannot be more
    frequent than its prefix, so each length need only extend the runs that the last one kept.
    """

    symbols: Vocabulary
    keys: list[NDArray[np.int64]]
    """For each length from two, the sorted keys of its runs."""

    @classmethod
    def fit_count(
        cls, docs: Documents, longest: int, min_count: int, repeats: NDArray[Any] | None = None
    ) -> tuple["Runs", Features]:
        """Keep the runs seen `min_count` times, if each document occurs `repeats` times."""
        runs = cls(Vocabulary.fit(docs, min_count if repeats is None else 1), [])
        return runs, _side_by_side(runs._blocks(docs, longest, min_count, repeats))

    def count(self, docs: Documents) -> Features:
        return _side_by_side(self._blocks(docs, len(self.keys) + 1))

    def _blocks(
        self, docs: Documents, longest: int, min_count: int = 1, repeats: NDArray[Any] | None = None
    ) -> Iterator[Features]:
        """The counts for each length. A length that has no keys yet learns them here."""
        known = self.symbols.lookup(docs.words)
        yield docs.renumber(known, self.symbols.words).counts()
        if longest == 1:
            return
        # For each position: the number of the run that starts there, and the symbol after it.
        run = following = known[docs.ids]
        last = docs.offsets[1:][docs.lengths > 0] - 1
        for length in range(2, longest + 1):
            following = np.roll(following, -1)
            following[last] = -1
            whole = (run >= 0) & (following >= 0)
            keys = run[whole].astype(np.int64) * len(self.symbols) + following[whole]
            keys, which = np.unique(keys, return_inverse=True)
            if len(self.keys) < length - 1:
                weights = None if repeats is None else np.repeat(repeats, docs.lengths)[whole]
                self.keys.append(keys[np.bincount(which, weights) >= min_count])
            kept = self.keys[length - 2]
            run = np.full(len(run), -1, np.int32)
            run[whole] = _positions(keys, kept)[which]
            del keys, which
            found = run >= 0
            offsets = np.append(0, np.cumsum(found))[docs.offsets]
            yield replace(docs, ids=run[found], offsets=offsets, words=[""] * len(kept)).counts()


@dataclass(frozen=True)
class NGrams:
    """A column for each frequent n-gram, of words or of the characters within words."""

    runs: Runs
    characters: bool

    @classmethod
    def fit_count(
        cls, docs: Documents, characters: bool, longest: int, min_count: int
    ) -> tuple["NGrams", Features]:
        if not characters:
            runs, counts = Runs.fit_count(docs, longest, min_count)
            return cls(runs, characters), counts
        runs, by_word = Runs.fit_count(_spelled(docs), longest, min_count, docs.word_counts())
        return cls(runs, characters), _by_document(docs, by_word)

    def count(self, docs: Documents) -> Features:
        """A float32 `csr_array` of counts, documents by n-grams."""
        if self.characters:
            return _by_document(docs, self.runs.count(_spelled(docs)))
        return self.runs.count(docs)


def _spelled(docs: Documents) -> Documents:
    """Each distinct word as a document of characters. Spaces mark where it starts and ends."""
    return Documents.from_tokens((f" {word} " for word in docs.words), texts=())


def _by_document(docs: Documents, by_word: Features) -> Features:
    # The product is made transposed, since transposing it back sorts its rows in linear time.
    return (docs.counts().tocsc() @ by_word.tocsc()).tocsr()


def _positions(keys: NDArray[np.int64], kept: NDArray[np.int64]) -> NDArray[np.int32]:
    """Where each key is in the sorted `kept`, or -1."""
    at = np.searchsorted(kept, keys)
    return np.where(np.append(kept, -1)[at] == keys, at, -1).astype(np.int32)


def _side_by_side(blocks: Iterator[Features]) -> Features:
    from scipy.sparse import hstack

    parts = list(blocks)
    return hstack(parts, format="csr") if len(parts) > 1 else parts[0]
