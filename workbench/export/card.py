"""What an exported model says about itself."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ModelCard:
    run_id: str
    dataset: str
    preprocessor: str
    vectorizer: str
    evaluator: str
    seed: int
    metric: str
    score: float | None
    """The run's score. The model has seen the run's test rows, so it cannot be scored on them."""
    leaky: bool
    classes: list[str]
    n_documents: int
    """How many labelled rows the evaluator was given."""
    text_columns: list[str]
    libraries: dict[str, str]
