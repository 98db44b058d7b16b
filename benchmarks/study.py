"""A whole study beside an expert's script: Table 5.4 on the five small data sets, on all cores.

`python -m benchmarks.study [FOLDS [bow|all]]`

Each side is one command, timed by the wall clock. Ours starts with an empty workspace and cache,
though its kernels have been compiled. The script gets the same folds, and texts ready to read.
"""

import json
import os
import subprocess
import sys
import time
from collections import defaultdict
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.timing import table
from workbench.api import fetch
from workbench.client import Client
from workbench.experiment import preparation

DATASETS = ("cr", "mr", "mpqa", "subj", "trec")
CORES = len(os.sched_getaffinity(0))


def command(*words: object) -> tuple[float, Any]:
    started = time.monotonic()
    done = subprocess.run([sys.executable, "-m", *map(str, words)], capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    return time.monotonic() - started, json.loads(done.stdout)


def ours(folder: Path, *options: object) -> tuple[float, Any]:
    os.environ.update(WORKBENCH_HOME=f"{folder}/home", WORKBENCH_CACHE=f"{folder}/cache")
    study = "run", "thesis-accuracy", "-t", "5.4", "--format", "json", "--workers", CORES
    return command("workbench", *study, *options)


def rows_and_folds(run_id: str) -> dict[str, Any]:
    with Client() as client:
        dataset = client.manifest().choose("dataset", client.store.find(run_id).dataset)
        data, folds = preparation.load(dataset), defaultdict(list)
        for each in client.store.predictions(run_id):
            folds[each.fold].append(each.document)
    return {"texts": list(data.texts), "labels": data.labels.tolist(), "folds": [*folds.values()]}


def race(folder: Path, folds: int, only_bow: bool) -> list[object]:
    options = [f"--dataset={name}" for name in DATASETS] + ["--vectorizer=bow"] * only_bow
    options += [f"--max-folds={folds}"] * (folds < 10)
    seconds, runs = ours(folder, *options)
    again = ours(folder, *options)[0]
    one_each = {run["dataset"]: run["run_id"] for run in runs}
    job = {
        "workers": CORES,
        "glove": not only_bow and str(fetch("glove-6b-50-subset")),
        "datasets": {name: rows_and_folds(run_id) for name, run_id in one_each.items()},
    }
    (folder / "job.json").write_text(json.dumps(job), "utf-8")
    theirs, scores = command("benchmarks.expert", folder / "job.json")
    assert len(scores) == len(runs)
    accuracies = 100 * fmean(run["accuracy"] for run in runs), 100 * fmean(scores.values())
    return [len(runs), folds, seconds, theirs, theirs / seconds, *accuracies, again]


def main() -> None:
    folds = int(sys.argv[1]) if sys.argv[1:] else 10
    os.environ.update(WORKBENCH_IDLE_SECONDS="0", OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
    header = ["Runs", "Folds", "Ours (s)", "Script (s)", "Times as fast"]
    row = table(["Methods", *header, "Ours (%)", "Script (%)", "Ours again (s)"])
    with TemporaryDirectory() as folder:
        ours(Path(folder, "compiling"), "--dataset=cr", "--max-folds=1", "--sample=500")
        for methods in sys.argv[2:] or ["bow", "all"]:
            row(methods, *race(Path(folder, methods), folds, methods == "bow"))


if __name__ == "__main__":
    main()
