import numpy as np
import pytest

from workbench.api import InputError
from workbench_plugins.neural.spans import Spans
from workbench_plugins.vectorizers.skip_thought import SkipThought, triples


def test_neighbours_come_from_the_same_document(documents):
    docs = documents(["one . two . three .", "alone .", "four . five ."])
    first_words = [
        [
            docs.words[docs.ids[at]] if size else None
            for at, size in zip(s.starts, s.lengths, strict=True)
        ]
        for s in triples(Spans.sentences(docs))
    ]
    assert first_words == [
        [None, "one", "two", None, "four"],
        ["one", "two", "three", "four", "five"],
        ["two", "three", None, "five", None],
    ]


def test_sentences_with_the_same_neighbours_get_near_vectors(run, documents, purity):
    """The 48 middle sentences share no word. Only both neighbours together tell their kind."""
    middles, kinds = [f"word{i} ." for i in range(48)], np.arange(48) % 4
    texts = [f"before{k // 2} . {s} after{k % 2} ." for s, k in zip(middles, kinds, strict=True)]
    sizes = {"vector_size": 16, "embedding_size": 16, "max_length": 4}
    model = SkipThought(**sizes, epochs=40, learning_rate=0.02, word_rate=0.5)
    model.fit(documents(texts * 2))
    assert purity(model.transform(documents(middles)), kinds) > 0.9


def test_a_document_is_the_mean_of_its_sentences_read_in_order(run, documents):
    model = SkipThought(vector_size=8, embedding_size=8, min_count=1)
    texts = ["dog bites man .", "man bites dog .", "news ."]
    model.fit(documents([" ".join(texts)]))
    vectors = model.transform(documents([*texts, " ".join(texts), "unknown"]))
    assert not np.allclose(vectors[0], vectors[1], atol=1e-3)
    np.testing.assert_allclose(vectors[3], vectors[:3].mean(axis=0), atol=1e-6)
    assert not vectors[4].any()


@pytest.mark.parametrize("running", [[], ["it rains . we stay ."]])
def test_one_sentence_documents_are_refused_with_the_way_out(documents, running):
    with pytest.raises(InputError, match=r"one-sentence documents.*transfer:source=books"):
        SkipThought().fit(documents(["who is it ?"] * 10 + running))
