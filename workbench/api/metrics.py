"""Scores, from a row of class scores for each document.

These run after every epoch, where scikit-learn's input checks would cost more than the epoch.
Tests hold them equal to scikit-learn's.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from workbench.scores import from_cells


def confusion(labels: NDArray[Any], scores: NDArray[Any]) -> list[list[int]]:
    """The cells in use, each as [true class, predicted class, documents]."""
    width = scores.shape[1]
    cells, counts = np.unique(
        labels.astype(np.int64) * width + scores.argmax(axis=1), return_counts=True
    )
    return np.column_stack([*np.divmod(cells, width), counts]).tolist()


def average_precision(positive: NDArray[np.bool_], scores: NDArray[Any]) -> float:
    """The area under the precision-recall curve, as a sum of steps."""
    order = np.argsort(-scores, kind="stable")
    thresholds = np.append(np.flatnonzero(np.diff(scores[order])), len(order) - 1)
    hits = np.cumsum(positive[order])[thresholds]
    return float(np.diff(hits, prepend=0) @ (hits / (thresholds + 1)) / max(hits[-1], 1))


def score(metric: str, labels: NDArray[Any], scores: NDArray[Any]) -> float:
    """One metric, from a row of class scores a document.

    PR-AUC is for class 1: of two classes, the framework numbers the rarer one 1.
    """
    if metric == "pr_auc":
        return average_precision(labels == 1, scores[:, 1])
    return from_cells(confusion(labels, scores))[metric]
