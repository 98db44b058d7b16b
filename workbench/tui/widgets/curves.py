"""A run's epochs as a table by fold, and as curves."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from statistics import fmean

from workbench.store.records import Epoch, Fold
from workbench.tui.theme import BOLD, DIM, GOOD
from workbench.tui.widgets.cells import Cell
from workbench.tui.widgets.sheet import Column, Row, Sheet

_DITTO = ('"', DIM)


@dataclass(frozen=True)
class Measure:
    title: str
    column: str
    kind: str = "evaluator"

    def of(self, record: Epoch | Fold) -> float | None:
        value = getattr(record, self.column, None)
        return value if value is None or self.column == "loss" else 100 * value

    def shown(self, value: float | None) -> str:
        return "" if value is None else f"{value:.4g}" if self.column == "loss" else f"{value:.1f}"


MEASURES = (
    Measure("Test accuracy", "accuracy"),
    Measure("Test macro-F1", "macro_f1"),
    Measure("Validation score", "validation_score"),
    Measure("Classifier's loss", "loss"),
    Measure("Vectorizer's loss", "loss", "vectorizer"),
)


class History:
    """Each fold stops in its own time, and its last value then stays in the mean.

    Left out, it would make the mean jump to whichever folds happen to train longest.
    """

    def __init__(self, epochs: Sequence[Epoch], folds: Sequence[Fold], measure: Measure) -> None:
        self.measure, self._folds = measure, folds
        self._values: dict[int, dict[int, float]] = defaultdict(dict)
        self._seconds: dict[int, list[float]] = defaultdict(list)
        for epoch in epochs:
            if epoch.kind == measure.kind and (value := measure.of(epoch)) is not None:
                self._values[epoch.epoch][epoch.fold] = value
                self._seconds[epoch.epoch].append(epoch.seconds)
        self.epochs = sorted(self._values)
        stopped = {fold.fold for fold in folds if fold.status == "done"}
        self._counted: dict[int, dict[int, float]] = {}
        kept: dict[int, float] = {}
        for number in self.epochs:
            self._counted[number] = kept | self._values[number]
            kept = {fold: v for fold, v in self._counted[number].items() if fold in stopped}

    def mean(self, epoch: int) -> float:
        return fmean(self._counted[epoch].values())

    def points(self, by_seconds: bool = False) -> list[tuple[float, float]]:
        seconds = accumulate(fmean(self._seconds[epoch]) for epoch in self.epochs)
        return list(
            zip(seconds if by_seconds else self.epochs, map(self.mean, self.epochs), strict=True)
        )

    def sheet(self) -> Sheet:
        """A row for each epoch, and last the scores of the models that were kept."""
        shown, folds = self.measure.shown, self._folds

        def cell(epoch: int, fold: int) -> Cell:
            if fold in self._values[epoch]:
                return shown(self._values[epoch][fold])
            return _DITTO if fold in self._counted[epoch] else ""

        rows = [
            Row(n, [(str(n), DIM), (shown(self.mean(n)), BOLD), *(cell(n, f.fold) for f in folds)])
            for n in self.epochs
        ]
        final = [self.measure.of(fold) for fold in folds]
        last = []
        if known := [value for value in final if value is not None]:
            figures = ["final", *map(shown, [fmean(known), *final])]
            last = [Row("final", [(figure, GOOD) for figure in figures])]
        titles = ["epoch", "mean", *(f"f{fold.fold}" for fold in folds)]
        columns = [Column(title, right=True, width=4) for title in titles]
        return Sheet(columns, rows, last) if rows else Sheet(columns, last)
