"""How often the paired tests find a difference: `python -m benchmarks.significance`.

Each trial draws a new data set and trains real classifiers on it, so that folds share training
rows as they do in a run. A method is a nearest-centroid classifier on its own noisy view of the
documents. Views share most of their noise, as representations of one text do.
"""

from dataclasses import dataclass, field, replace
from statistics import NormalDist
from types import SimpleNamespace
from typing import Any

import numpy as np

from benchmarks.timing import table
from workbench.analysis.pairing import Paired, marks_of
from workbench.scores import from_cells

TRIALS = 1_000
_DIMENSIONS = 10
_SHARED_NOISE = 0.8
_ACCURACY = 0.8


@dataclass(frozen=True)
class Case:
    documents: int
    """How many are scored. One split trains on as many more."""
    folds: int
    metric: str = "accuracy"
    gap: float = 0
    """How many points of accuracy the first method's view is worth, above the others'."""
    methods: int = 2
    rare: float = 0.5
    trained: bool = True
    """If not, each method knows its true centroids, so equal methods are equal models too."""


@dataclass
class _Store:
    """What `Paired` reads of a database."""

    scores: dict[str, list[tuple[float, int, int]]] = field(default_factory=dict)
    answers: dict[str, Any] = field(default_factory=dict)

    def fold_scores(self, run_ids: list[str], metric: str) -> Any:
        return self.scores

    def outcomes(self, run_id: str) -> Any:
        return self.answers[run_id].tolist()


def trial(case: Case, random: np.random.Generator) -> Paired:
    parts = max(case.folds, 2)
    size = case.documents * (2 if case.folds == 1 else 1)
    labels = (np.arange(size) < case.rare * size).astype(int)
    fold = np.arange(size) % parts
    shared = random.standard_normal((size, _DIMENSIONS)) * _SHARED_NOISE**0.5
    cell = np.eye(2 * parts)[2 * fold + labels]
    counts = cell.sum(axis=0).reshape(parts, 2, 1)
    store, runs = _Store(), []
    for method in range(case.methods):
        view = shared + random.standard_normal(shared.shape) * (1 - _SHARED_NOISE) ** 0.5
        apart = NormalDist().inv_cdf(_ACCURACY + case.gap / 100 * (method == 0))
        view[:, 0] += (2 * labels - 1) * apart
        sums = (cell.T @ view).reshape(parts, 2, -1)
        centres = (sums.sum(axis=0) - sums) / (counts.sum(axis=0) - counts)
        if not case.trained:
            centres[:] = np.outer([-apart, apart], np.eye(_DIMENSIONS)[0])
        predicted = np.square(view[:, None] - centres[fold]).sum(axis=2).argmin(axis=1)

        name, tested = str(method), fold < case.folds
        confusion = np.bincount(4 * fold + 2 * labels + predicted, minlength=4 * parts)
        confusion = confusion.reshape(parts, 4)[: case.folds]
        store.scores[name] = [
            (_score(case.metric, each), size - each.sum(), each.sum()) for each in confusion
        ]
        store.answers[name] = np.column_stack([fold, labels, predicted, fold])[tested]
        score = {case.metric: _score(case.metric, confusion.sum(axis=0))}
        runs.append(
            SimpleNamespace(run_id=name, test_key="", n_folds=case.folds, seconds=0, **score)
        )
    return Paired(store, runs, case.metric)  # type: ignore[arg-type]


def _score(metric: str, counts: np.ndarray) -> float:
    return from_cells([[*divmod(at, 2), n] for at, n in enumerate(counts.tolist()) if n])[metric]


def rates(case: Case, trials: int = TRIALS) -> tuple[float, float, float]:
    """The shares of trials in which any method, the first, and all but the first are "worse"."""
    random, found = np.random.default_rng(0), []
    for _ in range(trials):
        kept = marks_of(trial(case, random)).keys()
        found.append((len(kept) < case.methods, "0" not in kept, kept == {"0"}))
    return tuple(np.mean(found, axis=0).tolist())


CASES = {
    "10 folds": Case(2_000, 10, gap=4),
    "10 folds, more data": Case(10_000, 10, gap=2),
    "5 folds": Case(10_000, 5, gap=2.5),
    "10 folds, macro-F1": Case(2_000, 10, "macro_f1", gap=5, rare=0.1),
    "McNemar, equal models": Case(2_000, 1, gap=3, trained=False),
    "bootstrap, equal models": Case(2_000, 1, "macro_f1", gap=4, rare=0.1, trained=False),
    "McNemar, equal methods": Case(2_000, 1, gap=3),
    "bootstrap, equal methods": Case(2_000, 1, "macro_f1", gap=4, rare=0.1),
}


def main() -> None:
    row = table(["test", "documents", "false alarms, %", "gap, points", "found, %"])
    for name, case in CASES.items():
        trials = TRIALS // (2 if case.documents > 2_000 else 1)
        alarms, found = rates(replace(case, gap=0), trials)[0], rates(case, trials // 2)[2]
        row(name, case.documents, 100 * alarms, case.gap, 100 * found)
    print()
    row = table(["eight equal methods", "any is called worse, %", "a given one is, %"])
    for name, folds in (("10 folds", 10), ("one split", 1)):
        row(name, *(100 * share for share in rates(Case(2_000, folds, methods=8), TRIALS // 2)[:2]))


if __name__ == "__main__":
    main()
