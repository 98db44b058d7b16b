from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB, MultinomialNB
from sklearn.preprocessing import scale
from sklearn.svm import LinearSVC
from sklearn.utils.class_weight import compute_sample_weight

from workbench_plugins.evaluators import Logreg, NaiveBayes, Svm
from workbench_plugins.evaluators.classifier import softmax
from workbench_plugins.evaluators.tuning import Trial, calibrate, climb


@pytest.mark.parametrize("sparse", [True, False])
@pytest.mark.parametrize("shares", [[0.8, 0.2], [0.6, 0.3, 0.1]])
@pytest.mark.parametrize("C", [0.01, 10])
def test_svm_has_liblinears_margins(problem, sparse, shares, C):
    train, test, _ = problem(len(shares), sparse, shares=shares)
    svm = Svm(C=C, scale="none", class_weight="balanced")
    svm.fit(train)
    weights = compute_sample_weight("balanced", train.labels)
    oracle = LinearSVC(C=C, tol=1e-8).fit(train.features, train.labels, weights)

    expected = oracle.decision_function(test).reshape(test.shape[0], -1)
    found = svm.model_.scores(test)[:, -expected.shape[1] :]
    assert np.abs(found - expected).mean() < 0.01 * np.abs(expected).mean()
    assert (svm.predict_proba(test).argmax(axis=1) == oracle.predict(test)).mean() > 0.99


def test_svm_copes_with_repeated_columns_and_hardly_any_penalty(problem):
    train, test, labels = problem(sparse=False, signal=1)
    svm = Svm(C=1e6)
    svm.fit(replace(train, features=np.tile(train.features, 3)))

    assert (svm.predict_proba(np.tile(test, 3)).argmax(axis=1) == labels).mean() > 0.9


@pytest.mark.parametrize("classes", [2, 3])
def test_logreg_has_scikit_learns_probabilities(problem, classes):
    train, test, _ = problem(classes)
    logreg = Logreg(C=0.5)
    logreg.fit(train)
    oracle = LogisticRegression(C=0.5, tol=1e-8).fit(train.features.astype(float), train.labels)

    np.testing.assert_allclose(logreg.predict_proba(test), oracle.predict_proba(test), atol=0.01)


def test_naive_bayes_is_multinomial_on_counts(problem):
    train, test, _ = problem(3)
    bayes = NaiveBayes(alpha=0.7)
    bayes.fit(train)
    oracle = MultinomialNB(alpha=0.7).fit(train.features, train.labels)

    np.testing.assert_allclose(bayes.predict_proba(test), oracle.predict_proba(test), atol=1e-6)


def test_naive_bayes_is_gaussian_on_dense_rows(problem):
    train, _, _ = problem(3, sparse=False)
    bayes = NaiveBayes(alpha=0.2)
    bayes.fit(train)
    x = scale(train.features.astype(float))
    expected = GaussianNB(var_smoothing=0.2).fit(x, train.labels).predict_proba(x)

    np.testing.assert_allclose(bayes.predict_proba(train.features), expected, atol=1e-4)


@pytest.mark.parametrize("evaluator", [Logreg, Svm])
def test_the_choice_of_c_is_right_where_the_first_guess_is_not(problem, run, evaluator):
    train, test, labels = problem(sparse=False, rows=600, signal=1)
    # One loud column of noise sets the first guess, at which the quiet ones count for nothing.
    train.features[:, 0] *= 300
    test[:, 0] *= 300
    guess = evaluator.first_guess / np.square(train.features).sum(axis=1).mean()
    scores = []
    for model in (evaluator(C=float(guess), scale="none"), evaluator(scale="none")):
        model.fit(train)
        scores.append(train.score(labels, model.predict_proba(test)))

    assert run.recorded[f"{evaluator.name}.C"] > 8 * guess
    assert scores[1] > scores[0] + 0.02


@pytest.mark.parametrize("evaluator", [Logreg, Svm, NaiveBayes])
def test_features_that_carry_their_labels_do_not_flatter_the_choice(problem, run, evaluator):
    honest, _, _ = problem(sparse=False, signal=0)
    x = honest.features
    leaky = np.column_stack([x, honest.labels]).astype(np.float32)
    evaluator().fit(replace(honest, features=leaky, refit=lambda held: (x[~held], x[held])))

    assert run.recorded[f"{evaluator.name}.validation_score"] < 0.65


def test_calibration_recovers_a_known_temperature():
    rng = np.random.default_rng(0)
    scores = rng.normal(size=(5000, 3))
    labels = (scores * 2.5 + rng.gumbel(size=scores.shape)).argmax(axis=1)

    assert calibrate(scores, labels, np.ones(3))[0] == pytest.approx(2.5, rel=0.06)


def test_a_few_rows_without_an_error_do_not_give_certainty():
    scores = np.eye(2)[[0, 1, 0, 1]]
    factor, _ = calibrate(scores, scores.argmax(axis=1), np.ones(2))

    assert 0.8 < softmax(factor * scores).max() < 0.95


@given(st.integers(-12, 12))
def test_climbing_finds_a_peak_within_bounds(peak):
    tried = []

    def attempt(step):
        tried.append(step)
        return Trial(-abs(step - peak), 0)

    assert climb(attempt, range(-8, 9))[0] == np.clip(peak, -8, 8)
    assert len(tried) == len(set(tried)) <= abs(peak) + 3
