"""Paired tests between runs that scored the same rows, and the marks that they put in a matrix."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache, cached_property
from statistics import fmean
from typing import Literal

from workbench.analysis import statistics
from workbench.analysis.matrix import Matrix
from workbench.analysis.statistics import ALPHA, Difference, Interval
from workbench.experiment.plan import METRICS
from workbench.store.reader import Reader
from workbench.store.records import Run

Mark = Literal["best", "tie"]

# What marking a matrix may read, in stored predictions; a fold's score counts as 20 of them.
_MARKING_WORK = 400_000


class Paired:
    """Finished runs with the same test rows in every fold, the best by `metric` first."""

    def __init__(self, store: Reader, runs: Sequence[Run], metric: str) -> None:
        if len({run.test_key for run in runs}) != 1:
            raise ValueError("Runs on different splits cannot be paired.")
        self.metric, self._store = metric, store
        self.runs = sorted(runs, key=lambda run: (-self.score(run), run.seconds))
        self._outcomes = cache(store.outcomes)

    @classmethod
    def groups(
        cls, store: Reader, runs: Iterable[Run], metric: str | None = None
    ) -> list["Paired"]:
        """By split and by metric, which is each run's own unless one is given."""
        found = defaultdict(list)
        for run in runs:
            if run.status == "done" and getattr(run, metric or run.metric) is not None:
                found[run.test_key, metric or run.metric].append(run)
        return [cls(store, members, by) for (_, by), members in found.items()]

    @property
    def test(self) -> str:
        if self.runs[0].n_folds > 1:
            return "corrected resampled t-test"
        return "McNemar's exact test" if self.metric == "accuracy" else "paired bootstrap"

    def score(self, run: Run) -> float:
        return getattr(run, self.metric)

    def interval(self, run: Run) -> Interval:
        """The score's 95% interval."""
        score, folds = self.score(run), self._folds[run.run_id]
        if run.n_folds == 1 and self.metric != "accuracy":
            from workbench.analysis import bootstrap

            return bootstrap.interval(self.metric, self._outcomes(run.run_id))
        # However well the folds agree, the score rests on this many documents.
        low, high = statistics.wilson(score, sum(n_test for _, _, n_test in folds))
        if len(folds) > 1:
            error = statistics.corrected_error([fold[0] for fold in folds], _overlap(folds))
            reach = statistics.t_critical(len(folds) - 1) * error
            low, high = min(low, score - reach), max(high, score + reach)
        return max(low, 0), min(high, 1)

    def difference(self, first: Run, second: Run) -> Difference:
        if first.n_folds > 1:
            ours, theirs = self._folds[first.run_id], self._folds[second.run_id]
            gaps = [a[0] - b[0] for a, b in zip(ours, theirs, strict=True)]
            if len(gaps) < 2:
                return Difference(gaps[0], (-1, 1), 1)
            # Macro-F1 and balanced accuracy come from all folds together, not from their mean.
            pooling = self.score(first) - self.score(second) - fmean(gaps)
            gaps = [gap + pooling for gap in gaps]
            overlap = max(_overlap(ours), _overlap(theirs))
            return statistics.corrected_t(gaps, overlap, 1 / max(fold[2] for fold in ours))
        one, other = self._outcomes(first.run_id), self._outcomes(second.run_id)
        if self.metric != "accuracy":
            from workbench.analysis import bootstrap

            return bootstrap.difference(self.metric, one, other)
        leads = [(a[1] == a[2]) - (b[1] == b[2]) for a, b in zip(one, other, strict=True)]
        return statistics.mcnemar(leads.count(1), leads.count(-1), len(leads))

    def against_best(self) -> list[tuple[Difference, float]]:
        """For each run but the first: its difference from the best, and Holm's adjusted p-value."""
        found = [self.difference(run, self.runs[0]) for run in self.runs[1:]]
        return list(zip(found, statistics.holm([each.p for each in found]), strict=True))

    @cached_property
    def _folds(self) -> dict[str, list[tuple[float, int, int]]]:
        return self._store.fold_scores([run.run_id for run in self.runs], self.metric)


def marks(store: Reader, matrix: Matrix) -> dict[str, Mark]:
    """By run id: the best of each column's runs on one split, and those not told apart from it.

    A matrix is printed at once, so columns that would take too long to test get no marks.
    """
    if matrix.lower_is_better:
        return {}
    found: dict[str, Mark] = {}
    left = _MARKING_WORK
    metric = matrix.value if matrix.value in METRICS else None
    for column in matrix.columns:
        runs = matrix.column_runs(column)
        if len(runs) < 2 or (work := sum(_work(run, metric) for run in runs)) > left:
            continue
        left -= work
        for paired in Paired.groups(store, runs, metric):
            found |= marks_of(paired)
    return found


def marks_of(paired: Paired) -> dict[str, Mark]:
    best, *others = paired.runs
    tests = zip(others, paired.against_best(), strict=True)
    ties: dict[str, Mark] = {run.run_id: "tie" for run, (_, p) in tests if p >= ALPHA}
    return {best.run_id: "best", **ties} if others else {}


def _work(run: Run, metric: str | None) -> int:
    if run.n_folds > 1:
        return 20 * run.n_folds
    # A run does not say how many of its rows are test rows; it is rarely over a quarter.
    slower = {"accuracy": 1, "pr_auc": 50}.get(metric or run.metric, 2)
    return slower * max(run.n_documents // 4, 1000)


def _overlap(folds: Sequence[tuple[float, int, int]]) -> float:
    """Test rows over training rows. Training on a sample makes the folds no more alike."""
    return min(fmean(n_test / n_train for _, n_train, n_test in folds), 1 / (len(folds) - 1))
