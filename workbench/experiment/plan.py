"""What is settled about a run before it is queued."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

REVISION = 1
"""Part of every run's key. Raise it when the framework comes to compute something else."""

METRICS = ("accuracy", "macro_f1", "balanced_accuracy", "pr_auc")

TaskId = tuple[str, int, str]


@dataclass(frozen=True)
class Card:
    """The facts about a loaded data set that need none of its rows."""

    digest: str
    n_documents: int
    n_unlabelled: int
    n_characters: int
    classes: tuple[str, ...]
    class_counts: tuple[int, ...]
    skewed: bool
    official: bool
    leak: str
    dropped: Mapping[str, int]
    notes: tuple[str, ...]


@dataclass(frozen=True)
class Outline:
    """What a protocol makes of a data set, for one seed."""

    test_key: str
    """Equal for two runs exactly when each fold scores the same rows of the same data."""
    fit_keys: tuple[str, ...]
    """For each fold, a key of the rows that the vectorizer is fitted on."""
    n_documents: int
    n_fitted: int
    majority: float
    """The accuracy of always answering the most common training class."""
    notes: tuple[str, ...]
    leaks: tuple[str, ...]
    dropped: Mapping[str, int]


@dataclass(frozen=True)
class Step:
    """A spec, and the key of its code, options and files when the run was queued."""

    spec: str
    key: str


@dataclass(frozen=True)
class Plan:
    """All that a worker needs. The keys of `dataset` and `source` are their content's."""

    run_id: str
    dataset: Step
    source: Step | None
    preprocessor: Step
    vectorizer: Step
    evaluator: Step
    protocol: Step
    metric: str
    seed: int
    fits: tuple[str, ...]
    """For each fold, a key that tasks share when they can share a fitted model."""
    threads: int
    n_characters: int
    guess: tuple[float, float, float]
    """The components' own idea of a fold's seconds: to fit, to transform and to classify."""
    time_limit: float | None = None
    """Seconds for each fold. It is set when the run is queued, and is no part of its key."""

    @property
    def cost(self) -> float:
        """Rough seconds for all folds."""
        return sum(self.guess) * len(self.fits)

    @classmethod
    def from_json(cls, fields: Mapping[str, Any]) -> "Plan":
        steps = {key: Step(**value) for key, value in fields.items() if isinstance(value, dict)}
        lists = {key: tuple(value) for key, value in fields.items() if isinstance(value, list)}
        return cls(**{**fields, **steps, **lists})


@dataclass(frozen=True)
class Task:
    """One fold of one run. `attempt` changes whenever the run is queued anew."""

    plan: Plan
    fold: int
    attempt: str

    @property
    def id(self) -> TaskId:
        return self.plan.run_id, self.fold, self.attempt

    @property
    def fit(self) -> str:
        return self.plan.fits[self.fold]
