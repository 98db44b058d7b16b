"""Exported models beside the scikit-learn and gensim pipelines that they stand for.

`python -m benchmarks.export [DATASET]`. Both sides go from raw texts to probabilities, for 20,000
texts. The peers tokenise with one regular expression, and have the same sizes and epochs.
"""

import re
import sys
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from gensim.models import Doc2Vec, Word2Vec
from gensim.models.doc2vec import TaggedDocument
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler

import workbench
from benchmarks.timing import table, timed
from workbench.catalog.loading import build

TEXTS = 20_000
_TOKEN = r"\w+|[^\w\s]"
_tokens = re.compile(_TOKEN).findall


def mean_vectors(texts: Sequence[str]) -> Any:
    words = Word2Vec([_tokens(t.lower()) for t in texts], min_count=2, epochs=1, workers=1).wv

    def mean(text: str) -> Any:
        known = [words.key_to_index[w] for w in _tokens(text.lower()) if w in words.key_to_index]
        return words.vectors[known].mean(axis=0) if known else np.zeros(100, np.float32)

    return FunctionTransformer(lambda batch: np.array([mean(text) for text in batch]))


def inferred_vectors(texts: Sequence[str]) -> Any:
    tagged = [TaggedDocument(_tokens(text.lower()), [row]) for row, text in enumerate(texts)]
    model = Doc2Vec(tagged, dm=0, min_count=2, epochs=5, workers=1)
    return FunctionTransformer(
        lambda batch: np.array([model.infer_vector(_tokens(text.lower())) for text in batch])
    )


def counts(kind: type, **options: Any) -> Callable[[Sequence[str]], Any]:
    return lambda _: kind(token_pattern=_TOKEN, min_df=2, dtype=np.float32, **options)


def mlp() -> list[Any]:
    return [MLPClassifier((50,), max_iter=1)]


def dense_logreg() -> list[Any]:
    return [StandardScaler(), LogisticRegression()]


RACES = (
    (
        "bow",
        "mlp:epochs=1",
        "CountVectorizer, MLPClassifier",
        counts(CountVectorizer, binary=True),
        mlp,
    ),
    (
        "bow:ngrams=2,norm=l2,weighting=tfidf",
        "logreg:C=1",
        "TfidfVectorizer, LogisticRegression",
        counts(TfidfVectorizer, ngram_range=(1, 2), sublinear_tf=True),
        lambda: [LogisticRegression()],
    ),
    ("word2vec:epochs=1", "logreg:C=1", "gensim vectors, NumPy mean", mean_vectors, dense_logreg),
    ("doc2vec:epochs=5", "logreg:C=1", "gensim infer_vector", inferred_vectors, dense_logreg),
)


def main(dataset: str = "mr") -> None:
    warnings.simplefilter("ignore")  # how well the peers converge does not change their speed
    corpus = build("dataset", dataset).load()
    texts = (list(corpus.texts) * (1 + TEXTS // len(corpus.texts)))[:TEXTS]
    row = table(["exported model", "texts/s", "peer", "texts/s", "ratio"])
    for vectorizer, evaluator, name, features, classifier in RACES:
        [run] = workbench.run(
            datasets=dataset,
            vectorizers=vectorizer,
            evaluators=evaluator,
            protocols="auto:max_folds=1",
            workers=1,
        )
        with TemporaryDirectory() as folder:
            workbench.export_model(run, Path(folder, "model"))
            model = workbench.load_model(Path(folder, "model"))
        peer = make_pipeline(features(corpus.texts), *classifier()).fit(corpus.texts, corpus.labels)
        ours, theirs = (_seconds(each, texts) for each in (model, peer))
        rates = [f"{TEXTS / seconds:,.0f}" for seconds in (ours, theirs)]
        row(f"`{vectorizer}`, `{evaluator}`", rates[0], name, rates[1], theirs / ours)


def _seconds(model: Any, texts: list[str]) -> float:
    return timed(lambda: model.predict_proba(texts), repeat=3)[0]


if __name__ == "__main__":
    main(*sys.argv[1:])
