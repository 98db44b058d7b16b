"""What a training engine is told. Light enough for a plugin to import at its top."""

from dataclasses import dataclass
from enum import IntFlag


class Objective(IntFlag):
    """What predicts each word of a document. Objectives that are joined by | train together."""

    SKIP_GRAM = 1
    """Each word of its window, one at a time."""
    PV_DBOW = 2
    """The document's own vector."""
    CBOW = 4
    """The mean of its window."""
    PV_DM = 8
    """The mean of its window and the document's own vector."""
    DOC2VECC = 16
    """The mean of its window and a corrupted mean of the document's words."""


@dataclass(frozen=True)
class Recipe:
    """A model's options with every default resolved. Those that gensim has go by its names."""

    objective: Objective
    vector_size: int
    window: int
    negative: int
    hs: int
    ns_exponent: float
    sample: float
    alpha: float
    min_alpha: float
    epochs: int
    seed: int
    threads: int = 1
    shared_negatives: bool = True
    corruption: float = 0.0
    looks_ahead: bool = True
    """Whether the window holds the words after the predicted one too."""
