"""scikit-learn's randomised search, with a clock."""

import time
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator
from sklearn.model_selection import ParameterGrid, PredefinedSplit, RandomizedSearchCV

Settings = dict[str, Any]
Numbers = NDArray[Any]
Scorer = Callable[[Settings, Numbers, Numbers], float]
"""The score of these settings, fitted on the first rows, for the second."""


def timed_search(
    score: Scorer,
    grid: Mapping[str, list[Any]],
    parts: Numbers,
    seconds: float,
    seed: int,
    progress: Callable[[int], None],
) -> list[tuple[Settings, float]]:
    """The candidates that there was time for, at least one, each with its mean over the parts.

    `parts` has a number for each row. Those with -1 are always fitted on.
    """
    points = list(ParameterGrid(dict(grid)))

    class Timed(RandomizedSearchCV):
        def _run_search(self, evaluate_candidates: Callable[[list[Any]], object]) -> None:
            started = time.monotonic()
            for done, place in enumerate(np.random.default_rng(seed).permutation(len(points)), 1):
                evaluate_candidates([{"settings": points[place]}])
                progress(done)
                if (time.monotonic() - started) * (done + 1) / done > seconds:
                    return

    search = Timed(_Trial(score), {}, cv=PredefinedSplit(parts), refit=False, error_score="raise")
    found = search.fit(np.arange(len(parts))).cv_results_
    return list(zip(found["param_settings"], found["mean_test_score"].tolist(), strict=True))


class _Trial(BaseEstimator):
    """An estimator whose rows are row numbers, since documents are no array."""

    def __init__(self, scorer: Scorer, settings: Settings | None = None) -> None:
        self.scorer, self.settings = scorer, settings

    def fit(self, rows: Numbers, y: None = None) -> "_Trial":
        self.rows_ = rows
        return self

    def score(self, rows: Numbers, y: None = None) -> float:
        return self.scorer(self.settings or {}, self.rows_, rows)
