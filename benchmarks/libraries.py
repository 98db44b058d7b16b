"""The baselines beside the library calls that they stand for, with the same settings.

`python -m benchmarks.libraries [DATASET]`. Vectorizers on both sides start from tokens.
"""

import sys
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from sklearn.decomposition import LatentDirichletAllocation, TruncatedSVD
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import MultinomialNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from benchmarks.timing import table, timed
from workbench.api import Documents, Evaluator, Training, preprocess
from workbench.catalog.loading import build
from workbench_plugins.evaluators import Knn, Logreg, NaiveBayes, Svm
from workbench_plugins.vectorizers import Bow, Lda, Lsa

Race = tuple[str, Callable[[], Any], str, Callable[[], Any]]


def labelled(name: str) -> Documents:
    """A data set's documents, shuffled, with their labels."""
    corpus = build("dataset", name).load()
    labels = np.unique(corpus.labels, return_inverse=True)[1].astype(np.int32)
    docs = replace(preprocess(corpus.texts, [build("preprocessor", "basic")]), labels=labels)
    return docs.take(np.random.default_rng(0).permutation(len(docs)))


def training(features: Any, docs: Documents) -> Training:
    folds = (np.arange(len(docs)) % 10).astype(np.int8)
    return Training(features, docs.labels, int(docs.labels.max()) + 1, folds)


def vectorizers(docs: Documents) -> Iterator[Race]:
    tokens = list(docs)
    texts = [" ".join(words) for words in tokens]
    given = {"tokenizer": list, "preprocessor": list, "token_pattern": None, "min_df": 2}
    tfidf = partial(TfidfVectorizer, sublinear_tf=True, dtype=np.float32)
    lda = LatentDirichletAllocation(
        50, learning_method="online", max_iter=1, batch_size=512, max_doc_update_iter=50
    )
    for ours, name, peer in (
        (Bow(), "CountVectorizer", CountVectorizer(binary=True, **given)),
        (
            Bow(weighting="tfidf", norm="l2", ngrams=2),
            "TfidfVectorizer",
            tfidf(ngram_range=(1, 2), **given),
        ),
        (Lsa(), "TruncatedSVD", make_pipeline(tfidf(**given), TruncatedSVD(300, n_iter=4))),
        (
            Lda(passes=1),
            "LatentDirichletAllocation",
            make_pipeline(CountVectorizer(max_df=0.1, **given), lda),
        ),
    ):
        yield (
            repr(ours),
            partial(ours.fit_transform, docs),
            name,
            partial(peer.fit_transform, tokens),
        )
    ours = Bow(analyzer="char")
    peer = CountVectorizer(analyzer="char_wb", ngram_range=(1, 5), min_df=2, binary=True)
    yield (
        repr(ours),
        partial(ours.fit_transform, docs),
        "CountVectorizer",
        partial(peer.fit_transform, texts),
    )


def evaluators(docs: Documents) -> Iterator[Race]:
    cut = len(docs) * 9 // 10
    for form, vectorizer in (("sparse", Bow(weighting="tfidf", norm="l2")), ("dense", Lsa())):
        x = vectorizer.fit_transform(docs)
        train, test = training(x[:cut], docs.take(np.arange(cut))), x[cut:]

        def run(model: Any, train: Training = train, test: Any = test) -> Any:
            if not isinstance(model, Evaluator):
                return model.fit(train.features, train.labels).predict(test)
            model.fit(train)
            return model.predict_proba(test)

        for ours, peer in (
            (Svm(C=1, scale="none", calibrate=False), LinearSVC()),
            (Logreg(C=1, scale="none"), LogisticRegression(max_iter=1000)),
            (Knn(k=5), KNeighborsClassifier(weights="distance", metric="cosine")),
            *([(NaiveBayes(alpha=1), MultinomialNB())] if form == "sparse" else []),
        ):
            yield (
                f"{ours.name}, {form}",
                partial(run, ours),
                type(peer).__name__,
                partial(run, peer),
            )


def main() -> None:
    docs = labelled(sys.argv[1] if sys.argv[1:] else "mr")
    row = table(["ours", "ms", "scikit-learn", "ms", "times as fast"])
    for races, repeat in ((vectorizers, 1), (evaluators, 3)):
        for name, ours, peer_name, peer in races(docs):
            mine, theirs = timed(ours, repeat)[0], timed(peer, repeat)[0]
            row(name, round(1000 * mine), peer_name, round(1000 * theirs), theirs / mine)


if __name__ == "__main__":
    main()
