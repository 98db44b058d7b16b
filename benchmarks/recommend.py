"""`recommend` on 10,000 rows, in a new workspace: `python -m benchmarks.recommend mr imdb`.

Its winner stands beside scikit-learn's sublinear TF-IDF and linear SVM, on the same folds.
"""

import csv
import json
import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import get_scorer
from sklearn.model_selection import PredefinedSplit, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from benchmarks.timing import table
from workbench.client import Client
from workbench.experiment import preparation
from workbench.experiment.data import Data

ROWS = 10_000


def write_sample(dataset: str, path: Path) -> None:
    data = _load(dataset)
    rows = np.random.default_rng(0).permutation(len(data.labels))[:ROWS]
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(["text", "label"])
        writer.writerows((data.texts[row], data.card.classes[data.labels[row]]) for row in rows)


def peer(run_id: str) -> float:
    """scikit-learn's score on the folds of this run, in the workspace that is now set."""
    with Client() as client:
        run, predictions = client.store.find(run_id), list(client.store.predictions(run_id))
    data = _load(run.dataset)
    texts = [data.texts[each.document] for each in predictions]
    labels, folds = zip(*((each.label, each.fold) for each in predictions), strict=True)
    model = make_pipeline(TfidfVectorizer(sublinear_tf=True), LinearSVC())
    scorer = get_scorer(run.metric.replace("macro_f1", "f1_macro"))
    return cross_val_score(model, texts, labels, cv=PredefinedSplit(folds), scoring=scorer).mean()


def _load(spec: str) -> Data:
    with Client() as client:
        return preparation.load(client.manifest().choose("dataset", spec))


def main() -> None:
    row = table(["data set", "wall seconds", "candidates", "winner", "score", "scikit-learn"])
    for dataset in sys.argv[1:] or ["mr", "imdb"]:
        with TemporaryDirectory() as folder:
            path = Path(folder, f"{dataset}.csv")
            os.environ.update(WORKBENCH_HOME=f"{folder}/home", WORKBENCH_IDLE_SECONDS="0")
            os.environ["WORKBENCH_CACHE"] = f"{folder}/source"
            write_sample(dataset, path)
            os.environ["WORKBENCH_CACHE"] = f"{folder}/cache"
            command = [sys.executable, "-m", "workbench", "run", "recommend", "-d", str(path)]
            started = time.monotonic()
            ranked = json.loads(subprocess.check_output([*command, "--format", "json"]))
            seconds, best = time.monotonic() - started, ranked[0]
            scores = 100 * best["score"], 100 * float(peer(best["run_id"]))
            row(dataset, seconds, len(ranked), best["method"], *scores)


if __name__ == "__main__":
    main()
