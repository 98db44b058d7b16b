import copy

import numpy as np
import pytest
from scipy.special import expit, log_softmax

from workbench_plugins.neural.batches import PIECE, windows
from workbench_plugins.neural.spans import Spans
from workbench_plugins.vectorizers.drnnlm import Drnnlm, initial_weights, window_loss


def slides_loss(w, ids, vector):
    """The cross-entropy of one document, by the slides' equations with the full softmax."""
    u, g = np.hsplit(w["output"], 2)
    h, loss = np.zeros_like(vector), 0.0
    for embedding, word in zip(w["L"][[0, *ids[:-1] + 1]], ids, strict=True):
        h = expit(embedding @ w["W"] + h @ w["H"] + vector + w["b_h"])
        loss -= log_softmax(u @ h + g @ vector + w["output_bias"])[word]
    return loss


@pytest.fixture
def model(run, topics):
    model = Drnnlm(vector_size=8, epochs=10, batch_size=32)
    model.fit(topics(200)[0])
    return model


def test_the_loss_is_that_of_the_slides(tf, topics, rng):
    docs, _ = topics(2)
    size = len(docs.words)
    shapes = initial_weights(np.ones(size), 4, rng) | {"D": np.zeros((2, 4))}
    w = {name: rng.normal(size=v.shape).astype(np.float32) for name, v in shapes.items()}
    every_word_once = np.arange(size, dtype=np.int32), np.zeros(size, np.float32)
    state, total = tf.zeros([2, 4]), 0.0
    for rows, words in windows(docs.ids, Spans.documents(docs)):
        loss, state = window_loss(w, rows, state, words, *every_word_once)
        total += float(loss)
    expected = sum(map(slides_loss, [w, w], np.split(docs.ids, 2), w["D"]))
    assert total == pytest.approx(expected, rel=1e-5)


def test_inference_lowers_each_loss_and_changes_only_the_vectors(model, topics, purity):
    docs, labels = topics(60)
    before = copy.deepcopy(model.weights_)
    vectors = model.transform(docs)
    np.testing.assert_equal(model.weights_, before)
    # Had a shared weight moved in the meantime, the last document would not be as it is alone.
    np.testing.assert_allclose(model.transform(docs.take([59])), vectors[59:], atol=1e-5)
    for tokens, vector in zip(docs, vectors, strict=True):
        ids = model.vocabulary_.lookup(tokens)
        assert slides_loss(before, ids, vector) < slides_loss(before, ids, 0 * vector)
    assert purity(vectors, labels) > 0.9


def test_all_of_a_long_document_counts_and_an_empty_one_is_zero(model, documents):
    start = "any-1 " * 200 * PIECE
    texts = [start + "0-1 " * PIECE, "", start + "1-1 " * PIECE, "unknown"]
    vectors = model.transform(documents(texts))
    assert not np.allclose(vectors[0], vectors[2], atol=1e-4)
    assert not vectors[[1, 3]].any()
