"""What a user asks for: runs, written as specs."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product


@dataclass(frozen=True)
class Recipe:
    """One run. Without a `metric`, it is accuracy, or macro-F1 where the classes are skewed."""

    dataset: str
    vectorizer: str
    preprocessor: str = "basic"
    evaluator: str = "mlp"
    protocol: str = "auto"
    metric: str | None = None
    seed: int = 0
    label: str = ""
    """The run's row in its study's tables."""
    table: str = ""
    """Which of the study's tables it belongs to."""


@dataclass(frozen=True)
class Study:
    recipes: tuple[Recipe, ...]
    name: str = ""
    """Under which the database lists these runs. A study with no name is not listed."""
    definition: str = ""
    """The study file's text, kept for its report."""

    @classmethod
    def grid(
        cls,
        datasets: Sequence[str],
        vectorizers: Sequence[str],
        preprocessors: Sequence[str] = (),
        evaluators: Sequence[str] = (),
        protocols: Sequence[str] = (),
        metric: str | None = None,
        seeds: Sequence[int] = (),
        name: str = "",
    ) -> "Study":
        """Every combination. An empty sequence stands for the default."""
        combinations = product(
            datasets,
            vectorizers,
            preprocessors or [Recipe.preprocessor],
            evaluators or [Recipe.evaluator],
            protocols or [Recipe.protocol],
            [metric],
            seeds or [Recipe.seed],
        )
        return cls(tuple(Recipe(*combination) for combination in combinations), name)
