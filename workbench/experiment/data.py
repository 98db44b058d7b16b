"""A loaded data set: checked against the limits, numbered, and identified by its content."""

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np
import xxhash
from numpy.typing import NDArray

from workbench.api import Corpus, Texts
from workbench.catalog.stamps import digest
from workbench.errors import InputError
from workbench.experiment.plan import Card
from workbench.experiment.twins import twin_keys

MAX_CLASSES = 2_000
MAX_CHARACTERS = 10_000_000
TRAIN, DEV, TEST = range(3)
_PARTS = {"train": TRAIN, "dev": DEV, "test": TEST}
# Entropy of the classes over its maximum: two classes pass it at 70 to 30.
_EVEN_ENOUGH = 0.88


@dataclass(frozen=True)
class Data:
    card: Card
    texts: Texts
    labels: NDArray[np.int32]
    parts: NDArray[np.int8] | None
    groups: NDArray[np.int64] | None
    fragments: NDArray[np.bool_]
    twins: NDArray[np.uint64]
    unlabelled: Texts
    unlabelled_twins: NDArray[np.uint64]

    @classmethod
    def of(cls, name: str, corpus: Corpus) -> "Data":
        _check(name, corpus)
        classes = _classes(name, Counter(map(str, corpus.labels)))
        numbers = {label: number for number, label in enumerate(classes)}
        labels = np.array([numbers[str(label)] for label in corpus.labels], np.int32)
        parts = (
            None if corpus.parts is None else np.array([_PARTS[p] for p in corpus.parts], np.int8)
        )
        groups = None if corpus.groups is None else _numbered(corpus.groups)
        fragments = np.zeros(len(labels), bool)
        if corpus.fragments is not None:
            fragments[:] = corpus.fragments
        texts, unlabelled = Texts.of(corpus.texts), Texts.of(corpus.unlabelled)
        arrays = (*texts.arrays(), *unlabelled.arrays(), labels, parts, groups, fragments)
        counts = np.bincount(labels[~fragments], minlength=len(classes))
        shares = counts[counts > 0] / counts.sum()
        card = Card(
            digest=digest([a if a is None else array_key(a) for a in arrays], classes, corpus.leak),
            n_documents=len(labels),
            n_unlabelled=len(unlabelled),
            n_characters=sum(map(len, corpus.texts)),
            classes=tuple(classes),
            class_counts=tuple(np.bincount(labels).tolist()),
            skewed=bool(-shares @ np.log(shares) < _EVEN_ENOUGH * np.log(len(classes))),
            official=parts is not None and bool((parts == TEST).any()),
            leak=corpus.leak,
            dropped=dict(corpus.dropped),
            notes=tuple(corpus.notes),
        )
        twins = twin_keys(corpus.texts), twin_keys(corpus.unlabelled)
        return cls(card, texts, labels, parts, groups, fragments, twins[0], unlabelled, twins[1])


def array_key(array: NDArray[np.generic]) -> str:
    return xxhash.xxh3_128_hexdigest(np.ascontiguousarray(array).data)


def _check(name: str, corpus: Corpus) -> None:
    if not isinstance(corpus, Corpus):
        raise InputError(f"{name}: load() must return a Corpus, not a {type(corpus).__name__}.")
    if not len(corpus.texts):
        raise InputError(f"{name} has no labelled documents.")
    for column in ("labels", "parts", "groups", "fragments"):
        values = getattr(corpus, column)
        if values is not None and len(values) != len(corpus.texts):
            raise InputError(f"{name} has {len(corpus.texts)} texts but {len(values)} {column}.")
    if corpus.parts is not None and (odd := set(corpus.parts) - _PARTS.keys()):
        raise InputError(f'{name}: a part is train, dev or test, not "{odd.pop()}".')
    for texts in (corpus.texts, corpus.unlabelled):
        for row, text in enumerate(texts, 1):
            if not isinstance(text, str):
                raise InputError(f"{name}: document {row} is a {type(text).__name__}, not text.")
            if len(text) > MAX_CHARACTERS:
                raise InputError(
                    f"{name}: document {row} has {len(text):,} characters, and the limit is "
                    f"{MAX_CHARACTERS:,}. Cut it into passages."
                )


def _classes(name: str, counts: Counter[str]) -> list[str]:
    if len(counts) < 2:
        raise InputError(f'{name} has only one class, "{next(iter(counts))}". Check the labels.')
    if len(counts) > MAX_CLASSES:
        raise InputError(
            f"{name} has {len(counts):,} classes, and the limit is {MAX_CLASSES:,}. "
            "Check the label column, or merge rare classes."
        )
    classes = sorted(
        counts, key=lambda label: (label.zfill(20) if label.isdigit() else label, label)
    )
    if len(classes) == 2:  # PR-AUC is for class 1, the rarer one
        classes.sort(key=counts.__getitem__, reverse=True)
    return classes


def _numbered(groups: Sequence[Hashable]) -> NDArray[np.int64]:
    """The first row of each row's group. A row with no group is its own."""
    first: dict[Hashable, int] = {}
    rows = (
        row if group is None else first.setdefault(group, row) for row, group in enumerate(groups)
    )
    return np.fromiter(rows, np.int64, len(groups))
