"""What every built-in evaluator owes its user."""

import pickle
from dataclasses import replace

import numpy as np
import pytest

from workbench_plugins.evaluators import Knn, Logreg, Mlp, NaiveBayes, Svm

pytestmark = pytest.mark.parametrize("evaluator", [Mlp, Logreg, Svm, NaiveBayes, Knn])
either_form = pytest.mark.parametrize("sparse", [True, False])


def fitted(evaluator, train, **options):
    model = evaluator(**options)
    model.fit(train)
    return model


@either_form
@pytest.mark.parametrize("classes", [2, 4])
def test_learns_repeatably_and_survives_pickling(evaluator, problem, sparse, classes):
    train, test, labels = problem(classes, sparse, signal=1)
    before = train.features.copy()
    proba = fitted(evaluator, train).predict_proba(test)
    again = pickle.loads(pickle.dumps(fitted(evaluator, train)))

    assert (proba.argmax(axis=1) == labels).mean() > 0.85
    np.testing.assert_allclose(proba.sum(axis=1), 1)
    np.testing.assert_array_equal(again.predict_proba(test), proba)
    assert (before != train.features).sum() == 0


@either_form
def test_confidence_matches_accuracy(evaluator, problem, sparse):
    train, test, labels = problem(3, sparse, rows=1500, signal=0.3)
    proba = fitted(evaluator, train).predict_proba(test)

    accuracy = (proba.argmax(axis=1) == labels).mean()
    assert proba.max(axis=1).mean() == pytest.approx(accuracy, abs=0.07)


@either_form
def test_a_metric_by_class_finds_the_rare_class(evaluator, problem, sparse):
    train, test, labels = problem(2, sparse, 1000, signal=0.25, shares=[0.93, 0.07])
    by_class = replace(train, metric="balanced_accuracy")
    plain, auto, asked = (
        fitted(evaluator, rows, **options).predict_proba(test)
        for rows, options in ((train, {}), (by_class, {}), (train, {"class_weight": "balanced"}))
    )

    assert by_class.score(labels, auto) > by_class.score(labels, plain) + 0.04
    assert asked[:, 1].mean() > plain[:, 1].mean()


@either_form
@pytest.mark.parametrize("folds", [[-1] * 6, [0, 0, 0, 1, 1, 1], [0, 1, 2, 0, 1, 2], [0] * 6])
def test_six_rows_and_a_missing_class(evaluator, problem, sparse, folds):
    train, _, _ = problem(sparse=sparse, rows=6, n_classes=3, folds=np.array(folds, np.int8))
    labels = np.array([0, 0, 0, 2, 2, 2], np.int32)
    x = np.eye(3, dtype=np.float32)[labels]
    x = type(train.features)(x) if sparse else x
    proba = fitted(evaluator, replace(train, features=x, labels=labels)).predict_proba(x)

    assert proba.shape == (6, 3) and np.isfinite(proba).all()
    assert (proba.argmax(axis=1) == labels).all()


@either_form
def test_features_that_say_nothing_give_the_majority(evaluator, problem, sparse):
    train, test, _ = problem(sparse=sparse, shares=[0.2, 0.8])
    proba = fitted(evaluator, replace(train, features=train.features * 0)).predict_proba(test * 0)

    assert (proba.argmax(axis=1) == 1).all()
