"""The paired bootstrap over one split's test documents, for metrics that are not a plain share."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from workbench.analysis.statistics import ALPHA, Difference, Interval

RESAMPLES = 2_000
_CELLS_AT_ONCE = 2_000_000

Outcomes = Sequence[Sequence[float]]
"""For each document: its row, true class, predicted class, and that class's probability."""


def interval(metric: str, outcomes: Outcomes) -> Interval:
    return _middle(_resampled(metric, [outcomes])[0, 1:])


def difference(metric: str, first: Outcomes, second: Outcomes) -> Difference:
    """The p-value is twice the share of resamples on the smaller side of zero."""
    scores = _resampled(metric, [first, second])
    observed, gaps = scores[0, 0] - scores[1, 0], scores[0, 1:] - scores[1, 1:]
    beyond = min(int((gaps <= 0).sum()), int((gaps >= 0).sum()))
    return Difference(float(observed), _middle(gaps), min(2 * (beyond + 1) / (RESAMPLES + 1), 1))


def _middle(values: NDArray[Any]) -> Interval:
    low, high = np.quantile(values, [ALPHA / 2, 1 - ALPHA / 2])
    return float(low), float(high)


def _resampled(metric: str, runs: Sequence[Outcomes]) -> NDArray[np.float64]:
    """A row of scores for each run: as observed, then on each resample, the same for all runs.

    Documents on which every run answers alike are one cell, so a resample is a draw of counts.
    """
    tables = [np.asarray(outcomes, np.float64) for outcomes in runs]
    if metric == "pr_auc":
        answers = [np.where(t[:, 2] == 1, t[:, 3], 1 - t[:, 3]).round(4) for t in tables]
    else:
        answers = [table[:, 2] for table in tables]
    cells, counts = np.unique(
        np.column_stack([tables[0][:, 1], *answers]), axis=0, return_counts=True
    )
    labels = cells[:, 0].astype(np.int64)
    score = _average_precision if metric == "pr_auc" else _by_class
    return np.hstack(
        [
            [score(metric, labels, answer, weights) for answer in cells.T[1:]]
            for weights in _weights(counts)
        ]
    )


def _weights(counts: NDArray[Any]) -> Iterator[NDArray[Any]]:
    yield counts[None]
    random, total = np.random.default_rng(0), counts.sum()
    size = max(_CELLS_AT_ONCE // len(counts), 1)
    for done in range(0, RESAMPLES, size):
        yield random.multinomial(total, counts / total, min(size, RESAMPLES - done))


def _by_class(
    metric: str, labels: NDArray[Any], answers: NDArray[Any], weights: NDArray[Any]
) -> NDArray[Any]:
    predicted = answers.astype(np.int64)
    width = max(labels.max(), predicted.max()) + 1

    def totals(classes: NDArray[Any], weights: NDArray[Any]) -> NDArray[Any]:
        places = (np.arange(len(weights))[:, None] * width + classes).ravel()
        return np.bincount(places, weights.ravel(), len(weights) * width).reshape(-1, width)

    hits, size = totals(labels, weights * (labels == predicted)), totals(labels, weights)
    if metric == "macro_f1":
        size = (size + totals(predicted, weights)) / 2
    return (hits / np.where(size, size, 1)).sum(axis=1) / (size > 0).sum(axis=1)


def _average_precision(
    _: str, labels: NDArray[Any], answers: NDArray[Any], weights: NDArray[Any]
) -> NDArray[Any]:
    order = np.argsort(-answers, kind="stable")
    steps = np.append(np.flatnonzero(np.diff(answers[order])), len(order) - 1)
    called = weights[:, order].cumsum(axis=1)[:, steps]
    hits = (weights * (labels == 1))[:, order].cumsum(axis=1)[:, steps]
    area = (np.diff(hits, prepend=0) * hits / np.maximum(called, 1)).sum(axis=1)
    return area / np.maximum(hits[:, -1], 1)
