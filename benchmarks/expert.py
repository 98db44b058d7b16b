"""Table 5.4 as an expert would script it, with scikit-learn and gensim. The peer of `study`.

A process for each core takes the longest jobs first. gensim reads `corpus_file`, one Word2Vec
serves four poolings and one count matrix four weightings, and Doc2Vec infers only test rows.
MLPClassifier is faster here than Keras (see `mlp`).

`python -m benchmarks.expert JOB.json` prints each method's accuracy on each data set.
"""

import json
import re
import sys
import warnings
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from statistics import fmean
from tempfile import NamedTemporaryFile
from typing import Any

import numpy as np
from gensim.models import Doc2Vec, KeyedVectors, Word2Vec
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import normalize

Tokens = list[list[str]]
Features = Iterator[tuple[str, Any]]

TOKEN = re.compile(r"\w+(?=n't)|n't|'\w+|\w+|[^\w\s]")
SHARED = {"vector_size": 300, "min_count": 2, "epochs": 50, "sample": 1e-5, "workers": 1}
inherited: dict[str, Any] = {}


def bow(train: Tokens, test: Tokens) -> Features:
    seen = Counter(word for tokens in train for word in tokens)
    words = [word for word, count in seen.items() if count >= 2]
    counter = CountVectorizer(analyzer=list, vocabulary=words, dtype=np.float32)
    counts = counter.transform(train + test)
    tfidf, holders = counts.copy(), np.bincount(counts[: len(train)].indices, minlength=len(words))
    tfidf.data = 1 + np.log(tfidf.data)
    tfidf.data *= np.log(1 + len(train) / (1 + holders))[tfidf.indices]
    yield "bow_binary", counts.sign()
    yield "bow_count", counts
    yield "bow_tfidf", tfidf
    yield "bow_freq", normalize(counts, "l1")


def pooled(prefix: str, vectors: KeyedVectors, docs: Tokens) -> Features:
    ids = [[vectors.key_to_index[word] for word in doc if word in vectors] for doc in docs]
    lengths = np.array([len(each) for each in ids])
    rows, filled = vectors.vectors[np.concatenate(ids).astype(int)], lengths > 0
    for name, pool in (("sum", np.add), ("max", np.maximum), ("min", np.minimum), ("avg", np.add)):
        features = np.zeros((len(docs), vectors.vector_size), np.float32)
        features[filled] = pool.reduceat(rows, (lengths.cumsum() - lengths)[filled])
        if name == "avg":
            features[filled] /= lengths[filled, None]
        yield f"{prefix}_{name}", features


def trained(model: Any, train: Tokens) -> Any:
    with NamedTemporaryFile("w", encoding="utf-8") as file:
        file.writelines(" ".join(tokens or ["_"]) + "\n" for tokens in train)
        file.flush()
        return model(corpus_file=file.name, **SHARED)


def pretrained(train: Tokens, test: Tokens) -> Features:
    return pooled("pre", inherited["glove"], train + test)


def word2vec(train: Tokens, test: Tokens) -> Features:
    model = trained(partial(Word2Vec, window=16, sg=1, hs=1), train)
    return pooled("learn_w2v", model.wv, train + test)


def doc2vec(train: Tokens, test: Tokens) -> Features:
    model = trained(partial(Doc2Vec, window=15, dm=0, min_alpha=0.00025), train)
    yield "learn_d2v", np.vstack([model.dv.vectors, *map(model.infer_vector, test)])


def score(family: Any, dataset: str, fold: int) -> list[tuple[str, str, float]]:
    tokens, labels, folds = inherited[dataset]
    test = np.array(folds[fold])
    train = np.random.default_rng(fold).permutation(np.setdiff1d(range(len(labels)), test))
    scores = []
    for name, rows in family([tokens[i] for i in train], [tokens[i] for i in test]):
        model = MLPClassifier((50,), alpha=0, batch_size=32, max_iter=5, random_state=fold)
        with warnings.catch_warnings(action="ignore"):  # five epochs are not meant to converge
            model.fit(rows[: len(train)], labels[train])
        scores.append((dataset, name, model.score(rows[len(train) :], labels[test])))
    return scores


def main() -> None:
    job = json.loads(Path(sys.argv[1]).read_text("utf-8"))
    families = [bow]
    if job["glove"]:
        families = [word2vec, bow, doc2vec, pretrained]
        inherited["glove"] = KeyedVectors.load_word2vec_format(job["glove"], no_header=True)
    for name, data in job["datasets"].items():
        tokens = [TOKEN.findall(text.lower()) for text in data["texts"]]
        inherited[name] = tokens, np.array(data["labels"]), data["folds"]
    names = sorted(job["datasets"], key=lambda name: -sum(map(len, inherited[name][0])))
    tasks = [
        (family, name, fold)
        for family in families
        for name in names
        for fold in range(len(inherited[name][2]))
    ]
    folds = defaultdict(list)
    with get_context("fork").Pool(job["workers"]) as pool:
        for scores in pool.starmap(score, tasks, chunksize=1):
            for dataset, method, accuracy in scores:
                folds[f"{dataset} {method}"].append(accuracy)
    print(json.dumps({cell: fmean(accuracies) for cell, accuracies in folds.items()}))


if __name__ == "__main__":
    main()
