import numpy as np

from workbench.api import Evaluator, Features, Register, Training, hookimpl, option


class Template(Evaluator):
    """The class whose mean points most nearly the same way. This line is the plugin's help."""

    name = "template"
    # Each typed field is an option, as in `-e template:sharpness=2`.
    sharpness: float = option(1.0, "Higher gives more confident probabilities.", gt=0)

    def fit(self, train: Training) -> None:
        # Features are dense or sparse, as the vectorizer made them, unless you set `takes`.
        # Labels are class numbers from 0, and a rare class may have no rows.
        # To choose a setting, use `train.holdouts()`. To show epochs, call `self.report`.
        members = np.eye(train.n_classes)[train.labels]
        sums = train.features.T @ members
        self.directions_ = sums / np.maximum(np.linalg.norm(sums, axis=0), 1e-12)

    def predict_proba(self, features: Features) -> np.ndarray:
        # A row for each document, and a column for each of the classes.
        scores = self.sharpness * (features @ self.directions_)
        powers = np.exp(scores - scores.max(axis=1, keepdims=True))
        return powers / powers.sum(axis=1, keepdims=True)


@hookimpl
def register_evaluators(register: Register) -> None:
    register(Template)
