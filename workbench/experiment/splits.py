"""Which rows a fold fits on, trains on and is scored on."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from workbench.experiment.data import array_key

Side = Literal["target", "source"]


@dataclass(frozen=True)
class Selection:
    """Sorted rows of a run's data set or its transfer source, or of their unlabelled text."""

    rows: NDArray[np.int64]
    side: Side = "target"
    unlabelled: bool = False

    @cached_property
    def key(self) -> str:
        return array_key(self.rows)

    def where(self, mask: NDArray[np.bool_]) -> "Selection":
        return Selection(self.rows[mask], self.side, self.unlabelled)

    def within(self, other: "Selection") -> NDArray[np.int64] | None:
        """The positions of these rows among the other's, if all of them are there."""
        if (self.side, self.unlabelled) != (other.side, other.unlabelled):
            return None
        inside = np.isin(self.rows, other.rows).all()
        return np.searchsorted(other.rows, self.rows) if inside else None


@dataclass(frozen=True)
class Split:
    fit: tuple[Selection, ...]
    """What the vectorizer learns from: labelled rows, then any unlabelled ones."""
    train: Selection
    """What the classifier learns from."""
    labels: NDArray[np.int32]
    """The class of each training row, numbered as in the target."""
    inner: NDArray[np.int8]
    """The inner fold of each training row."""
    test: Selection


@dataclass
class Remarks:
    """What a protocol has to say about the splits that it made."""

    notes: list[str] = field(default_factory=list)
    leaks: list[str] = field(default_factory=list)
    dropped: dict[str, int] = field(default_factory=dict)

    def drop(self, why: str, count: int) -> None:
        if count:
            self.dropped[why] = int(count)
