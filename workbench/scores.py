"""Scores from a confusion matrix. Plain Python, since the writer shares it with workers."""

from collections import Counter
from collections.abc import Hashable, Iterable
from math import fsum
from typing import Any

Cell = tuple[Hashable, Hashable, int]
"""A true class, a predicted class and a number of documents."""


def from_cells(cells: Iterable[Cell | list[Any]]) -> dict[str, float]:
    """Accuracy, macro-F1 and balanced accuracy, as scikit-learn defines them."""
    hits, true, called = Counter[Hashable](), Counter[Hashable](), Counter[Hashable]()
    for label, predicted, count in cells:
        true[label] += count
        called[predicted] += count
        hits[label] += count * (label == predicted)
    either = true + called
    return {
        "accuracy": hits.total() / true.total(),
        "macro_f1": fsum(2 * hits[label] / count for label, count in either.items()) / len(either),
        "balanced_accuracy": fsum(hits[label] / count for label, count in true.items()) / len(true),
    }
