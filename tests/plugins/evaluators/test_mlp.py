from dataclasses import astuple, replace

import numpy as np
import pytest
from scipy.sparse import csr_array

from workbench.api import InputError, Rows
from workbench_plugins.evaluators.classifier import softmax
from workbench_plugins.evaluators.mlp import Descent, Mlp, Network


def zipf_rows(rng, rows=300, width=120):
    """Most columns are rare, so most of their steps are applied late. Some are tiny, too."""
    present = rng.random((rows, width)) < 1 / np.arange(1, width + 1) ** 1.2
    return (present * 10.0 ** rng.integers(-5, 1, width)).astype(np.float32)


@pytest.mark.parametrize("classes", [2, 4])
def test_follows_keras_from_the_same_weights_and_batches(classes):
    pytest.importorskip("tensorflow")
    import keras

    rng = np.random.default_rng(0)
    x, labels = zipf_rows(rng), rng.integers(0, classes, 300).astype(np.int32)
    weights = rng.uniform(0.5, 2, classes).astype(np.float32)
    start = Network.glorot(x.shape[1], 50, classes, rng)
    output = keras.layers.Dense(*((1, "sigmoid") if classes == 2 else (classes, "softmax")))
    model = keras.Sequential([keras.Input(x.shape[1:]), keras.layers.Dense(50, "relu"), output])
    model.set_weights(astuple(start))
    loss = "binary_crossentropy" if classes == 2 else "sparse_categorical_crossentropy"
    model.compile("adam", loss)
    ours = [Descent(start, Rows(form, labels), weights, 32, 0.001) for form in (x, csr_array(x))]

    for _ in range(4):
        order = rng.permutation(len(x))
        y = labels[order]
        fitted = model.fit(x[order], y, 32, shuffle=False, sample_weight=weights[y], verbose=0)
        for descent in ours:
            assert descent.epoch(order) == pytest.approx(fitted.history["loss"][0], rel=1e-4)

    expected = np.asarray(model(x))
    for descent in ours:
        found = softmax(descent.network().scores(x))[:, -expected.shape[1] :]
        np.testing.assert_allclose(found, expected, atol=1e-4)


@pytest.mark.parametrize(("hidden", "batch_size"), [(7, 1), (8, 5), (50, 1000)])
def test_late_steps_equal_steps_taken_on_time(hidden, batch_size):
    rng = np.random.default_rng(1)
    x, labels = zipf_rows(rng, rows=600), rng.integers(0, 3, 600).astype(np.int32)
    start = Network.glorot(x.shape[1], hidden, 3, rng)
    on_time, late = (
        Descent(start, Rows(form, labels), np.ones(3), batch_size, 0.001)
        for form in (x, csr_array(x))
    )
    for order in (rng.permutation(600), rng.permutation(600)):
        on_time.epoch(order), late.epoch(order)

    assert np.abs(late.network().first - start.first).max() > 1e-3
    np.testing.assert_allclose(late.network().first, on_time.network().first, atol=1e-5)


def test_fixed_epochs_train_on_every_row(problem, run):
    train, test, _ = problem()
    first, second = Mlp(epochs=3), Mlp(epochs=3)
    first.fit(train)
    second.fit(replace(train, folds=np.full_like(train.folds, -1)))

    assert [list(values) for values in run.epochs] == [["loss"]] * 6
    np.testing.assert_array_equal(first.predict_proba(test), second.predict_proba(test))


def test_stops_early_and_keeps_the_best_epoch_by_the_metric(problem, run):
    train, _, _ = problem(classes=3, width=200, signal=0.2, metric="macro_f1")
    mlp = Mlp()
    mlp.fit(train)

    scores = [values["validation_score"] for values in run.epochs]
    held = np.flatnonzero(train.validation)
    assert len(scores) < mlp.max_epochs
    assert scores[-1] < max(scores)
    assert train.score(train.labels[held], mlp.predict_proba(train.features[held])) == max(scores)


def test_can_predict_whenever_it_reports(problem, run):
    train, test, _ = problem(sparse=False)
    mlp, seen = Mlp(max_epochs=3), []
    run.epoch = lambda *_: seen.append(mlp.predict_proba(test)[0, 0])
    mlp.fit(train)

    assert len(set(seen)) == 3


def test_after_a_supervised_vectorizer_it_counts_epochs_apart_then_trains_on_all(problem, run):
    train, test, _ = problem()
    narrow = train.features[:, :20]
    tuned = Mlp()
    tuned.fit(replace(train, refit=lambda held: (narrow[~held], narrow[held])))
    fixed = Mlp(epochs=run.recorded["mlp.best_epoch"])
    fixed.fit(train)

    np.testing.assert_array_equal(tuned.predict_proba(test), fixed.predict_proba(test))


def test_standardising_makes_units_irrelevant(problem):
    train, test, _ = problem(sparse=False)
    found = []
    for scale in ("standard", "none"):
        plain, moved = Mlp(epochs=2, scale=scale), Mlp(epochs=2, scale=scale)
        plain.fit(train)
        moved.fit(replace(train, features=train.features * 64 + 5))
        found.append(np.abs(plain.predict_proba(test) - moved.predict_proba(test * 64 + 5)).max())

    assert found[0] < 1e-3 and found[1] > 0.1


def test_overflow_is_a_clear_error(problem):
    train, _, _ = problem(sparse=False)
    with pytest.raises(InputError, match="scale the features"):
        Mlp(scale="none").fit(replace(train, features=np.full_like(train.features, 3e38)))
