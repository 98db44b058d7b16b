from dataclasses import replace
from itertools import product

import numpy as np
import pytest

from workbench.api import InputError
from workbench_plugins.vectorizers.rnnlm import Rnnlm, initial_weights, inner_parts, log_likelihoods


def test_the_likelihoods_of_all_texts_of_a_length_add_up_to_one(run, documents, rng):
    docs = documents([" ".join(words) for words in product("abc", repeat=4)])
    shapes = initial_weights(3, 4, 0)
    weights = {name: rng.normal(size=v.shape).astype(np.float32) for name, v in shapes.items()}
    assert np.exp(log_likelihoods(weights, docs, np.arange(81))).sum() == pytest.approx(1, 1e-5)


def test_it_tells_classes_that_differ_only_in_the_word_two_places_back(run, documents, rng):
    """Both classes have the same words and the same word pairs, so this takes a state."""
    phrases = [["a x b", "c x d"], ["a x d", "c x b"]]

    def corpus(count):
        labels = np.arange(count) % 2
        return documents([" ".join(rng.choice(phrases[c], 5)) for c in labels], labels)

    model, test = Rnnlm(hidden=8, folds=2, epochs=20, batch_size=8, learning_rate=0.03), corpus(100)
    model.fit(corpus(160))
    assert np.mean(model.transform(test).argmax(axis=1) == test.labels) > 0.95


def test_a_training_rows_features_owe_nothing_to_the_labels_of_its_part(run, topics):
    docs, labels = topics(80)
    docs = replace(docs, folds=(np.arange(80) // 4 % 10).astype(np.int8))
    part = docs.folds % 2 == 0
    true, wrong = (
        Rnnlm(hidden=4, folds=2).fit_transform(replace(docs, labels=given))
        for given in (labels, np.where(part, (labels + 1) % 4, labels))
    )
    np.testing.assert_array_equal(true[part], wrong[part])
    assert np.mean(true.argmax(axis=1) == labels) > 0.9
    assert np.mean(wrong[~part].argmax(axis=1) == labels[~part]) < 0.1


def test_repeated_texts_share_a_part_without_inner_folds(documents):
    texts = [form.format(i) for form in ("text {}", "Text , {} !") for i in range(30)]
    parts = inner_parts(documents(texts), 3)
    assert list(parts[:30]) == list(parts[30:])
    assert set(parts) == {0, 1, 2}


def test_a_class_with_one_document_gets_finite_scores(run, documents):
    features = Rnnlm(hidden=4).fit_transform(documents(["a b", "b a", "a a", ""], [0, 0, 1, 0]))
    assert features.shape == (4, 2)
    assert np.isfinite(features).all()


def test_it_refuses_documents_without_labels(documents):
    with pytest.raises(InputError, match="needs labelled documents"):
        Rnnlm().fit(documents(["a a"]))
