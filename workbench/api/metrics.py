"""Scores, from a confusion matrix.

These run after every epoch, where scikit-learn's input checks would cost more than the epoch.
Tests hold them equal to scikit-learn's.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def confusion(labels: NDArray[Any], predicted: NDArray[Any], n_classes: int) -> NDArray[np.int64]:
    """Counts of documents, by true class (rows) and predicted class (columns)."""
    cells = labels.astype(np.int64) * n_classes + predicted
    return np.bincount(cells, minlength=n_classes**2).reshape(n_classes, n_classes)


def from_confusion(matrix: NDArray[Any]) -> dict[str, float]:
    hits, true, predicted = matrix.diagonal(), matrix.sum(axis=1), matrix.sum(axis=0)
    seen = true + predicted > 0
    return {
        "accuracy": float(hits.sum() / true.sum()),
        "macro_f1": float(np.mean(2 * hits[seen] / (true + predicted)[seen])),
        "balanced_accuracy": float(np.mean(hits[true > 0] / true[true > 0])),
    }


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
    return from_confusion(confusion(labels, scores.argmax(axis=1), scores.shape[1]))[metric]
