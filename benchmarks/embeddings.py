"""The numba core beside gensim's fastest mode, `corpus_file`: speed and accuracy on one core.

`python -m benchmarks.embeddings [mr] [imdb]`

Both sides train, then make a row for every training and test document, with the same settings.
Writing gensim's file and its vocabulary scan are not timed; everything of ours is, but compiling.
"""

import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import gensim
import numpy as np
from sklearn.linear_model import RidgeClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler, normalize

from benchmarks.texts import labelled
from benchmarks.timing import table, timed
from workbench.api import Documents, Vocabulary
from workbench_plugins.vectorizers import Doc2Vec, Doc2VecC, Word2Vec

Options = dict[str, Any]
Fold = tuple[Documents, Documents]

FOLDS = 3
IMDB_REVIEWS = 3000
EPOCHS = {"mr": 10, "imdb": 5}
SHARED = {"window": 5, "negative": 5, "sample": 1e-3, "min_count": 2, "alpha": 0.05}
MODELS = {"skip-gram": {"sg": 1}, "PV-DBOW": {"dm": 0}, "CBOW": {"sg": 0}, "PV-DM": {"dm": 1}}


@dataclass(frozen=True)
class Result:
    training: float
    seconds: float
    accuracy: float

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.accuracy:.1f}%"

    def against(self, peer: "Result") -> str:
        return f"{peer.seconds / self.seconds:.1f}x, {self.accuracy:.1f}%"


def ours(options: Options, train: Documents) -> tuple[float, Callable[[Documents], Any]]:
    if "dm" in options:
        model: Any = Doc2Vec(**options, infer_alpha=options["alpha"], norm="none")
    else:
        model = (Word2Vec if "sg" in options else Doc2VecC)(**options)
    return timed(lambda: model.fit(train))[0], model.transform


def theirs(options: Options, train: Documents) -> tuple[float, Callable[[Documents], Any]]:
    model = (gensim.models.Doc2Vec if "dm" in options else gensim.models.Word2Vec)(
        workers=1, **options
    )
    with TemporaryDirectory() as folder:
        path = Path(folder, "corpus.txt")
        path.write_text("".join(" ".join(tokens) + "\n" for tokens in train), "utf-8")
        model.build_vocab(corpus_file=str(path))
        totals = {"total_words": model.corpus_total_words, "total_examples": model.corpus_count}
        seconds, _ = timed(
            lambda: model.train(corpus_file=str(path), epochs=model.epochs, **totals)
        )

    def averaged(docs: Documents) -> Any:
        vocabulary = Vocabulary(model.wv.index_to_key, model.wv.expandos["count"])
        return normalize(vocabulary.encode(docs).counts(), "l1") @ model.wv.vectors

    def inferred(docs: Documents) -> Any:
        return np.array([model.infer_vector(tokens) for tokens in docs])

    return seconds, inferred if "dm" in options else averaged


def measure(engine: Callable[..., Any], options: Options, folds: list[Fold]) -> Result:
    """Means over the folds, with a ridge classifier on standardised rows."""
    results = []
    for train, test in folds:
        training, transform = engine(options, train)
        inference, (seen, unseen) = timed(partial(list, map(transform, (train, test))))
        classifier = make_pipeline(StandardScaler(), RidgeClassifier(10)).fit(seen, train.labels)
        results.append(
            (training, training + inference, 100 * classifier.score(unseen, test.labels))
        )
    return Result(*np.mean(results, axis=0))


def fewest_negatives(options: Options, folds: list[Fold], full: Result) -> str:
    """gensim with the fewest negatives that cost it at most half a point."""
    for negative in (1, 2, 3):
        result = measure(theirs, {**options, "negative": negative}, folds)
        if result.accuracy >= full.accuracy - 0.5:
            return f"{negative}: {result.against(full)}"
    return "more than 3"


def split(name: str) -> list[Fold]:
    docs = labelled(name)
    if name == "imdb":
        docs = docs.take(np.arange(IMDB_REVIEWS))
    held = [np.arange(len(docs)) % FOLDS == fold for fold in range(FOLDS)]
    return [(docs.take(~mask), docs.take(mask)) for mask in held]


def race(options: Options, folds: list[Fold]) -> tuple[Result, list[object]]:
    peer, mine = measure(theirs, options, folds), measure(ours, options, folds)
    speed = f"{peer.seconds / mine.seconds:.1f}x ({peer.training / mine.training:.1f}x)"
    return peer, [peer, mine, speed]


def usual(name: str, folds: list[Fold]) -> Iterator[list[object]]:
    for size in (100, 300):
        shared = {**SHARED, "vector_size": size, "epochs": EPOCHS[name]}
        for model, choice in MODELS.items():
            options = {**shared, **choice}
            peer, cells = race(options, folds)
            fresh = measure(ours, {**options, "shared_negatives": False}, folds).against(peer)
            yield [model, size, *cells, fresh, fewest_negatives(options, folds, peer)]
            if model == "CBOW":
                mine = measure(ours, {**shared, "context": "both"}, folds)
                yield [
                    "Doc2VecC",
                    size,
                    "CBOW",
                    mine,
                    f"{peer.seconds / mine.seconds:.1f}x",
                    "",
                    "",
                ]


def main() -> None:
    Word2Vec(epochs=1).fit_transform(Documents.from_tokens([["compile", "first"] * 2]))
    header = ["Data", "Model", "Size", "gensim", "Ours", "Speed-up (training alone)"]
    row = table([*header, "Ours, fresh negatives", "gensim, fewest negatives"])
    for name in sys.argv[1:] or EPOCHS:
        for cells in usual(name, split(name)):
            row(name, *cells)


if __name__ == "__main__":
    main()
