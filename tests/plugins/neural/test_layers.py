import numpy as np
import pytest
from scipy.special import log_softmax

from workbench_plugins.neural.batches import Noise


@pytest.fixture
def layers(tf):
    from workbench_plugins.neural import layers

    return layers


def normal(rng, *shape):
    return rng.normal(size=shape).astype(np.float32)


def test_gru_is_keras_gru(tf, layers, rng):
    inputs, kernel, recurrent = normal(rng, 2, 7, 3), normal(rng, 3, 12), normal(rng, 4, 12)
    peer = tf.keras.layers.GRU(4, return_sequences=True, use_bias=False)
    peer.build(inputs.shape)
    peer.set_weights([kernel, recurrent])
    np.testing.assert_allclose(layers.gru(inputs @ kernel, recurrent), peer(inputs), atol=1e-5)


@pytest.mark.parametrize("size", [1, 2, 3, 8, 9, 100])
def test_tree_softmax_is_a_distribution(tf, layers, rng, size):
    weights = {"output": normal(rng, size, 4), "output_bias": normal(rng, size)}
    states = np.tile(normal(rng, 4), (size, 1))
    assert np.exp(-layers.tree_softmax(weights, states, tf.range(size))).sum() == pytest.approx(1)


def test_sampled_softmax_approaches_the_exact_one(tf, layers, rng):
    weights = {"output": normal(rng, 20, 4), "output_bias": normal(rng, 20)}
    states = normal(rng, 20, 4)
    noise = Noise(np.arange(1, 21) ** 2, 50_000).draw(rng)
    exact = -log_softmax(states @ weights["output"].T + weights["output_bias"], axis=1).diagonal()
    sampled = layers.sampled_softmax(weights, states, tf.range(20), *noise)
    np.testing.assert_allclose(sampled, exact, atol=0.15)
