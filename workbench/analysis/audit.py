"""What in a data set could make its scores wrong: repeats, conflicts, odd lengths and overlap."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np

from workbench.analysis.profile import excerpt, parts
from workbench.experiment.data import Data

Kind = Literal["repeats", "conflicts", "empty", "long", "short", "cut", "split", "overlap"]

_UNUSUAL = 20  # times the median length, or one part in as many
_PILE = 0.02  # of the rows, all at the greatest length


@dataclass(frozen=True)
class Finding:
    kind: Kind
    count: int
    what: str
    """What is counted: "rows that repeat an earlier text"."""
    consequence: str
    example: str = ""


def audit(data: Data, lengths: np.ndarray, others: Mapping[str, Data]) -> tuple[Finding, ...]:
    """`lengths` are in tokens. Texts are compared without case, spacing and punctuation."""
    checks = (*_repeats(data), *_lengths(data, lengths), *_split(data), *_overlap(data, others))
    return tuple(
        Finding(kind, len(rows), what, consequence, excerpt(data, rows[0]))
        for kind, mask, what, consequence in checks
        if len(rows := np.flatnonzero(mask))
    )


_Check = tuple[Kind, np.ndarray, str, str]


def _repeats(data: Data) -> Iterator[_Check]:
    _, first, text = np.unique(data.twins, return_index=True, return_inverse=True)
    is_first = first[text] == np.arange(len(text))
    yield "repeats", ~is_first, "rows that repeat an earlier text", "Copies stay in one fold."
    disputed = np.isin(text, text[data.labels != data.labels[first[text]]])
    what = "texts that have more than one label"
    yield "conflicts", disputed & is_first, what, "No method can get all their rows right."


def _lengths(data: Data, lengths: np.ndarray) -> Iterator[_Check]:
    yield "empty", lengths == 0, "rows without a token", "Only their class can be guessed."
    median = max(float(np.median(lengths)), 1)
    # Among phrases and sentences, neither one word nor a paragraph is suspicious.
    longest, shortest = int(max(median, 10) * _UNUSUAL), int(median / _UNUSUAL) * (median >= 50)
    advice = "They may be several rows run together."
    yield "long", lengths > longest, f"rows of more than {longest:,} tokens", advice
    what = f"rows of {shortest:,} tokens or fewer, where the median is {median:,.0f}"
    yield "short", (lengths > 0) & (lengths <= shortest), what, "They may have lost their text."
    characters = np.fromiter(map(len, data.texts), np.int64, len(lengths))
    top = characters == characters.max()
    if max(10, _PILE * len(top)) <= top.sum() < len(top) and characters.max() >= 100:
        what = f"rows of exactly {characters.max():,} characters, the greatest length"
        yield "cut", top, what, "An export may have cut them short."


def _split(data: Data) -> Iterator[_Check]:
    masks = parts(data)
    if "train" in masks and "dev" in masks:
        repeated = masks["dev"] & np.isin(data.twins, data.twins[masks["train"]])
        what = "dev rows that repeat a training text"
        yield "split", repeated, what, "Their copies are held out with them."
    if (test := masks.get("test")) is None:
        return
    seen = test & np.isin(data.twins, data.twins[~test])
    advice = "Their copies are left out of training."
    yield "split", seen, "test rows that repeat a training or dev text", advice
    unlabelled = test & np.isin(data.twins, data.unlabelled_twins)
    yield "split", unlabelled, "test rows that repeat an unlabelled text", advice
    if data.groups is not None:
        shared = test & np.isin(data.groups, data.groups[~test])
        what = "test rows whose group also has training rows"
        yield "split", shared, what, "Those training rows are left out."


def _overlap(data: Data, others: Mapping[str, Data]) -> Iterator[_Check]:
    for name, other in others.items():
        shared = np.isin(data.twins, np.concatenate([other.twins, other.unlabelled_twins]))
        advice = "A model fitted there has seen them."
        yield "overlap", shared, f"rows whose text is also in {name}", advice
