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
    """An epoch's mean is over the folds that have reached it: each stops in its own time."""

    def __init__(self, epochs: Sequence[Epoch], measure: Measure) -> None:
        self.measure = measure
        self._values: dict[int, dict[int, float]] = defaultdict(dict)
        self._seconds: dict[int, list[float]] = defaultdict(list)
        for epoch in epochs:
            if epoch.kind == measure.kind and (value := measure.of(epoch)) is not None:
                self._values[epoch.epoch][epoch.fold] = value
                self._seconds[epoch.epoch].append(epoch.seconds)
        self.epochs = sorted(self._values)

    def mean(self, epoch: int) -> float:
        return fmean(self._values[epoch].values())

    def points(self, by_seconds: bool = False) -> list[tuple[float, float]]:
        seconds = accumulate(fmean(self._seconds[epoch]) for epoch in self.epochs)
        return list(
            zip(seconds if by_seconds else self.epochs, map(self.mean, self.epochs), strict=True)
        )

    def sheet(self, folds: Sequence[Fold]) -> Sheet:
        """A row for each epoch, and last the scores of the models that were kept."""
        shown = self.measure.shown

        def row(name: str, values: dict[int, float], style: str = "") -> Row:
            cells: list[Cell] = [
                (name, style or DIM),
                (shown(fmean(values.values())), style or BOLD),
            ]
            return Row(name, cells + [(shown(values.get(fold.fold)), style) for fold in folds])

        rows = [row(str(epoch), self._values[epoch]) for epoch in self.epochs]
        final = {f.fold: value for f in folds if (value := self.measure.of(f)) is not None}
        last = [row("final", final, GOOD)] if final else []
        titles = ["epoch", "mean", *(f"f{fold.fold}" for fold in folds)]
        columns = [Column(title, right=True, width=4) for title in titles]
        return Sheet(columns, rows, last) if rows else Sheet(columns, last)
