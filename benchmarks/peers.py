"""What a user would call in place of each plugin, with the same settings. For `libraries`.

A vectorizer's peer takes token lists and labels, and returns their features. An evaluator's takes
training rows, their labels and test rows, and returns the test rows' classes.
"""

import warnings
from collections.abc import Callable
from functools import cache, partial
from itertools import pairwise
from typing import Any

import numpy as np
from gensim.models import Doc2Vec, FastText, KeyedVectors, Word2Vec
from gensim.models.doc2vec import TaggedDocument
from sklearn.decomposition import LatentDirichletAllocation, TruncatedSVD
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline, make_union
from sklearn.preprocessing import Normalizer, normalize

from workbench.api import fetch

Tokens = list[list[str]]

GLOVE = "glove-6b-50-subset"
GIVEN = {"tokenizer": list, "preprocessor": list, "token_pattern": None, "dtype": np.float32}
EMBEDDING = {"vector_size": 100, "epochs": 3, "sample": 1e-3, "min_count": 2}
BUCKETS = 100_000

counter = partial(CountVectorizer, min_df=2, **GIVEN)
tfidf = partial(TfidfVectorizer, sublinear_tf=True, min_df=2, **GIVEN)


def words(tokens: Tokens, labels: Any) -> Any:
    return counter(binary=True).fit_transform(tokens)


def word_pairs(tokens: Tokens, labels: Any) -> Any:
    return tfidf(ngram_range=(1, 2)).fit_transform(tokens)


def characters(tokens: Tokens, labels: Any) -> Any:
    model = CountVectorizer(analyzer="char_wb", ngram_range=(1, 5), min_df=2, binary=True)
    return model.fit_transform(map(" ".join, tokens))


def weighted_by_naive_bayes(tokens: Tokens, labels: Any) -> Any:
    present = counter(binary=True, ngram_range=(1, 2), min_df=1).fit_transform(tokens)
    return normalize(
        present.multiply(np.ptp(MultinomialNB().fit(present, labels).feature_log_prob_, axis=0))
    )


def lsa(tokens: Tokens, labels: Any) -> Any:
    return make_pipeline(tfidf(), TruncatedSVD(300, n_iter=4), Normalizer()).fit_transform(tokens)


def lda(tokens: Tokens, labels: Any) -> Any:
    size = min(512, -(-len(tokens) // 8))
    model = LatentDirichletAllocation(
        50, learning_method="online", max_iter=1, batch_size=size, max_doc_update_iter=50
    )
    return make_pipeline(counter(max_df=0.1), model).fit_transform(tokens)


def union(tokens: Tokens, labels: Any) -> Any:
    return make_union(counter(binary=True), tfidf()).fit_transform(tokens)


@cache
def glove() -> KeyedVectors:
    return KeyedVectors.load_word2vec_format(str(fetch(GLOVE)), no_header=True)


def averaged(vectors: KeyedVectors, tokens: Tokens) -> Any:
    """One sparse product, which is many times faster than gensim's `get_mean_vector`."""
    model = counter(min_df=1)
    counts, seen = model.fit_transform(tokens), model.get_feature_names_out()
    known = np.array([word in vectors for word in seen])
    return normalize(counts[:, known], "l1") @ vectors[seen[known]]


def pretrained(tokens: Tokens, labels: Any) -> Any:
    return averaged(glove(), tokens)


def word2vec(tokens: Tokens, labels: Any) -> Any:
    return averaged(Word2Vec(tokens, sg=1, workers=1, **EMBEDDING).wv, tokens)


def fasttext(tokens: Tokens, labels: Any) -> Any:
    model = FastText(tokens, sg=1, alpha=0.05, bucket=BUCKETS, workers=1, **EMBEDDING)
    return averaged(model.wv, tokens)


def doc2vec(tokens: Tokens, labels: Any) -> Any:
    tagged = [TaggedDocument(each, [row]) for row, each in enumerate(tokens)]
    model = Doc2Vec(tagged, dm=0, workers=1, **EMBEDDING)
    return np.array([model.infer_vector(each) for each in tokens])


def autoencoder(widths: list[int], corruption: float, tokens: Tokens, labels: Any) -> Any:
    """One epoch of a mirrored Keras network."""
    import keras

    bags = counter(binary=True, max_features=60_000).fit_transform(tokens)
    batches = [bags[a:b] for a, b in pairwise([*range(0, len(tokens), 64), len(tokens)])]
    dense = partial(keras.layers.Dense, activation="tanh")
    start = [keras.Input(bags.shape[1:]), *[keras.layers.Dropout(corruption)] * bool(corruption)]
    encoder = keras.Sequential([*start, *map(dense, widths[:-1]), keras.layers.Dense(widths[-1])])
    output = keras.layers.Dense(bags.shape[1], "sigmoid")
    model = keras.Sequential([encoder, *map(dense, widths[-2::-1]), output])
    model.compile("adam", "binary_crossentropy")
    for batch in batches:
        model.train_on_batch(*[batch.toarray()] * 2)
    return np.vstack([encoder.predict_on_batch(batch.toarray()) for batch in batches])


def classifier(model: Any) -> Callable[[Any, Any, Any], Any]:
    def predict(train: Any, labels: Any, test: Any) -> Any:
        with warnings.catch_warnings(action="ignore"):  # a fixed number of epochs does not converge
            return model.fit(train, labels).predict(test)

    return predict


def word_movers(train: Tokens, labels: Any, test: Tokens) -> Any:
    """The nearest neighbour, as gensim's WmdSimilarity finds it."""
    return [labels[np.argmin([glove().wmdistance(one, each) for each in train])] for one in test]
