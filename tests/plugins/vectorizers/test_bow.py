import math
import pickle
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from workbench.api import Documents, InputError
from workbench_plugins.vectorizers import Bow, Concat, Lda, Lsa, NbBow

corpora = st.lists(st.lists(st.sampled_from(["a", "b", "ab", "bab", "é", "猫a"]), max_size=8))


def docs_of(*texts, labels=None):
    docs = Documents.from_tokens(text.split() for text in texts)
    return docs if labels is None else replace(docs, labels=np.array(labels, np.int32))


def grams(tokens, analyzer, longest):
    pieces = [tuple(tokens)] if analyzer == "word" else [f" {word} " for word in tokens]
    return Counter(
        piece[at : at + n]
        for piece in pieces
        for n in range(1, longest + 1)
        for at in range(len(piece) - n + 1)
    )


def dense(features):
    return features if isinstance(features, np.ndarray) else features.toarray()


@given(corpora, corpora, st.sampled_from(["word", "char"]), st.integers(1, 4), st.integers(1, 3))
def test_counts_are_those_of_a_plain_loop(train, test, analyzer, longest, min_count):
    counted = [grams(tokens, analyzer, longest) for tokens in train + test]
    totals = sum(counted[: len(train)], Counter())
    kept = [gram for gram, count in totals.items() if count >= min_count]
    assume(kept)
    bow = Bow(weighting="count", analyzer=analyzer, ngrams=longest, min_count=min_count)
    blocks = (
        bow.fit_transform(Documents.from_tokens(train)),
        bow.transform(Documents.from_tokens(test)),
    )

    columns = np.vstack([block.toarray() for block in blocks]).T.tolist()
    # Single characters are all kept, however rare.
    rare = [g for g in totals if analyzer == "char" and len(g) == 1 and g not in kept]
    assert sorted(columns) == sorted([row[gram] for row in counted] for gram in kept + rare)
    assert all(block.has_canonical_format and block.dtype == np.float32 for block in blocks)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"weighting": "binary"}, [1, 1]),
        ({"weighting": "count"}, [3, 1]),
        ({"weighting": "freq"}, [3 / 4, 1 / 4]),
        ({"weighting": "tfidf"}, [(1 + math.log(3)) * math.log(1 + 3 / 4), math.log(1 + 3 / 2)]),
        ({"weighting": "count", "norm": "l2"}, [3 / 10**0.5, 1 / 10**0.5]),
        ({"weighting": "binary", "norm": "l1"}, [1 / 2, 1 / 2]),
    ],
)
def test_weightings_follow_their_formulas(options, expected):
    bow = Bow(**options)
    bow.fit(docs_of("a b b", "a once", "a"))
    found = bow.transform(docs_of("a once a unknown b a", "", "unknown")).toarray()

    assert bow.vocabulary_.words == ["a", "b"]
    np.testing.assert_allclose(found, [expected, [0, 0], [0, 0]], rtol=1e-6)


def test_an_empty_vocabulary_says_what_to_do():
    with pytest.raises(InputError, match="Lower min_count"):
        Bow().fit(docs_of("each word", "only once"))


def topical(count=120, topics=3):
    """Each class draws on ten words of its own, and on ten that all share."""
    rng = np.random.default_rng(0)
    labels = np.arange(count) % topics
    texts = (
        " ".join(f"w{rng.choice([label, topics])}_{rng.integers(10)}" for _ in range(12))
        for label in labels
    )
    return docs_of(*texts, labels=labels)


@pytest.mark.parametrize(
    "make",
    [
        lambda: Bow(weighting="tfidf", norm="l2", ngrams=3),
        lambda: Bow(analyzer="char"),
        NbBow,
        Lsa,
        lambda: Lda(num_topics=4, passes=1),
        lambda: Concat(parts=[NbBow(), Lsa(num_topics=2)]),
    ],
)
def test_a_row_depends_only_on_its_document_and_the_seed(make):
    first, second = make(), make()
    width = first.fit_transform(topical()).shape[1]
    second.fit(topical())
    second = pickle.loads(pickle.dumps(second))
    texts = ["w0_1 w0_2 w3_1", "", "???", "w1_1 ??? w1_2"]
    together = dense(first.transform(docs_of(*texts)))
    alone = np.vstack([dense(second.transform(docs_of(text))) for text in texts])

    assert together.shape == (4, width) and np.isfinite(together).all()
    np.testing.assert_allclose(together, alone, atol=1e-6)


def test_nb_bow_weighs_terms_by_their_log_count_ratio():
    nb = NbBow(ngrams=1, norm="none", evidence=0)
    nb.fit(docs_of("good good film", "good film", "bad film", labels=[1, 1, 0]))
    found = nb.transform(docs_of("good good", "bad", "film")).sum(axis=1)

    # With one added, the classes hold (good, bad, film) in (3, 1, 3) and (1, 2, 2) documents.
    ratios = np.log(np.array([3, 1, 3]) / 7) - np.log(np.array([1, 2, 2]) / 5)
    np.testing.assert_allclose(found, np.abs(ratios), rtol=1e-5)


def test_nb_bow_gives_a_training_row_the_verdict_of_the_other_folds():
    docs = topical()
    docs = replace(docs, folds=(np.arange(len(docs)) % 4).astype(np.int8))
    held, apart = docs.folds == 1, NbBow()
    apart.fit(docs.take(~held))
    verdicts = NbBow().fit_transform(docs).toarray()[:, -3:]

    expected = apart.transform(docs.take(held)).toarray()[:, -3:]
    np.testing.assert_allclose(verdicts[held], expected, atol=1e-5)
    assert (verdicts.argmax(axis=1) == docs.labels).mean() > 0.95


def test_lsa_is_the_truncated_svd_of_tfidf():
    docs = topical()
    u, s, _ = np.linalg.svd(Bow(weighting="tfidf", norm="l2").fit_transform(docs).toarray())
    found = Lsa(num_topics=3, norm="none").fit_transform(docs)

    np.testing.assert_allclose(np.abs(found), np.abs(u[:, :3] * s[:3]), atol=0.01)


def test_lsa_stops_at_the_rank_of_the_data():
    assert Lsa().fit_transform(docs_of("a b c", "a b c", "d e", "d e")).shape == (4, 2)


def test_lda_recovers_planted_topics():
    docs = topical(240)
    shares = Lda(num_topics=3, no_above=0.25, passes=8).fit_transform(docs)

    np.testing.assert_allclose(shares.sum(axis=1), 1, rtol=1e-5)
    found = np.array([shares[docs.labels == label].mean(axis=0) for label in range(3)])
    assert sorted(found.argmax(axis=1)) == [0, 1, 2] and found.max(axis=1).min() > 0.7


def test_concat_gives_each_part_its_weight():
    docs = topical()
    joined = Concat(parts=[Bow(weighting="count"), Lsa(num_topics=2)], weights=[1, 3])
    rows = joined.fit_transform(docs).toarray()
    counts = Bow(weighting="count").fit_transform(docs).toarray()

    np.testing.assert_allclose(rows[:, :-2], counts / np.sqrt((counts**2).sum(1).mean()), rtol=1e-5)
    np.testing.assert_allclose(rows[:, -2:].mean(axis=0), 0, atol=1e-5)
    assert (rows[:, -2:] ** 2).sum(axis=1).mean() == pytest.approx(9, rel=1e-4)


def test_concat_refuses_what_cannot_work():
    with pytest.raises(InputError, match="two or more"):
        Concat(parts=[Bow()])
    with pytest.raises(InputError, match="one weight for each"):
        Concat(parts=[Bow(), Bow()], weights=[1])
