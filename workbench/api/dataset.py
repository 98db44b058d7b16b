"""Data sets: where labelled text comes from."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from workbench.api.component import Component

Part = Literal["train", "dev", "test"]


@dataclass(frozen=True)
class Corpus:
    """A data set's rows. `labels`, `parts`, `groups` and `fragments` have one item a text."""

    texts: Sequence[str]
    labels: Sequence[str]
    parts: Sequence[Part] | None = None
    """The official split, if there is one."""
    groups: Sequence[Hashable] | None = None
    """Rows of one group (an author, a thread) stay on one side of every split. None: no group."""
    fragments: Sequence[bool] | None = None
    """Training rows that are pieces of other rows. Leak-free cross-validation leaves them out."""
    unlabelled: Sequence[str] = ()
    leak: str = ""
    """Why any split of these rows leaks, if it does. Their results are marked."""
    dropped: Mapping[str, int] = field(default_factory=dict)
    """How many rows were left out, by reason: {"without a label": 3}."""
    notes: Sequence[str] = ()
    """What was detected or assumed while reading, as sentences for the user."""


class Dataset(Component):
    """Implement `load`. List what it reads in `files`, and it is read only when those change."""

    kind = "dataset"

    def load(self) -> Corpus:
        raise NotImplementedError(f"{type(self).__name__} must implement load().")

    def files(self) -> Sequence[Path] | None:
        return super().files() or None
