"""An evaluator that reports its epochs: `workbench run -d mr -v bow -e softmax`."""

import numpy as np

from workbench.api import Evaluator, Features, Training, hookimpl, option


class Softmax(Evaluator):
    """Softmax regression, by Adagrad on all rows at once."""

    name = "softmax"
    epochs: int = option(50, "Steps to take.", ge=1)
    rate: float = option(0.1, "The size of a weight's first step.", gt=0)

    def fit(self, train: Training) -> None:
        targets = np.eye(train.n_classes)[train.labels]
        self.weights_ = np.zeros((train.features.shape[1], train.n_classes))
        squares = np.full_like(self.weights_, 1e-8)
        for epoch in range(1, self.epochs + 1):
            shares = self.predict_proba(train.features)
            gradient = train.features.T @ (shares - targets)
            squares += gradient**2
            self.weights_ -= self.rate * gradient / np.sqrt(squares)
            loss = -np.log((shares * targets).sum(axis=1).clip(1e-12)).mean()
            # The loss has a column in the view `epochs`. Other values go to its `extra`.
            self.report(epoch, self.epochs, loss=loss, weight_norm=np.linalg.norm(self.weights_))

    def predict_proba(self, features: Features) -> np.ndarray:
        scores = features @ self.weights_
        powers = np.exp(scores - scores.max(axis=1, keepdims=True))
        return powers / powers.sum(axis=1, keepdims=True)


@hookimpl
def register_evaluators(register):
    register(Softmax)
