"""What clients read from the database. Times are UTC text, and scores are fractions."""

from dataclasses import dataclass
from typing import Any, Literal

from workbench.experiment.plan import Plan

Status = Literal["queued", "running", "done", "failed", "cancelled"]


@dataclass(frozen=True)
class Run:
    run_id: str
    dataset: str
    source_dataset: str | None
    preprocessor: str
    vectorizer: str
    evaluator: str
    protocol: str
    metric: str
    seed: int
    leaky: int
    version: str
    """Of all the run's code, and of the files that its plugins read."""
    data_key: str
    test_key: str
    """Runs can be compared in pairs only where this is equal."""
    n_documents: int
    n_classes: int
    n_folds: int
    majority: float
    cost: float
    status: Status
    error: str | None
    site_id: str | None
    priority: int
    folds_done: int
    queued_at: str
    started_at: str | None
    finished_at: str | None
    score: float | None
    """The value of `metric`."""
    score_std: float | None
    accuracy: float | None
    accuracy_std: float | None
    macro_f1: float | None
    balanced_accuracy: float | None
    pr_auc: float | None
    preprocess_seconds: float | None
    fit_seconds: float | None
    transform_seconds: float | None
    classify_seconds: float | None
    peak_mb: float | None

    @property
    def ended(self) -> bool:
        return self.status not in ("queued", "running")

    @property
    def seconds(self) -> float | None:
        """What a fold costs, from tokens to predictions."""
        if self.status != "done":
            return None
        return sum(
            s or 0 for s in (self.fit_seconds, self.transform_seconds, self.classify_seconds)
        )


@dataclass(frozen=True)
class Detail:
    plan: Plan
    options: dict[str, Any]
    classes: list[str]
    dropped: dict[str, int]
    notes: list[str]
    provenance: dict[str, Any]


@dataclass(frozen=True)
class Fold:
    run_id: str
    fold: int
    status: Status
    stage: str | None
    progress: float | None
    """The finished share of the stage."""
    worker: str | None
    peak_mb: float | None
    started_at: str | None
    finished_at: str | None
    n_train: int | None
    n_test: int | None
    n_features: int | None
    unknown_share: float | None
    n_empty: int | None
    accuracy: float | None
    macro_f1: float | None
    balanced_accuracy: float | None
    pr_auc: float | None
    preprocess_seconds: float | None
    fit_seconds: float | None
    transform_seconds: float | None
    classify_seconds: float | None
    recorded: dict[str, Any] | None
    warnings: list[str] | None


@dataclass(frozen=True)
class Epoch:
    run_id: str
    fold: int
    kind: Literal["vectorizer", "evaluator"]
    component: str
    epoch: int
    seconds: float
    """How long this epoch took."""
    accuracy: float | None
    macro_f1: float | None
    validation_score: float | None
    loss: float | None
    extra: dict[str, float | None]


@dataclass(frozen=True)
class ClassScore:
    name: str
    support: int
    precision: float | None
    recall: float | None
    f1: float


@dataclass(frozen=True)
class Prediction:
    fold: int
    document: int
    """The row's number in the loaded data set, from 0."""
    label: str
    predicted: str
    probability: float


@dataclass(frozen=True)
class Timing:
    """What one fold of a run took, on average."""

    vectorizer: str
    evaluator: str
    guess: list[float]
    seconds: tuple[float, float, float]
    """To fit, to transform and to classify; `guess` is what its components expected."""


@dataclass(frozen=True)
class Member:
    """A run's place in a study."""

    run_id: str
    part: str
    label: str


@dataclass(frozen=True)
class SiteState:
    site_id: str
    description: dict[str, Any]
    workers: int | None
    paused: int
    unfinished: int
