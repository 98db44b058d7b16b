"""From files to features: IMDB against CountVectorizer, and a million-row CSV against a tenth.

Each measurement has its own process and an empty cache. Needs WORKBENCH_MIRROR.

    python -m benchmarks.loading [imdb] [rows]
"""

import csv
import multiprocessing
import os
import random
import resource
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from copy import copy
from pathlib import Path
from typing import Any

from benchmarks.timing import table, timed
from workbench.api import preprocess
from workbench.catalog.loading import build
from workbench.experiment.data import Data
from workbench.experiment.splits import Remarks

WEIGHTINGS = ("binary", "count", "freq", "tfidf")
PEER_FOLDS = 2


def folds(spec: str) -> tuple[Data, list[Any]]:
    data = Data.of(spec, build("dataset", spec).load())
    return data, build("protocol", "cv:folds=10").splits(data, None, Remarks())


def ours(spec: str, weightings: tuple[str, ...]) -> None:
    data, splits = folds(spec)
    docs = preprocess(data.texts, [build("preprocessor", "basic")])
    for weighting in weightings:
        unfitted = build("vectorizer", f"bow:weighting={weighting}")
        for split in splits:
            bow = copy(unfitted)
            bow.fit_transform(docs.take(split.train.rows))
            bow.transform(docs.take(split.test.rows))


def count_vectorizer() -> float:
    """Returns the seconds that the other folds, of the same size, would take."""
    from sklearn.feature_extraction.text import CountVectorizer

    data, splits = folds("imdb")
    started = time.process_time()
    for split in splits[:PEER_FOLDS]:
        vectorizer = CountVectorizer(binary=True)
        vectorizer.fit_transform(data.texts.take(split.train.rows))
        vectorizer.transform(data.texts.take(split.test.rows))
    return (time.process_time() - started) * (len(splits) / PEER_FOLDS - 1)


def measured(work: Callable[..., Any], *arguments: Any) -> tuple[float, float]:
    """CPU seconds and peak gigabytes, in a process of its own."""
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        return pool.apply(_measure, (work, arguments))


def _measure(work: Callable[..., Any], arguments: tuple[Any, ...]) -> tuple[float, float]:
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(WORKBENCH_HOME=folder, WORKBENCH_CACHE=folder)
        seconds, spared = timed(lambda: work(*arguments))
    return seconds + (spared or 0), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6


def spliced(dataset: str, count: int) -> Iterator[tuple[str, str]]:
    """Distinct texts, with labels: half of one document, and half of another of its class."""
    corpus, choose = build("dataset", dataset).load(), random.Random(0).choice
    by_class: dict[str, list[list[str]]] = {}
    for text, label in zip(corpus.texts, corpus.labels, strict=True):
        if words := text.split():
            by_class.setdefault(label, []).append(words)
    for _ in range(count):
        label = choose(list(by_class))
        one, other = choose(by_class[label]), choose(by_class[label])
        yield " ".join(one[: len(one) // 2] + other[len(other) // 2 :]), label


def write_rows(path: Path, count: int, dataset: str = "mr") -> None:
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(["id", "text", "label"])
        writer.writerows((number, *row) for number, row in enumerate(spliced(dataset, count)))


def imdb() -> None:
    row = table(["IMDB, 10 folds", "CPU s", "Peak GB", "Times faster"])
    peer, memory = measured(count_vectorizer)
    row(f"CountVectorizer for each fold, binary, from {PEER_FOLDS} folds", peer, memory, "")
    seconds, memory = measured(ours, "imdb", WEIGHTINGS[:1])
    row("`bow`, binary", seconds, memory, peer / seconds)
    row("`bow`, four weightings", *measured(ours, "imdb", WEIGHTINGS), "")


def rows() -> None:
    row = table(["CSV rows, 10 folds of `bow`", "CPU s", "Peak GB"])
    with tempfile.TemporaryDirectory() as folder:
        for count in (100_000, 1_000_000):
            write_rows(path := Path(folder, "rows.csv"), count)
            row(f"{count:,}", *measured(ours, str(path), WEIGHTINGS[:1]))


def main() -> None:
    for name in sys.argv[1:] or ["imdb", "rows"]:
        {"imdb": imdb, "rows": rows}[name]()
        print()


if __name__ == "__main__":
    main()
