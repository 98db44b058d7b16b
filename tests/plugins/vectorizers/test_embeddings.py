"""The models that learn by predicting words, through their plugin classes."""

import pickle

import numpy as np
import pytest
from sklearn.linear_model import RidgeClassifier

from workbench.api import Documents, InputError
from workbench.api.component import Context
from workbench_plugins.vectorizers import Doc2Vec, Doc2VecC, FastText, Word2Vec

SMALL = {"vector_size": 16, "epochs": 15, "sample": 0}
MODELS = [
    *((Word2Vec, {"sg": sg, "engine": engine}) for sg in (0, 1) for engine in ("numba", "gensim")),
    *((Doc2Vec, {"dm": dm, "engine": engine}) for dm in (0, 1) for engine in ("numba", "gensim")),
    (Word2Vec, {"hs": 1, "negative": 0}),
    (Doc2Vec, {}),
    (Doc2VecC, {}),
    (FastText, {"epochs": 5}),
]


def topics(count, seed):
    """Two topics of twenty words each, half drowned in five words that both use."""
    random, labels = np.random.default_rng(seed), np.arange(count) % 2
    tokens = [
        [
            f"the{random.integers(5)}" if shared else f"{'ab'[label] * 3}{random.integers(20)}"
            for shared in random.random(24) < 0.5
        ]
        for label in labels
    ]
    return Documents.from_tokens(tokens), labels


TRAIN, LABELS = topics(200, 0)
TEST, TRUTH = topics(60, 1)


def fitted(kind, options, seed=0):
    with Context(seed).active():
        model = kind(**SMALL | options)
    model.fit(TRAIN)
    return model


@pytest.mark.parametrize(("kind", "options"), MODELS)
def test_separates_topics_and_repeats_exactly(kind, options):
    model = fitted(kind, options)
    rows = model.transform(TEST)
    assert RidgeClassifier(1e-3).fit(model.transform(TRAIN), LABELS).score(rows, TRUTH) > 0.95
    assert np.array_equal(rows, fitted(kind, options).transform(TEST))
    assert not np.allclose(rows, fitted(kind, options, seed=1).transform(TEST))
    alone = pickle.loads(pickle.dumps(model)).transform(TEST.take([7]))
    assert np.array_equal(alone[0], rows[7])


@pytest.mark.parametrize("engine", ["numba", "gensim"])
def test_doc2vec_reads_past_the_ten_thousandth_token_and_gives_zeros_for_nothing(engine):
    model = fitted(Doc2Vec, {"dm": 0, "engine": engine})
    start = ["the0", "the1"] * 5000
    texts = [start + TEST[0] * 20, start + TEST[1] * 20, [], ["unseen"]]
    rows = model.transform(Documents.from_tokens(texts))
    classifier = RidgeClassifier().fit(model.transform(TRAIN), LABELS)
    first, second = classifier.decision_function(rows[:2])
    assert second - first > 0.1
    assert not rows[2:].any()


def test_corruption_pulls_the_common_words_to_zero():
    nearest = fitted(Doc2VecC, {"epochs": 40}).word_vectors().nearest_zero(5, min_count=1)
    assert {word for word, _ in nearest} == {f"the{j}" for j in range(5)}


def test_fasttext_places_an_unseen_word_by_its_letters():
    model = fitted(FastText, {})
    unseen, alike, unlike = model.transform(Documents.from_tokens([["aaa99"], ["aaa3"], ["bbb3"]]))
    assert unseen @ alike / np.linalg.norm(alike) > unseen @ unlike / np.linalg.norm(unlike)


def test_reports_epochs_and_the_defaults_that_it_chose():
    class Listener(Context):
        def epoch(self, sender, epoch, epochs, values):
            losses.append(values["loss"])

        def record(self, values):
            recorded.update(values)

    losses, recorded = [], {}
    with Listener().active():
        Word2Vec(vector_size=8).fit(TRAIN)
    assert len(losses) == recorded["word2vec.epochs"] and losses[-1] < losses[0]


def test_two_threads_learn_too():
    model = fitted(Doc2Vec, {"threads": 2})
    classifier = RidgeClassifier().fit(model.transform(TRAIN), LABELS)
    assert classifier.score(model.transform(TEST), TRUTH) > 0.95


def test_word_vectors_export_to_gensim():
    keyed = fitted(Word2Vec, {}).word_vectors().to_gensim()
    assert all(word.startswith("aaa") for word, _ in keyed.most_similar("aaa0", topn=5))


@pytest.mark.parametrize(
    ("options", "message"),
    [({"negative": 0}, "learns nothing"), ({"dm": 1, "dbow_words": 1}, "is for PV-DBOW")],
)
def test_options_that_cannot_work_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        Doc2Vec(**options)
