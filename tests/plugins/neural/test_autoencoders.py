from functools import partial

import numpy as np
import pytest
from scipy.sparse import csr_array
from scipy.special import entr, expit

from workbench.api import InputError
from workbench_plugins.neural.autoencoder import initial_weights, reconstruction_loss, sample_words
from workbench_plugins.vectorizers.bow2bow import Bow2Bow
from workbench_plugins.vectorizers.dae import DenoisingAutoencoder


@pytest.fixture
def bags(rng):
    """Five documents that leave many of 60 words unused."""
    return csr_array((rng.random((5, 60)) < 0.1).astype(np.float32))


def random_weights(bags, widths, rng):
    shapes = initial_weights(bags, widths, rng)
    return {k: rng.normal(0, 0.5, v.shape).astype(np.float32) for k, v in shapes.items()}


def cross_entropy(w, hidden, bags):
    p = expit(hidden.astype(np.float64) @ w["output"].T + w["output_bias"])
    return -np.log(np.where(bags.toarray(), p, 1 - p)).sum()


def test_the_loss_is_that_of_the_dense_mirrored_network(tf, bags, rng):
    w = random_weights(bags, [8, 6, 3], rng)
    h = np.tanh(bags @ w["kernel0"] + w["bias0"])
    h = np.tanh(h @ w["kernel1"] + w["bias1"])
    code = h @ w["kernel2"] + w["bias2"]
    h = np.tanh(code @ w["kernel3"] + w["bias3"])
    h = np.tanh(h @ w["kernel4"] + w["bias4"])
    loss = reconstruction_loss(w, bags.data, *sample_words(bags, 60, rng))
    assert float(loss) == pytest.approx(cross_entropy(w, h, bags), rel=1e-5)


def test_hidden_words_are_still_reconstructed(tf, bags, rng):
    w, seen = random_weights(bags, [3], rng), bags.copy()
    seen.data[::2] = 0
    loss = reconstruction_loss(w, seen.data, *sample_words(bags, 60, rng))
    code = seen @ w["kernel0"] + w["bias0"]
    assert float(loss) == pytest.approx(cross_entropy(w, code, bags), rel=1e-5)


def test_each_word_counts_once_on_average(bags, rng):
    total = np.zeros(60)
    for _ in range(2000):
        *_, words, stands_for = sample_words(bags, 10, rng)
        assert len(set(words)) == len(words) == len(set(bags.indices)) + 10
        total[words] += stands_for
    np.testing.assert_allclose(total / 2000, 1, atol=0.15)


@pytest.mark.parametrize(
    ("words", "widths"),
    [(60_000, [1200, 600, 300]), (40_000, [800, 400, 300]), (5_000, [300, 300, 300])],
)
def test_bow2bow_shrinks_with_the_vocabulary(words, widths):
    assert Bow2Bow().widths(words) == widths


@pytest.mark.parametrize("model", [partial(Bow2Bow, hidden=[8000, 4000]), DenoisingAutoencoder])
def test_a_narrow_code_finds_the_topics(run, topics, purity, model):
    model = model(vector_size=3, epochs=20, batch_size=32, word_rate=1, learning_rate=0.01)
    model.fit(topics(320)[0])
    docs, labels = topics(100)
    assert purity(model.transform(docs), labels) > 0.9
    assert len(run.losses) == 20
    assert run.losses[-1] < 0.95 * run.losses[0]


def test_wide_layers_do_not_overshoot_on_long_documents(run, documents, rng, monkeypatch):
    docs = documents([" ".join(map(str, row)) for row in rng.zipf(1.2, (320, 400)) % 2000])
    shares = (docs.counts() > 0).mean(axis=0).clip(max=0.9999)
    guessing_by_frequency = np.sum(entr(shares) + entr(1 - shares))
    monkeypatch.setattr(Bow2Bow, "widths", lambda *_: [1200, 600, 300])
    Bow2Bow(epochs=1).fit(docs)
    assert run.losses[0] < 1.2 * guessing_by_frequency


def test_bow2bow_encodes_the_binary_bag_through_three_layers(run, documents):
    model = Bow2Bow(vector_size=2, min_count=1)
    model.fit(documents(["a a a b b", "c", ""]))
    (w0, b0), (w1, b1), (w2, b2) = model.encoder_
    code = np.tanh(np.tanh(w0[0] + w0[1] + b0) @ w1 + b1) @ w2 + b2
    found = model.transform(documents(["a b", "b b unknown a a a"]))
    np.testing.assert_allclose(found, [code, code], atol=1e-6)
    assert run.recorded == {"bow2bow.layers": [3, 2, 2, 2]}


def test_dae_trains_on_bags_with_unbiased_corruption(run, topics, monkeypatch):
    from workbench_plugins.neural.graphs import Trainer

    seen = []
    monkeypatch.setattr(Trainer, "__call__", lambda _, values, *rest: seen.extend(values) or [0])
    DenoisingAutoencoder(corruption=0.75).fit(topics(100)[0])
    assert set(seen) == {0, 4}
    assert np.mean(seen) == pytest.approx(1, abs=0.1)


def test_divergence_names_the_options_to_lower():
    with pytest.raises(InputError, match=r"dae diverged\. Lower learning_rate"):
        DenoisingAutoencoder().mean_loss([(1.0, 8), (np.nan, 8)])
