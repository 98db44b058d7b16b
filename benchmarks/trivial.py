"""The workspace plugin that `overhead` runs: its tasks have next to nothing to compute."""

from pathlib import Path

import numpy as np

from workbench.api import (
    Corpus,
    Dataset,
    Documents,
    Evaluator,
    Features,
    Register,
    Training,
    Vectorizer,
    hookimpl,
)


class Few(Dataset):
    name = "few"

    def load(self) -> Corpus:
        return Corpus([f"text {number}" for number in range(100)], ["even", "odd"] * 50)

    def files(self) -> list[Path]:
        return []


class Constant(Vectorizer):
    name = "constant"
    value: int = 1

    def fit(self, docs: Documents) -> None:
        pass

    def transform(self, docs: Documents) -> np.ndarray:
        return np.full((len(docs), 1), float(self.value))


class Undecided(Evaluator):
    name = "undecided"

    def fit(self, train: Training) -> None:
        pass

    def predict_proba(self, features: Features) -> np.ndarray:
        return np.full((features.shape[0], 2), 0.5)


@hookimpl
def register_datasets(register: Register) -> None:
    register(Few)


@hookimpl
def register_vectorizers(register: Register) -> None:
    register(Constant)


@hookimpl
def register_evaluators(register: Register) -> None:
    register(Undecided)
