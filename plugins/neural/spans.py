"""Stretches of the token array that a recurrent model reads in one go: sentences, or pieces."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from workbench.api import Documents

_STOPS = tuple(".!?…。！？؟।")
_TITLES = frozenset({"mr", "mrs", "ms", "dr", "st", "jr", "vs"})


@dataclass(frozen=True)
class Spans:
    """Span `i` is the tokens `starts[i]:ends[i]`, which are in the document `rows[i]`."""

    starts: NDArray[np.int64]
    ends: NDArray[np.int64]
    rows: NDArray[np.intp]

    @classmethod
    def documents(cls, docs: Documents) -> "Spans":
        return cls(docs.offsets[:-1], docs.offsets[1:], np.arange(len(docs)))

    @classmethod
    def sentences(cls, docs: Documents) -> "Spans":
        """A sentence begins at the first word after a stop, unless that ends an abbreviation."""

        def tokens(flags: list[bool]) -> NDArray[np.bool_]:
            return np.array(flags, bool)[docs.ids]

        def rows(positions: NDArray[Any]) -> NDArray[np.intp]:
            return np.searchsorted(docs.offsets, positions, side="right") - 1

        words = np.flatnonzero(tokens([any(map(str.isalnum, word)) for word in docs.words]))
        stops = np.flatnonzero(tokens([word.endswith(_STOPS) for word in docs.words]))
        dot = tokens([word == "." for word in docs.words])
        abbreviation = tokens([_is_abbreviation(word.lower()) for word in docs.words])
        stops = stops[~(dot[stops] & abbreviation[stops - 1])]
        after = np.searchsorted(words, stops, side="right")
        after = after[(after > 0) & (after < len(words))]
        after = after[rows(words[after - 1]) == rows(words[after])]
        bounds = np.union1d(words[after], docs.offsets)
        return cls(bounds[:-1], bounds[1:], rows(bounds[:-1]))

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, chosen: Any) -> "Spans":
        return Spans(self.starts[chosen], self.ends[chosen], self.rows[chosen])

    @property
    def lengths(self) -> NDArray[np.int64]:
        return self.ends - self.starts

    def without(self, dropped: NDArray[np.intp]) -> "Spans":
        """Where these spans are once the tokens at the sorted positions `dropped` are gone."""
        starts, ends = (at - np.searchsorted(dropped, at) for at in (self.starts, self.ends))
        return Spans(starts, ends, self.rows)

    def cut(self, longest: int) -> "Spans":
        """The same tokens, in order, in pieces of 1 to `longest`."""
        counts = -(-self.lengths // longest)
        whole = self[np.repeat(np.arange(len(self)), counts)]
        within = np.arange(len(whole)) - np.repeat(np.cumsum(counts) - counts, counts)
        starts = whole.starts + within * longest
        return Spans(starts, np.minimum(starts + longest, whole.ends), whole.rows)


def _is_abbreviation(word: str) -> bool:
    return word in _TITLES or (len(word) == 1 and word.islower())
