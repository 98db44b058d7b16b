"""Each vectorizer and evaluator beside the library call that it stands for, worst first.

`python -m benchmarks.libraries [NAME...]`

Each runs on short texts (the first 20 words of IMDB's reviews) and long ones (NG20), at one size
and at ten times that. Both sides start from tokens, with their imports done and kernels compiled.
"""

import logging
import os
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB, MultinomialNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.svm import LinearSVC

from benchmarks import peers
from benchmarks.texts import labelled, training
from benchmarks.timing import table, timed
from workbench.api import Documents
from workbench.catalog.loading import build
from workbench.experiment.features import word_features

Work = Callable[[], Any]

SIZES = {"short": 5000, "long": 1800}
FEATURES = {"sparse": "bow:weighting=tfidf,norm=l2", "dense": "lsa:num_topics=100,power_iters=0"}
EMBEDDING = ",".join(f"{name}={value}" for name, value in peers.EMBEDDING.items())
GLOVE = f"pretrained:vectors={peers.GLOVE}"
REPEATED_UNDER = 0.5  # seconds


@cache
def documents(kind: str, count: int | None = None) -> Documents:
    if count:
        return documents(kind).take(np.arange(count))
    return labelled("imdb", words=20) if kind == "short" else labelled("ng20")


@cache
def features(form: str, docs: Documents) -> Any:
    if form == "words":
        return word_features(build("vectorizer", GLOVE), docs)
    return build("vectorizer", FEATURES[form]).fit_transform(docs)


@dataclass(frozen=True)
class Race:
    name: str
    spec: str
    peer_name: str
    peer: Callable[..., Any]
    fewer: int = 1
    """A slow method gets this many times fewer documents."""
    form: str = ""
    """For an evaluator, the features that it gets."""

    def sides(self, docs: Documents) -> tuple[Work, Work]:
        if not self.form:
            ours = partial(build("vectorizer", self.spec).fit_transform, docs)
            return ours, partial(self.peer, list(docs), docs.labels)
        model, cut = build("evaluator", self.spec), len(docs) * 9 // 10
        rows = features(self.form, docs)
        train, test = training(rows[:cut], docs.take(np.arange(cut))), rows[cut:]

        def classify() -> Any:
            model.fit(train)
            return model.predict_proba(test)

        given = list(docs) if self.form == "words" else rows
        return classify, partial(self.peer, given[:cut], train.labels, given[cut:])

    def seconds(self, kind: str, times: float) -> list[float]:
        """Ours and the peer's. What is quick is noisy, so it gets the best of several turns."""
        sides = self.sides(documents(kind, round(SIZES[kind] * times / self.fewer)))
        turns = [[timed(side)[0] for side in sides]]
        while len(turns) < 15 and np.sum(turns) < 4 * REPEATED_UNDER:
            turns.append([timed(side)[0] for side in sides])
        return np.min(turns, axis=0).tolist()


def classifiers(form: str) -> list[Race]:
    return [
        Race(f"`{spec.split(':')[0]}`, {form}", spec, type(model).__name__, peer, fewer, form)
        for spec, model, fewer in (
            ("svm:C=1,scale=none,calibrate=false", LinearSVC(), 1),
            ("logreg:C=1,scale=none", LogisticRegression(max_iter=1000), 1),
            ("knn:k=5", KNeighborsClassifier(weights="distance", metric="cosine"), 2),
            ("naive-bayes:alpha=1", MultinomialNB() if form == "sparse" else GaussianNB(), 1),
            ("mlp:epochs=1,scale=none", MLPClassifier((50,), batch_size=32, max_iter=1), 4),
        )
        for peer in [peers.classifier(model)]
    ]


RACES = [
    Race("`bow`", "bow", "CountVectorizer", peers.words),
    Race("`bow`, pairs", f"{FEATURES['sparse']},ngrams=2", "TfidfVectorizer", peers.word_pairs),
    Race("`bow`, characters", "bow:analyzer=char", "CountVectorizer", peers.characters, 4),
    Race("`nb-bow`", "nb-bow", "MultinomialNB's weights", peers.weighted_by_naive_bayes, 2),
    Race("`lsa`", "lsa", "TruncatedSVD", peers.lsa, 2),
    Race("`lda`", "lda:passes=1", "LatentDirichletAllocation", peers.lda, 4),
    Race("`concat`", f"concat:parts=bow+({FEATURES['sparse']})", "FeatureUnion", peers.union),
    Race("`pretrained`", GLOVE, "KeyedVectors", peers.pretrained),
    Race("`word2vec`", f"word2vec:{EMBEDDING}", "gensim", peers.word2vec, 4),
    Race("`doc2vec`", f"doc2vec:dm=0,{EMBEDDING}", "gensim", peers.doc2vec, 4),
    Race("`fasttext`", f"fasttext:bucket={peers.BUCKETS},{EMBEDDING}", "gensim", peers.fasttext, 9),
    Race("`dae`", "dae:epochs=1", "Keras", partial(peers.autoencoder, [100], 0.5), 5),
    Race(
        "`bow2bow`",
        "bow2bow:epochs=1,hidden=300+300",
        "Keras",
        partial(peers.autoencoder, [300] * 3, 0),
        5,
    ),
    *classifiers("sparse"),
    *classifiers("dense"),
    Race("`wmd`", "wmd:k=1,max_words=5000", "gensim", peers.word_movers, 120, "words"),
]


def main() -> None:
    os.environ.update(TF_NUM_INTRAOP_THREADS="1", TF_NUM_INTEROP_THREADS="1")
    logging.disable(logging.WARNING)
    found = []
    for race in RACES:
        if sys.argv[1:] and race.spec.split(":")[0] not in sys.argv[1:]:
            continue
        race.seconds("short", 1)  # imports and compiles
        seconds = np.array([[race.seconds(kind, times) for times in (1, 10)] for kind in SIZES])
        ours, theirs = seconds[..., 0], seconds[..., 1]
        found.append((race, (theirs / ours).ravel().tolist(), ours[:, 1] / ours[:, 0]))
    sizes = [f"{kind.title()}{more}" for kind in SIZES for more in ("", " ×10")]
    row = table(["Times as fast", "Peer", "Texts", *sizes, "Our time at ×10"])
    for race, ratios, growth in sorted(found, key=lambda each: min(each[1])):
        texts = ", ".join(f"{round(size / race.fewer):,}" for size in SIZES.values())
        row(race.name, race.peer_name, texts, *ratios, ", ".join(f"{g:.0f}x" for g in growth))


if __name__ == "__main__":
    main()
