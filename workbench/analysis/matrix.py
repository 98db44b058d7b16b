"""Runs as a table. A cell holds one run: runs that differ in anything get rows of their own."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from operator import attrgetter
from pathlib import PurePath
from statistics import fmean

from workbench.errors import InputError, unknown
from workbench.experiment.plan import METRICS
from workbench.store.records import Run
from workbench.text import duration

AXES = ("dataset", "preprocessor", "vectorizer", "evaluator", "protocol")
TIMES = ("seconds", "fit_seconds", "transform_seconds", "classify_seconds", "preprocess_seconds")
VALUES = ("score", *METRICS, *TIMES, "peak_mb")
_QUALIFIERS = {"seed": "seed {}", "metric": "by {}", "data_key": "@{:.8}"}


@dataclass(frozen=True)
class Matrix:
    rows: tuple[str, ...]
    columns: tuple[str, ...]
    cells: Mapping[tuple[str, str], Run]
    value: str

    @classmethod
    def of(
        cls,
        runs: Sequence[Run],
        rows: str = "vectorizer",
        columns: str = "dataset",
        value: str = "score",
    ) -> "Matrix":
        for axis in (rows, columns):
            if axis not in AXES:
                raise unknown("axis", axis, AXES)
        if rows == columns:
            raise InputError(f"Rows and columns cannot both be {rows}.")
        if value not in VALUES:
            raise unknown("value", value, VALUES)
        name = _namer(runs)
        column_of, row_of = name(columns), name(rows)

        def qualified(labels: list[str], field: str, groups: Sequence[object]) -> list[str]:
            """With `field` added in each group in which it varies. An axis is added in all."""
            values = list(map(attrgetter(field), runs))
            if len(set(values)) < 2:
                return labels
            kinds = Counter(group for group, _ in set(zip(groups, values, strict=True)))
            if max(kinds.values()) < 2:
                return labels
            everywhere = field in (*AXES, "seed")
            return [
                f"{label}  {extra}" if everywhere or kinds[group] > 1 else label
                for label, extra, group in zip(labels, name(field), groups, strict=True)
            ]

        # A column's scores must be comparable: of the same data, by the same metric.
        for field in ("data_key", "metric") if columns == "dataset" else ():
            column_of = qualified(column_of, field, column_of)
        for field in (*AXES, "seed"):
            if field not in (rows, columns):
                row_of = qualified(row_of, field, column_of)
        for field in ("data_key", "metric") if columns != "dataset" else ():
            row_of = qualified(row_of, field, row_of)
        # What is left are versions of one method: the latest keeps the plain name.
        cells: dict[tuple[str, str], Run] = {}
        for n in sorted(range(len(runs)), key=lambda n: runs[n].queued_at, reverse=True):
            if (row_of[n], column_of[n]) in cells:
                row_of[n] += f"  @{runs[n].version}"
            cells[row_of[n], column_of[n]] = runs[n]
        return cls(tuple(dict.fromkeys(row_of)), tuple(dict.fromkeys(column_of)), cells, value)

    @cached_property
    def lower_is_better(self) -> bool:
        return self.value not in ("score", *METRICS)

    def number(self, row: str, column: str) -> float | None:
        run = self.cells.get((row, column))
        return None if run is None else getattr(run, self.value)

    def text(self, row: str, column: str, *, spread: bool = True) -> str:
        """The cell as shown. `!` marks a leaky result."""
        run = self.cells.get((row, column))
        number = getattr(run, self.value, None)
        if run is None or (number is None and run.status == "done"):
            return ""
        if number is None:
            return f"{run.folds_done}/{run.n_folds}" if run.status == "running" else run.status
        if self.lower_is_better:
            return f"{number:.0f} MB" if self.value == "peak_mb" else duration(number)
        deviation = run.score_std if self.value in ("score", run.metric) else None
        deviation = run.accuracy_std if self.value == "accuracy" else deviation
        shown = f" ±{100 * deviation:.1f}" if spread and deviation is not None else ""
        return f"{100 * number:.1f}{shown}{'!' * run.leaky}"

    def column(self, column: str) -> Mapping[str, Run]:
        """Its runs by row, in the rows' order."""
        return self._by_column.get(column, {})

    def column_runs(self, column: str) -> list[Run]:
        return list(self.column(column).values())

    @cached_property
    def _by_column(self) -> dict[str, dict[str, Run]]:
        return {
            column: {row: run for row in self.rows if (run := self.cells.get((row, column)))}
            for column in self.columns
        }

    def metric(self, column: str) -> str:
        """What the column's numbers are."""
        metrics = {run.metric for run in self.column_runs(column)}
        return metrics.pop() if self.value == "score" and len(metrics) == 1 else self.value

    def majority(self, column: str) -> float | None:
        """The score of always answering the most common class, if the column's runs share one."""
        runs, metric = self.column_runs(column), self.metric(column)
        shares, classes = [run.majority for run in runs], runs[0].n_classes
        if len({run.data_key for run in runs}) > 1 or max(shares) - min(shares) > 0.005:
            return None
        return baseline(metric, fmean(shares), classes)

    def mean_ranks(self) -> dict[str, float]:
        """For the rows that have a number in every column, where 1 is the best."""
        sign = 1 if self.lower_is_better else -1
        numbers = {row: [self.number(row, column) for column in self.columns] for row in self.rows}
        full = {r: [sign * (n or 0) for n in ns] for r, ns in numbers.items() if None not in ns}
        ranks: dict[str, list[float]] = {row: [] for row in full}
        for place in range(len(self.columns)):
            places = defaultdict(list)
            for rank, number in enumerate(sorted(ns[place] for ns in full.values()), 1):
                places[number].append(rank)
            shared = {number: fmean(tied) for number, tied in places.items()}
            for row, ns in full.items():
                ranks[row].append(shared[ns[place]])
        return {row: fmean(each) for row, each in ranks.items()}


def baseline(metric: str, majority: float, n_classes: int) -> float | None:
    """A metric's value for always answering a class that has this share of the test rows."""
    return {
        "accuracy": majority,
        "macro_f1": 2 * majority / (1 + majority) / n_classes,
        "balanced_accuracy": 1 / n_classes,
        "pr_auc": 1 - majority,
    }.get(metric)


@cache
def short(dataset: str) -> str:
    """A data set's spec without its file's folders."""
    path, colon, options = dataset.partition(":")
    return PurePath(path).name + colon + options


def _namer(runs: Sequence[Run]) -> Callable[[str], list[str]]:
    """For a field, how each run's value is written in a label."""
    datasets = {run.dataset for run in runs}
    shorten = len(set(map(short, datasets))) == len(datasets)

    def name(field: str) -> list[str]:
        write = short if field == "dataset" and shorten else _QUALIFIERS.get(field, "{}").format
        return list(map(write, map(attrgetter(field), runs)))

    return name
