"""A plugin for the app's benchmark: a classifier that keeps a core busy and notes its epochs."""

import os
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from workbench.api import Evaluator, Training, hookimpl


class Steady(Evaluator):
    """Class means, with noise that fades, so that its curve moves as a real one does."""

    name = "steady"
    tag: int = 0
    epochs: int = 30
    seconds: float = 0.1

    def fit(self, train: Training) -> None:
        rng = np.random.default_rng(self.tag)
        means = np.array([train.features[train.labels == k].mean(0) for k in (0, 1)])
        for epoch in range(1, self.epochs + 1):
            end = time.monotonic() + self.seconds
            while time.monotonic() < end:
                pass
            self.weights_ = means + rng.normal(size=means.shape) / (1 + epoch)
            with Path(os.environ["WORKBENCH_HOME"], "epochs").open("a") as notes:
                print(self.tag, epoch, time.time(), file=notes)
            self.report(epoch, self.epochs, loss=1 / epoch)

    def predict_proba(self, features: Any) -> Any:
        odds = np.exp(features @ self.weights_.T)
        return odds / odds.sum(axis=1, keepdims=True)


@hookimpl
def register_evaluators(register: Callable[[type], None]) -> None:
    register(Steady)
