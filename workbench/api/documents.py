"""Tokenised documents, held as one flat array of word ids."""

from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from workbench.api.texts import Texts

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_BLOCK = 2**19  # tokens


@dataclass(frozen=True, eq=False, repr=False)
class Documents:
    """A sequence of token lists. Document `i` is `words[j] for j in ids[offsets[i]:offsets[i+1]]`.

    The arrays are read-only. The documents that a plugin is handed have their own `words`:
    sorted, and holding only what occurs in them. So ids mean nothing from one call to the
    next; a `Vocabulary` gives stable ones.
    """

    ids: NDArray[np.int32]
    offsets: NDArray[np.int64]
    words: Sequence[str]
    texts: Texts
    """The documents before preprocessing."""
    labels: NDArray[np.int32] | None = None
    """Class numbers from 0. Only in the `fit` of a supervised vectorizer, as is `folds`."""
    folds: NDArray[np.int8] | None = None
    """An inner fold number for each row, with repeated texts and groups kept together."""

    def __post_init__(self) -> None:
        self.ids.flags.writeable = self.offsets.flags.writeable = False

    def __reduce__(self) -> tuple[Any, ...]:
        return Documents, (self.ids, self.offsets, self.words, self.texts, self.labels, self.folds)

    @classmethod
    def from_tokens(
        cls, documents: Iterable[Iterable[str]], texts: Sequence[str] | None = None
    ) -> "Documents":
        """Documents from token lists. Without `texts`, the tokens joined by spaces stand in."""
        if texts is None:
            documents = [list(tokens) for tokens in documents]
            texts = [" ".join(tokens) for tokens in documents]
        index: defaultdict[str, int] = defaultdict()
        index.default_factory = index.__len__
        ids, offsets = array("i"), array("q", [0])
        for tokens in documents:
            ids.extend(map(index.__getitem__, tokens))
            offsets.append(len(ids))
        return cls(np.asarray(ids), np.asarray(offsets), list(index), Texts.of(texts)).compact()

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, row: int) -> list[str]:
        row = range(len(self))[row]
        return self._tokens(self.offsets[row], self.offsets[row + 1])

    def __iter__(self) -> Iterator[list[str]]:
        return (self._tokens(start, end) for start, end in pairwise(self.offsets.tolist()))

    def __repr__(self) -> str:
        return f"<{len(self)} documents, {len(self.ids)} tokens, {len(self.words)} words>"

    @property
    def lengths(self) -> NDArray[np.int64]:
        return np.diff(self.offsets)

    def word_counts(self) -> NDArray[np.int64]:
        """How often each of `words` occurs."""
        counts = np.zeros(len(self.words), np.int64)
        np.add.at(counts, self.ids, 1)  # bincount would first copy the ids to 64 bits
        return counts

    def counts(self) -> "csr_array":
        """The document-by-word matrix of counts, as float32."""
        from scipy.sparse import csr_array, vstack

        def count(ids: NDArray[np.int32], offsets: NDArray[np.int64]) -> csr_array:
            entries = np.ones(len(ids), np.float32), ids.copy(), offsets.astype(np.int32)
            # Transposing sorts each row in linear time, which leaves repeats side by side.
            by_word = csr_array(entries, shape=(len(offsets) - 1, len(self.words))).tocsc()
            by_word.sum_duplicates()
            return by_word.tocsr()

        blocks = [count(*block) for block in self._blocks()]
        return vstack(blocks, "csr") if blocks[1:] else blocks[0]

    def take(self, rows: ArrayLike) -> "Documents":
        """These rows (numbers or a mask), with nothing left of the others, not even their words."""
        chosen = np.arange(len(self))[np.asarray(rows)] if np.size(rows) else np.arange(0)
        ids, offsets = _gather(self.ids, self.offsets, chosen)
        labels = None if self.labels is None else self.labels[chosen]
        folds = None if self.folds is None else self.folds[chosen]
        return Documents(ids, offsets, self.words, self.texts.take(chosen), labels, folds).compact()

    def map_words(self, change: Callable[[str], Sequence[str]]) -> "Documents":
        """Replace each word by none, one or several. `change` sees each distinct word once."""
        table = Documents.from_tokens(map(change, self.words), texts=())
        sizes = table.lengths
        if sizes.max(initial=0) <= 1:
            renumbered = np.full(len(self.words), -1, np.int32)
            renumbered[sizes == 1] = table.ids
            return self.renumber(renumbered, table.words)
        pieces, lengths = [], [np.zeros(1, np.int64)]
        for old_ids, old_offsets in self._blocks():
            ids, ends = _gather(table.ids, table.offsets, old_ids)
            pieces.append(ids)
            lengths.append(np.diff(ends[old_offsets]))
        offsets = np.concatenate(lengths).cumsum()
        return replace(self, ids=np.concatenate(pieces), offsets=offsets, words=table.words)

    def renumber(self, new_ids: NDArray[np.int32], words: Sequence[str]) -> "Documents":
        """Word `j` becomes `words[new_ids[j]]`, or is dropped where `new_ids[j]` is negative."""
        ids, offsets = new_ids[self.ids], self.offsets
        dropped = np.flatnonzero(ids < 0)
        if len(dropped):
            ids, offsets = np.delete(ids, dropped), offsets - np.searchsorted(dropped, offsets)
        return replace(self, ids=ids, offsets=offsets, words=words)

    def compact(self) -> "Documents":
        """The same documents, with `words` sorted and cut to those that occur."""
        occurs = np.zeros(len(self.words), bool)
        occurs[self.ids] = True
        kept = sorted(np.flatnonzero(occurs).tolist(), key=self.words.__getitem__)
        new_ids = np.zeros(len(self.words), np.int32)
        new_ids[kept] = np.arange(len(kept))
        return replace(self, ids=new_ids[self.ids], words=[self.words[j] for j in kept])

    def _blocks(self) -> Iterator[tuple[NDArray[np.int32], NDArray[np.int64]]]:
        """The ids and offsets of some rows at a time, so that work on them takes little memory."""
        size = max(_BLOCK, 4 * len(self.words))  # each block also costs a pass over the words
        cuts = np.flatnonzero(np.diff(self.offsets[:-1] // size)) + 1
        for first, last in pairwise([0, *cuts.tolist(), len(self)]):
            offsets = self.offsets[first : last + 1]
            yield self.ids[offsets[0] : offsets[-1]], offsets - offsets[0]

    def _tokens(self, start: int, end: int) -> list[str]:
        return list(map(self.words.__getitem__, self.ids[start:end].tolist()))


def _gather(
    values: NDArray[np.int32], offsets: NDArray[np.int64], rows: NDArray[Any]
) -> tuple[NDArray[np.int32], NDArray[np.int64]]:
    """The given rows of a ragged array, as a new one."""
    sizes = np.diff(offsets)
    new_offsets = np.concatenate([[0], np.cumsum(sizes[rows])])
    starts = np.flatnonzero(np.diff(rows, prepend=-2) != 1)
    if 0 < len(starts) < new_offsets[-1] / 100:  # a fold: long stretches, each copied whole
        ends = np.append(starts[1:], len(rows)) - 1
        spans = zip(offsets[rows[starts]].tolist(), offsets[rows[ends] + 1].tolist(), strict=True)
        return np.concatenate([values[start:end] for start, end in spans]), new_offsets
    positions = np.repeat(offsets[rows] - new_offsets[:-1], sizes[rows])
    positions += np.arange(len(positions))
    return values[positions], new_offsets
