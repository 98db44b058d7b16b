"""`mlp` beside Keras and scikit-learn: five epochs of the same network on MR, on one core."""

import os
import warnings
from functools import partial
from typing import Any

import numpy as np

from benchmarks.texts import labelled, training
from benchmarks.timing import table, timed
from workbench_plugins.evaluators import Mlp
from workbench_plugins.vectorizers import Bow, Lsa

EPOCHS = 5
PEER_EPOCHS = 2  # a peer's epochs all cost the same, so two are timed and scaled


def keras_seconds(x: Any, labels: Any) -> float:
    """After a first pass, which traces the graph. Steps are fused, as a tuned script would have."""
    import keras

    layers = [keras.layers.Dense(50, "relu"), keras.layers.Dense(1, "sigmoid")]
    model = keras.Sequential([keras.Input(x.shape[1:]), *layers])
    model.compile("adam", "binary_crossentropy", steps_per_execution=64)
    x = x if isinstance(x, np.ndarray) else x.toarray()
    model.fit(x[:2100], labels[:2100], 32, verbose=0)
    return timed(lambda: model.fit(x, labels, 32, PEER_EPOCHS, verbose=0))[0]


def sklearn_seconds(x: Any, labels: Any) -> float:
    from sklearn.neural_network import MLPClassifier

    model = MLPClassifier((50,), alpha=0, batch_size=32, max_iter=PEER_EPOCHS, random_state=0)
    with warnings.catch_warnings(action="ignore"):  # it has not converged, as intended
        return timed(lambda: model.fit(x, labels))[0]


def main() -> None:
    os.environ.update(TF_NUM_INTRAOP_THREADS="1", TF_NUM_INTEROP_THREADS="1")
    docs = labelled("mr")
    row = table(["MR, 5 epochs", "mlp (s)", "Keras (s)", "scikit-learn (s)", "times the faster"])
    for name, vectorizer in (("bag-of-words", Bow()), ("dense, 300-d", Lsa())):
        x = vectorizer.fit_transform(docs)
        ours, _ = timed(partial(Mlp(epochs=EPOCHS, scale="none").fit, training(x, docs)), repeat=3)
        peers = [f(x, docs.labels) * EPOCHS / PEER_EPOCHS for f in (keras_seconds, sklearn_seconds)]
        row(name, ours, *peers, min(peers) / ours)


if __name__ == "__main__":
    main()
