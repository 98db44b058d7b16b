"""The tests and intervals, against SciPy, statsmodels and scikit-learn."""

import numpy as np
import pytest
from scipy import stats
from sklearn import metrics
from statsmodels.stats.contingency_tables import mcnemar
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.proportion import proportion_confint

from workbench.analysis import bootstrap, statistics

GAPS = [0.021, -0.004, 0.013, 0.030, 0.008, 0.017, -0.011, 0.025, 0.012, 0.006]


@pytest.mark.parametrize("freedom", [1, 2, 3, 4, 9, 30, 999])
def test_students_distribution(freedom):
    for t in (0, 0.3, -2.1, 8):
        expected = 2 * stats.t.sf(abs(t), freedom)
        assert statistics.t_tails(t, freedom) == pytest.approx(expected, abs=1e-12)
    assert statistics.t_critical(freedom) == pytest.approx(stats.t.ppf(0.975, freedom))


def test_folds_that_share_no_rows_get_the_plain_t_test():
    ours, theirs = statistics.corrected_t(GAPS, overlap=0), stats.ttest_1samp(GAPS, 0)
    assert ours.p == pytest.approx(theirs.pvalue)
    assert ours.interval == pytest.approx(tuple(theirs.confidence_interval()))


def test_nadeau_and_bengios_correction():
    error = np.sqrt((1 / 10 + 1 / 9) * np.var(GAPS, ddof=1))
    ours = statistics.corrected_t(GAPS, overlap=1 / 9)
    assert ours.p == pytest.approx(2 * stats.t.sf(np.mean(GAPS) / error, 9))
    assert ours.interval == pytest.approx(stats.t.interval(0.95, 9, np.mean(GAPS), error))


def test_one_more_document_in_each_of_two_folds_is_no_certainty():
    assert statistics.corrected_t([0.01, 0.01], overlap=1, step=0.01).p > 0.05
    assert statistics.corrected_t([0, 0, 0], overlap=0.5).p == 1


@pytest.mark.parametrize(("first", "second"), [(0, 0), (0, 6), (12, 12), (25, 11), (1400, 1290)])
def test_mcnemar(first, second):
    ours = statistics.mcnemar(first, second, 25_000)
    assert ours.p == pytest.approx(mcnemar([[0, first], [second, 0]], exact=True).pvalue)
    assert ours.interval[0] < ours.value == (first - second) / 25_000 < ours.interval[1]


@pytest.mark.parametrize(("right", "total"), [(0, 20), (17, 20), (500, 500), (8123, 10_000)])
def test_wilson(right, total):
    expected = proportion_confint(right, total, method="wilson")
    assert statistics.wilson(right / total, total) == pytest.approx(expected, abs=1e-12)


def test_holm():
    p_values = [0.04, 0.001, 0.03, 0.03, 0.6, 0.011, 0.9]
    assert statistics.holm(p_values) == pytest.approx(multipletests(p_values, method="holm")[1])


def _macro_f1(labels, scores, axis=-1):
    said = scores > 0.5
    hits = [((labels == c) & (said == c)).sum(axis) for c in (0, 1)]
    sizes = [(labels == c).sum(axis) + (said == c).sum(axis) for c in (0, 1)]
    return hits[0] / sizes[0] + hits[1] / sizes[1]


@pytest.fixture
def answers():
    """Labels, and each of two methods' probabilities of class 1."""
    random = np.random.default_rng(0)
    labels = (random.random(600) < 0.25).astype(int)
    noisy = (0.3 + 0.4 * labels + random.normal(0, spread, 600) for spread in (0.2, 0.24))
    return labels, *(scores.clip(0.01, 0.99).round(3) + 0.0002 for scores in noisy)


def _outcomes(labels, scores):
    return np.column_stack([range(600), labels, scores > 0.5, np.maximum(scores, 1 - scores)])


@pytest.mark.parametrize(
    ("metric", "oracle"),
    [
        ("macro_f1", lambda y, s: metrics.f1_score(y, s > 0.5, average="macro")),
        ("balanced_accuracy", lambda y, s: metrics.balanced_accuracy_score(y, s > 0.5)),
        ("pr_auc", metrics.average_precision_score),
    ],
)
def test_the_bootstrap_scores_as_scikit_learn_does(answers, metric, oracle):
    labels, first, second = answers
    found = bootstrap.difference(metric, _outcomes(labels, first), _outcomes(labels, second))
    assert found.value == pytest.approx(oracle(labels, first) - oracle(labels, second))
    assert (found.p < 0.05) == (found.interval[0] > 0)


def test_the_bootstraps_interval_is_scipys(answers):
    labels, first, second = answers
    theirs = stats.bootstrap(
        answers,
        lambda y, a, b, axis: _macro_f1(y, a, axis) - _macro_f1(y, b, axis),
        paired=True,
        method="percentile",
        n_resamples=2000,
        rng=1,
    )
    ours = bootstrap.difference("macro_f1", _outcomes(labels, first), _outcomes(labels, second))
    assert ours.interval == pytest.approx(tuple(theirs.confidence_interval), abs=0.005)
