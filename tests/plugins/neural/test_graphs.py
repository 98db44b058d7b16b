import runpy

import numpy as np
import pytest

from workbench_plugins.neural.network import ADAGRAD_EPSILON

BATCHES = [np.array(rows, np.int32) for rows in ([0, 2, 2], [1], [2, 0, 1, 0])]


@pytest.fixture
def start(rng):
    return {"table": rng.random((4, 3), np.float32), "dense": rng.random((3, 2), np.float32)}


@pytest.fixture
def loss(tf):
    def squares(weights, rows):
        squares.calls += 1
        return tf.reduce_sum((tf.gather(weights["table"], rows) @ weights["dense"] - 2) ** 2)

    squares.calls = 0
    return squares


@pytest.fixture
def step(loss, start):
    from workbench_plugins.neural.graphs import Trainer

    return Trainer(loss, start, {"table": 0.1}, rate=0.01)


def test_steps_are_those_of_keras_adam_and_of_adagrad(tf, loss, start, step):
    peer = {name: tf.Variable(value) for name, value in start.items()}
    adam, squares = tf.keras.optimizers.Adam(0.01), 0
    for rows in BATCHES:
        with tf.GradientTape() as tape:
            expected = loss(peer, rows)
        slopes = tape.gradient(expected, peer)
        adam.apply([slopes["dense"]], [peer["dense"]])
        slope = tf.convert_to_tensor(slopes["table"]).numpy()
        squares += slope**2
        peer["table"].assign_sub(0.1 * slope / (np.sqrt(squares) + ADAGRAD_EPSILON))
        assert step(rows) == [pytest.approx(float(expected), rel=1e-5)]
    for name, value in step.weights().items():
        np.testing.assert_allclose(value, peer[name], atol=1e-5)


def test_a_restart_forgets_all_but_the_one_trace(loss, start, step):
    first = [step(rows) for rows in BATCHES]
    step.restart(start)
    assert [step(rows) for rows in BATCHES] == first
    assert loss.calls == 1


def test_a_worker_takes_gpu_memory_only_as_it_needs_it(tf, monkeypatch):
    from workbench_plugins.neural import runtime

    growing = {}
    for kind in ("intra", "inter"):  # as in a new worker, where TensorFlow has not started
        monkeypatch.setattr(tf.config.threading, f"set_{kind}_op_parallelism_threads", int)
    monkeypatch.setattr(tf.config, "list_physical_devices", {"GPU": ["first", "second"]}.get)
    monkeypatch.setattr(tf.config.experimental, "set_memory_growth", growing.__setitem__)
    runpy.run_path(runtime.__file__)
    assert growing == {"first": True, "second": True}
