"""A data set in figures: its size, classes, lengths and word frequencies."""

from collections.abc import Container
from dataclasses import dataclass

import numpy as np

from workbench.api import Documents
from workbench.experiment.data import DEV, TEST, TRAIN, Data

_BINS = 10
_RANKS = 60
_EXAMPLE_LENGTH = 300


@dataclass(frozen=True)
class Class:
    name: str
    count: int
    example: str


@dataclass(frozen=True)
class Bin:
    """How many documents have from `shortest` to `longest` tokens."""

    shortest: int
    longest: int
    count: int


@dataclass(frozen=True)
class Coverage:
    """What a table of word vectors knows of the data set."""

    words: int
    tokens: int


@dataclass(frozen=True)
class Profile:
    n_documents: int
    n_unlabelled: int
    n_fragments: int
    n_groups: int | None
    parts: dict[str, int]
    """The official split; empty without one."""
    n_tokens: int
    n_words: int
    median_length: float
    classes: tuple[Class, ...]
    """The largest first."""
    majority: float
    """The accuracy of always answering the most common training class, on any test rows."""
    lengths: tuple[Bin, ...]
    zipf: tuple[tuple[int, int], ...]
    """Ranks from 1, evenly spaced on a log scale, each with its word's count."""
    commonest: tuple[str, ...]
    coverage: Coverage | None

    @property
    def mean_length(self) -> float:
        return self.n_tokens / self.n_documents


def profile(data: Data, docs: Documents, known: Container[str] | None = None) -> Profile:
    """`docs` are the data set's labelled texts, and `known` the words that have a vector."""
    counts = docs.word_counts()
    by_rank = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
    ranks = np.unique(np.geomspace(1, len(by_rank), _RANKS).round()) if len(by_rank) else ()
    coverage = None
    if known is not None:
        found = np.fromiter((word in known for word in docs.words), bool, len(docs.words))
        coverage = Coverage(int(np.count_nonzero(counts[found])), int(counts[found].sum()))
    return Profile(
        n_documents=len(docs),
        n_unlabelled=len(data.unlabelled),
        n_fragments=int(data.fragments.sum()),
        n_groups=None if data.groups is None else len(np.unique(data.groups)),
        parts={name: int(rows.sum()) for name, rows in parts(data).items()},
        n_tokens=len(docs.ids),
        n_words=len(by_rank),
        median_length=float(np.median(docs.lengths)),
        classes=_classes(data, docs.lengths),
        majority=_majority(data),
        lengths=_histogram(docs.lengths),
        zipf=tuple((int(rank), int(counts[by_rank[int(rank) - 1]])) for rank in ranks),
        commonest=tuple(docs.words[word] for word in by_rank[:12]),
        coverage=coverage,
    )


def parts(data: Data) -> dict[str, np.ndarray]:
    """A mask for each part of the official split that has rows."""
    named = {"train": TRAIN, "dev": DEV, "test": TEST}
    masks = {name: np.asarray(data.parts == part) for name, part in named.items()}
    return {name: rows for name, rows in masks.items() if rows.any()}


def excerpt(data: Data, row: int) -> str:
    return " ".join(data.texts[row][:_EXAMPLE_LENGTH].split())


def _classes(data: Data, lengths: np.ndarray) -> tuple[Class, ...]:
    found = []
    for number, name in enumerate(data.card.classes):
        rows = np.flatnonzero(data.labels == number)
        whole = rows[~data.fragments[rows]] if not data.fragments[rows].all() else rows
        typical = whole[np.argsort(lengths[whole], kind="stable")[len(whole) // 2]]
        found.append(Class(name, len(rows), excerpt(data, typical)))
    return tuple(sorted(found, key=lambda each: -each.count))


def _majority(data: Data) -> float:
    train = test = data.labels
    if data.card.official and np.any(data.parts != TEST):
        train, test = data.labels[data.parts != TEST], data.labels[data.parts == TEST]
    return float(np.mean(test == np.bincount(train).argmax()))


def _histogram(lengths: np.ndarray) -> tuple[Bin, ...]:
    """Bins of one width, but for the last, which takes the long tail."""
    shortest, longest = int(lengths.min()), int(lengths.max())
    width = int(np.percentile(lengths, 98) - shortest) // _BINS + 1
    counts = np.bincount(np.minimum((lengths - shortest) // width, _BINS - 1)).tolist()
    starts = [shortest + width * at for at in range(len(counts))]
    ends = [*(start - 1 for start in starts[1:]), longest]
    return tuple(map(Bin, starts, ends, counts))
