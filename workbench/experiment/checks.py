"""What a plugin returns, checked and put in the form that the next step takes."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from workbench.api import Component, Evaluator, Features
from workbench.errors import PluginError

_DENSE_BYTES = 4e9


def features(owner: Component, value: Any, rows: int, width: int | None = None) -> Features:
    """`value` as float32, in a C-ordered array or a canonical `csr_array`."""
    try:
        with np.errstate(over="ignore"):
            if sparse.issparse(value):
                checked = sparse.csr_array(value, dtype=np.float32)
                checked.sum_duplicates()
            else:
                checked = np.require(value, np.float32, ["C", "W", "A", "E"])
    except (TypeError, ValueError) as error:
        raise PluginError(f"{owner.name} must return a matrix of numbers: {error}") from None
    if checked.ndim != 2 or checked.shape[0] != rows or not checked.shape[1]:
        got = "None" if value is None else f"shape {checked.shape}"
        raise PluginError(
            f"{owner.name} returned {got} for {rows} documents. "
            f"Return one row a document: shape ({rows}, features)."
        )
    if width not in (None, checked.shape[1]):
        raise PluginError(
            f"{owner.name} returned {width} features for one batch and {checked.shape[1]} for "
            "another. Settle the width in fit."
        )
    if not np.isfinite(checked.data if sparse.issparse(checked) else checked).all():
        raise PluginError(
            f"{owner.name} returned NaN or infinity. Check what it makes of an empty document, "
            "and of one with only unknown words."
        )
    return checked


def for_evaluator(evaluator: Evaluator, value: Features) -> Features:
    if evaluator.takes == "sparse":
        return sparse.csr_array(value)
    if evaluator.takes == "dense" and sparse.issparse(value):
        size = 4 * value.shape[0] * value.shape[1]
        if size > _DENSE_BYTES:
            raise PluginError(
                f"{evaluator.name} takes dense features, and these sparse ones would need "
                f"{size / 1e9:.0f} GB. Use a dense vectorizer such as lsa."
            )
        return value.toarray()
    return value


def probabilities(evaluator: Evaluator, value: Features, n_classes: int) -> NDArray[Any]:
    scores = np.asarray(evaluator.predict_proba(value), np.float64)
    if scores.shape != (value.shape[0], n_classes):
        raise PluginError(
            f"{evaluator.name} returned shape {scores.shape}. Return a probability for each "
            f"document and each of train.n_classes: shape {(value.shape[0], n_classes)}."
        )
    if not np.isfinite(scores).all():
        raise PluginError(f"{evaluator.name} returned NaN or infinity as a probability.")
    return scores
