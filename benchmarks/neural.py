"""The TensorFlow vectorizers: accuracy, CPU time and peak memory, and DRNNLM's plot.

`python -m benchmarks.neural [PART ...]`. The parts are trec, imdb-5k, imdb, thesis, full-size and
plot; by default, all but imdb. `imdb:dae,rnnlm` runs only those vectorizers.
"""

import json
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray
from sklearn.decomposition import PCA
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import silhouette_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from benchmarks.timing import table
from workbench.api import preprocess
from workbench.catalog.loading import build

VECTORIZERS = ["bow", "bow2bow", "dae", "rnnlm", "drnnlm", "skip-thought"]
SPLITS = {
    "trec": ("trec", "official"),
    "imdb-5k": ("imdb", "official:sample=5000"),
    "imdb": ("imdb", "official"),
}
FROM_BOOKS = "transfer:source=books,classifier=target"
THESIS_MLP, THESIS_FOLDS = "mlp:epochs=5,scale=none", "cv:folds=10,duplicates=split"
TABLE_5_6 = {"cr": 69.608, "mr": 60.950, "mpqa": 75.891, "subj": 81.710, "trec": 63.996}
PLOT = Path(__file__).parents[1] / "docs" / "images" / "drnnlm-pca.png"


@dataclass(frozen=True)
class Measured:
    accuracy: float
    seconds: int
    megabytes: int
    recorded: str


def measure(home: str, dataset: str, vectorizer: str, evaluator: str, protocol: str) -> Measured:
    """One `workbench run` in a new process, its imports and its classifier included."""
    workbench = str(Path(sys.executable).with_name("workbench"))
    specs = ["-d", dataset, "-v", vectorizer, "-e", evaluator, "--protocol", protocol]
    env = os.environ | {"WORKBENCH_HOME": home, "WORKBENCH_CACHE": f"{home}/cache"}
    env |= {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    # Planning reads the data set into the cache, which is no cost of the vectorizer's.
    subprocess.run([workbench, "run", "--dry-run", *specs], env=env, stdout=sys.stderr, check=True)
    run = subprocess.Popen([workbench, "run", "--debug", *specs], env=env, stdout=sys.stderr)
    _, status, usage = os.wait4(run.pid, 0)
    if status:
        sys.exit(f"workbench run {' '.join(specs)} failed.")
    latest = """SELECT r.accuracy, r.peak_mb, f.recorded
                FROM results r JOIN folds f USING (run_id) ORDER BY r.finished_at DESC LIMIT 1"""
    [found] = json.loads(
        subprocess.check_output([workbench, "sql", latest, "--format", "json"], env=env)
    )
    seconds = round(usage.ru_utime + usage.ru_stime)
    return Measured(100 * found["accuracy"], seconds, round(found["peak_mb"]), found["recorded"])


def defaults(home: str, part: str, vectorizers: list[str]) -> None:
    dataset, split = SPLITS[part]
    row = table([part, "accuracy", "CPU seconds", "peak MB"])
    for vectorizer in vectorizers:
        # Choosing C would fit a supervised vectorizer again.
        evaluator = "logreg:C=1" if vectorizer == "rnnlm" else "logreg"
        protocol = FROM_BOOKS if (dataset, vectorizer) == ("trec", "skip-thought") else split
        found = measure(home, dataset, vectorizer, evaluator, protocol)
        row(vectorizer, found.accuracy, found.seconds, found.megabytes)


def thesis(home: str) -> None:
    row = table(["bow2bow", "accuracy", "Table 5.6", "difference"])
    for dataset, published in TABLE_5_6.items():
        found = measure(home, dataset, "bow2bow", THESIS_MLP, f"{THESIS_FOLDS},test_text=true")
        row(dataset, found.accuracy, published, found.accuracy - published)


def full_size(home: str) -> None:
    row = table(["a fold of imdb", "accuracy", "CPU seconds", "peak MB", "recorded"])
    found = measure(home, "imdb", "bow2bow:epochs=1", THESIS_MLP, f"{THESIS_FOLDS},max_folds=1")
    row("bow2bow:epochs=1", found.accuracy, found.seconds, found.megabytes, found.recorded)


def newsgroups() -> tuple[NDArray[np.float32], NDArray[np.str_], NDArray[np.bool_]]:
    """DRNNLM's vector for each post, its newsgroup, and whether it is a training post."""
    corpus = build("dataset", "ng20").load()
    docs = preprocess(corpus.texts, [build("preprocessor", "basic")])
    training = np.array(corpus.parts) == "train"
    model = build("vectorizer", "drnnlm")
    model.fit(docs.take(training))
    return model.transform(docs), np.array(corpus.labels), training


def plot(vectors: NDArray[Any], labels: NDArray[np.str_], training: NDArray[np.bool_]) -> None:
    pca = PCA(2).fit(vectors[training])
    points = pca.transform(vectors)
    row = table(["drnnlm on ng20", "accuracy", "silhouette of the classes"])
    for name, x in ("all dimensions", vectors), ("first two components", points):
        classifier = make_pipeline(StandardScaler(), LogisticRegression(max_iter=1000))
        classifier.fit(x[training], labels[training])
        accuracy = classifier.score(x[~training], labels[~training])
        row(name, 100 * accuracy, float(silhouette_score(x[~training], labels[~training])))

    figure = Figure(figsize=(6.4, 4), layout="constrained")
    axes = figure.subplots()
    shown = np.random.default_rng(0).choice(np.flatnonzero(~training), 1000, replace=False)
    hierarchies = np.array([label.partition(".")[0] for label in labels[shown]])
    for name, marker in zip(np.unique(hierarchies), "os^vDP*", strict=True):
        axes.scatter(*points[shown[hierarchies == name]].T, s=9, marker=marker, label=f"{name}.*")
    first, second = pca.explained_variance_ratio_
    axes.set_xlabel(f"first component ({first:.0%} of the variance)")
    axes.set_ylabel(f"second component ({second:.0%})")
    axes.set_title("DRNNLM: 1,000 test posts of 20 Newsgroups")
    figure.legend(loc="outside right center", frameon=False, markerscale=2)
    PLOT.parent.mkdir(exist_ok=True)
    figure.savefig(PLOT, dpi=100)


def main() -> None:
    for argument in sys.argv[1:] or ["trec", "imdb-5k", "thesis", "full-size", "plot"]:
        part, _, only = argument.partition(":")
        with TemporaryDirectory() as home:
            if part in SPLITS:
                defaults(home, part, only.split(",") if only else VECTORIZERS)
            elif part == "thesis":
                thesis(home)
            elif part == "full-size":
                full_size(home)
            elif part == "plot":
                plot(*newsgroups())
            else:
                sys.exit(__doc__)


if __name__ == "__main__":
    main()
