import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics as oracle

from workbench.api import metrics


@pytest.mark.filterwarnings("ignore::UserWarning")
@given(st.integers(0, 10**6), st.integers(2, 5), st.integers(2, 30))
def test_scores_equal_scikit_learns(seed, classes, size):
    rng = np.random.default_rng(seed)
    labels, scores = rng.integers(classes, size=size), rng.random((size, classes)).round(1)
    labels[0] = 1
    predicted = scores.argmax(axis=1)
    expected = {
        "accuracy": oracle.accuracy_score(labels, predicted),
        "macro_f1": oracle.f1_score(labels, predicted, average="macro"),
        "balanced_accuracy": oracle.balanced_accuracy_score(labels, predicted),
        "pr_auc": oracle.average_precision_score(labels == 1, scores[:, 1]),
    }
    assert {name: metrics.score(name, labels, scores) for name in expected} == pytest.approx(
        expected
    )
