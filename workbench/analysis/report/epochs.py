"""A classifier's accuracy on the test rows, epoch by epoch. Nothing is ever chosen by it."""

from collections import defaultdict
from dataclasses import dataclass
from statistics import fmean

from workbench.store.reader import Reader
from workbench.store.records import Run


@dataclass(frozen=True)
class Point:
    """The end of an epoch, averaged over the folds."""

    accuracy: float
    seconds: float
    elapsed: float
    """Since the vectorizer began to fit."""


def curve(store: Reader, run: Run) -> list[Point]:
    """The epochs that every fold reached."""
    by_epoch = defaultdict(list)
    for epoch in store.epochs(run.run_id):
        if epoch.kind == "evaluator" and epoch.accuracy is not None:
            by_epoch[epoch.epoch].append((epoch.accuracy, epoch.seconds))
    points, elapsed = [], (run.fit_seconds or 0) + (run.transform_seconds or 0)
    for _, folds in sorted(by_epoch.items()):
        if len(folds) == run.n_folds:
            accuracy, seconds = map(fmean, zip(*folds, strict=True))
            elapsed += seconds
            points.append(Point(accuracy, seconds, elapsed))
    return points


def summary(points: list[Point], value: str) -> float | None:
    if not points:
        return None
    best = max(points, key=lambda point: point.accuracy)
    return {
        "best_epoch": 100 * best.accuracy,
        "seconds_to_best": best.elapsed,
        "epoch_seconds": fmean(point.seconds for point in points),
    }[value]
