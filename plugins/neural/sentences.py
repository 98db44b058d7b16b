"""Where the sentences of tokenised documents begin and end."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from workbench.api import Documents

_STOPS = tuple(".!?…。！？؟।")
_TITLES = frozenset({"mr", "mrs", "ms", "dr", "st", "jr", "vs"})


@dataclass(frozen=True)
class Sentences:
    """Sentence `i` is the tokens `starts[i]:ends[i]`, in the document `rows[i]`. None is empty."""

    starts: NDArray[np.int64]
    ends: NDArray[np.int64]
    rows: NDArray[np.intp]

    @classmethod
    def find(cls, docs: Documents) -> "Sentences":
        """A sentence begins at the first word after a stop, unless that follows an abbreviation."""

        def tokens(flags: list[bool]) -> NDArray[np.bool_]:
            return np.array(flags, bool)[docs.ids]

        words = np.flatnonzero(tokens([any(map(str.isalnum, word)) for word in docs.words]))
        stops = np.flatnonzero(tokens([word.endswith(_STOPS) for word in docs.words]))
        dot = tokens([word == "." for word in docs.words])
        abbreviation = tokens([_is_abbreviation(word.lower()) for word in docs.words])
        stops = stops[~(dot[stops] & abbreviation[stops - 1])]
        after = np.unique(np.searchsorted(words, stops, side="right"))
        after = after[(after > 0) & (after < len(words))]
        rows = np.searchsorted(docs.offsets, [words[after - 1], words[after]], side="right")
        return cls._between(np.union1d(words[after][rows[0] == rows[1]], docs.offsets), docs)

    def __len__(self) -> int:
        return len(self.starts)

    @property
    def lengths(self) -> NDArray[np.int64]:
        return self.ends - self.starts

    @property
    def continued(self) -> NDArray[np.bool_]:
        """Whether the next sentence is in the same document."""
        return np.diff(self.rows, append=-1) == 0

    def pieces(self, docs: Documents, kept: NDArray[np.bool_], longest: int) -> "Sentences":
        """These sentences in `docs`, which has only the `kept` tokens, cut to at most `longest`."""
        dropped = np.flatnonzero(~kept)
        starts = self.starts - np.searchsorted(dropped, self.starts)
        counts = -(-np.diff(starts, append=len(docs.ids)) // longest)
        within = np.arange(counts.sum()) - np.repeat(np.cumsum(counts) - counts, counts)
        return self._between(
            np.append(np.repeat(starts, counts) + within * longest, len(docs.ids)), docs
        )

    @classmethod
    def _between(cls, bounds: NDArray[np.int64], docs: Documents) -> "Sentences":
        rows = np.searchsorted(docs.offsets, bounds[:-1], side="right") - 1
        return cls(bounds[:-1], bounds[1:], rows)


def _is_abbreviation(word: str) -> bool:
    return word in _TITLES or (len(word) == 1 and word.islower())
