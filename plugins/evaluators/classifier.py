"""What the built-in evaluators share: class weights, scaling, and scores as probabilities."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from workbench.api import Evaluator, Features, Rows, Training, option

Scores = NDArray[Any]
"""A row for each document and a column for each class. Higher is more likely."""

SCALE_HELP = "Give each dense feature mean 0 and variance 1. Sparse features are left as they are."


class Classifier(Evaluator):
    """An evaluator that can weigh classes."""

    class_weight: Literal["auto", "balanced", "none"] = option(
        "auto",
        "balanced gives every class the same total weight. auto does so where the metric is "
        "macro-F1 or balanced accuracy, which count every class alike.",
    )

    def class_weights(self, train: Training) -> NDArray[np.float32]:
        """The weight of a row of each class. Their mean over the training rows is 1."""
        by_class = train.metric in ("macro_f1", "balanced_accuracy")
        balanced = self.class_weight == "balanced" or (self.class_weight == "auto" and by_class)
        self.record(class_weight="balanced" if balanced else "none")
        if not balanced:
            return np.ones(train.n_classes, np.float32)
        sizes = np.bincount(train.labels, minlength=train.n_classes)
        weights = sizes.sum() / (np.count_nonzero(sizes) * np.maximum(sizes, 1))
        return weights.astype(np.float32)


@dataclass(frozen=True)
class Scaler:
    """Standardises features as the training rows were. With no `mean`, it changes nothing."""

    mean: NDArray[np.float32] | None = None
    deviation: NDArray[np.float32] | None = None

    @classmethod
    def fit(cls, features: Features, scale: str) -> "Scaler":
        if scale == "none" or not isinstance(features, np.ndarray):
            return cls()
        return cls.of(*moments(features))

    @classmethod
    def of(cls, mean: NDArray[Any], variance: NDArray[Any]) -> "Scaler":
        deviation = np.sqrt(variance)
        # Rounding gives a constant column a tiny deviation, which must not be blown up.
        varies = deviation > 1e-6 * np.abs(mean)
        return cls(mean.astype(np.float32), np.where(varies, deviation, 1).astype(np.float32))

    def __call__(self, features: Features) -> Features:
        if self.mean is None:
            return features
        scaled = features - self.mean
        scaled /= self.deviation
        return scaled

    def rows(self, rows: Rows) -> Rows:
        return Rows(self(rows.features), rows.labels)


def moments(features: NDArray[np.float32]) -> tuple[NDArray[Any], NDArray[Any]]:
    """Each column's mean and variance, summed in float64."""
    mean = features.mean(axis=0, dtype=np.float64)
    centred = features - mean.astype(np.float32)
    return mean, np.einsum("ij,ij->j", centred, centred, dtype=np.float64) / len(centred)


def softmax(scores: Scores) -> NDArray[np.float64]:
    powers = np.exp(scores - scores.max(axis=1, keepdims=True), dtype=np.float64)
    return powers / powers.sum(axis=1, keepdims=True)


def for_kernel(array: NDArray[Any], dtype: type) -> NDArray[Any]:
    """`array` as the one type that kernels are compiled for, however it was stored."""
    view = np.ascontiguousarray(array, dtype).view(np.ndarray)
    view.flags.writeable = False
    return view
