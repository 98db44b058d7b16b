"""Files of word vectors, and the poolings."""

import gzip
import pickle
import zipfile

import numpy as np
import pytest
from gensim.models import KeyedVectors

from workbench.api import Documents, InputError
from workbench_plugins.vectorizers import Pretrained
from workbench_plugins.vectorizers.vector_files import read_vectors

WORDS = ["the", "café", "cat", "1984", "."]
VECTORS = np.random.default_rng(0).normal(size=(5, 4)).astype(np.float32)
TEXTS = [["the", "cat", "the", "dog"], ["café", "."], ["the", "1984"], ["dog"], []]


def glove(words=WORDS):
    rows = zip(words, VECTORS.tolist(), strict=True)
    return "".join(f"{word} {' '.join(map(str, row))}\n" for word, row in rows)


@pytest.fixture
def path(tmp_path):
    (tmp_path / "glove.txt").write_text(glove(), "utf-8")
    return tmp_path / "glove.txt"


def assert_holds(path, words=WORDS, member=""):
    table = read_vectors(path, member)
    assert list(table.vocabulary.words) == words and np.array_equal(table.vectors, VECTORS)


@pytest.mark.parametrize("name", ["a.vec", "a.vec.gz", "a.bin", "a.bin.bz2"])
def test_reads_what_gensim_writes(tmp_path, name):
    keyed = KeyedVectors(4)
    keyed.add_vectors(WORDS, VECTORS)
    keyed.save_word2vec_format(tmp_path / name, binary=".bin" in name)
    assert_holds(tmp_path / name)


def test_glove_words_may_hold_spaces(tmp_path):
    words = [*WORDS[:3], ". . .", "at\xa0noon"]
    (tmp_path / "a.gz").write_bytes(gzip.compress(glove(words).replace("\n", "\r\n\n").encode()))
    assert_holds(tmp_path / "a.gz", words)


def test_a_zip_of_several_needs_a_member(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("one.txt", glove())
        archive.writestr("two.txt", "")
    assert_holds(tmp_path / "a.zip", member="one.txt")
    with pytest.raises(InputError, match=r"one\.txt, two\.txt"):
        read_vectors(tmp_path / "a.zip")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (glove() + "short 0.5\n", "line 6 is not a word and 4 numbers"),
        ("9 4\n" + glove(), "promises 9 words, but it has 5"),
        (glove() + "odd 1 2 nan 4\n", '"odd" is not finite'),
        ("", "holds none"),
    ],
)
def test_a_broken_file_says_where(path, text, message):
    path.write_text(text, "utf-8")
    with pytest.raises(InputError, match=message):
        read_vectors(path)


def pooled(pool):
    known = [[word for word in text if word in WORDS] for text in TEXTS]
    return np.array([pool(w, VECTORS[[*map(WORDS.index, w)]]) if w else [0] * 4 for w in known])


def by_idf(words, vectors):
    holders = np.array([sum(word in text for text in TEXTS) for word in words])
    return np.average(vectors, axis=0, weights=1 + np.log(6 / (1 + holders)))


def by_sif():
    tokens = [word for text in TEXTS for word in text]
    weight = {word: 1e-3 / (1e-3 + tokens.count(word) / len(tokens)) for word in tokens}
    rows = pooled(lambda words, vectors: [weight[word] for word in words] @ vectors / len(words))
    common = np.linalg.svd(rows)[2][0]
    return rows - np.outer(rows @ common, common)


@pytest.mark.parametrize(
    ("pooling", "expected"),
    [
        ("sum", pooled(lambda _, vectors: vectors.sum(axis=0))),
        ("avg", pooled(lambda _, vectors: vectors.mean(axis=0))),
        ("min", pooled(lambda _, vectors: vectors.min(axis=0))),
        ("max", pooled(lambda _, vectors: vectors.max(axis=0))),
        ("idf", pooled(by_idf)),
        ("sif", by_sif()),
    ],
)
def test_poolings_follow_their_formulas(path, pooling, expected):
    rows = Pretrained(vectors=str(path), pooling=pooling).fit_transform(
        Documents.from_tokens(TEXTS)
    )
    assert rows == pytest.approx(expected, rel=1e-4, abs=1e-6)


def test_only_a_packed_model_carries_the_vectors(path):
    model, docs = Pretrained(vectors=str(path)), Documents.from_tokens(TEXTS)
    rows = model.fit_transform(docs)
    assert VECTORS.tobytes() not in pickle.dumps(model)
    model.pack()
    saved = pickle.dumps(model)
    path.unlink()
    assert np.array_equal(pickle.loads(saved).transform(docs), rows)
