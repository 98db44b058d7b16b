import pickle
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from workbench.api import Documents, InputError, Texts, Vocabulary

corpora = st.lists(
    st.lists(st.sampled_from(["a", "b", "cc", "é", "語", "z z"]), max_size=8), max_size=8
)


@given(corpora, st.data())
def test_taken_rows_keep_nothing_of_the_others(corpus, data):
    rows = data.draw(st.lists(st.integers(0, len(corpus) - 1))) if corpus else []
    for chosen in (rows, sorted(set(rows))):
        taken = pickle.loads(pickle.dumps(Documents.from_tokens(corpus).take(chosen)))
        expected = [corpus[row] for row in chosen]
        assert list(taken) == expected
        assert list(taken.texts) == [" ".join(tokens) for tokens in expected]
        assert list(taken.words) == sorted({word for tokens in expected for word in tokens})


def test_a_saved_slice_does_not_carry_the_other_texts():
    assert b"secret" not in pickle.dumps(Texts.of(["plain", "secret"]).take(np.array([0])))
    assert b"secret" not in pickle.dumps(Texts.of(["sixsix", "secret"]).take(np.array([0, 0])))


@given(corpora, st.sampled_from([0, 1, 3]))
def test_map_words_equals_mapping_each_token(corpus, copies):
    def change(word):
        return [word.upper()] * copies if word < "c" else ["x"]

    expected = [[new for word in tokens for new in change(word)] for tokens in corpus]
    assert list(Documents.from_tokens(corpus).map_words(change)) == expected


@given(corpora.filter(lambda corpus: any(corpus)))
def test_counts_equal_a_counter(corpus):
    docs = Documents.from_tokens(corpus)
    expected = [[Counter(tokens)[word] for word in docs.words] for tokens in corpus]
    assert docs.counts().toarray().tolist() == expected
    assert docs.counts().has_canonical_format


def test_a_corpus_of_many_blocks_is_mapped_and_counted_whole(monkeypatch):
    monkeypatch.setattr("workbench.api.documents._BLOCK", 1)
    corpus = [["a"] * (row % 3) + ["b"] * (row % 29) for row in range(88)]
    docs = Documents.from_tokens(corpus)
    assert docs.counts().toarray().tolist() == [[row % 3, row % 29] for row in range(88)]
    doubled = [[word for word in tokens for _ in range(2)] for tokens in corpus]
    assert list(docs.map_words(lambda word: [word, word])) == doubled


def test_a_vocabulary_ranks_words_and_drops_unknown_ones():
    vocabulary = Vocabulary.fit(Documents.from_tokens([["b", "a", "b"], ["c", "b", "a"]]), 2)
    encoded = vocabulary.encode(Documents.from_tokens([["c"], ["new", "a", "c", "b"], []]))
    assert vocabulary.words == ["b", "a"]
    assert list(encoded) == [[], ["a", "b"], []]
    assert encoded.ids.tolist() == [1, 0]


def test_an_empty_vocabulary_says_what_to_lower():
    with pytest.raises(InputError, match="min_count"):
        Vocabulary.fit(Documents.from_tokens([["a", "b"]]), 2)


def test_a_plugin_cannot_change_the_ids():
    docs = pickle.loads(pickle.dumps(Documents.from_tokens([["a"]])))
    with pytest.raises(ValueError, match="read-only"):
        docs.ids[0] = 1


def test_taking_long_stretches_of_rows():
    tokens = [[f"w{row % 7}", f"x{row}"] * (row % 40) for row in range(300)]
    rows = [*range(100, 200), *range(5, 90), 299, 0]
    assert list(Documents.from_tokens(tokens).take(rows)) == [tokens[row] for row in rows]
