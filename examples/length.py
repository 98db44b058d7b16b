"""The least that a vectorizer needs: `workbench run -d mr -v length`."""

import numpy as np

from workbench.api import Documents, Vectorizer, hookimpl


class Length(Vectorizer):
    """How long a document is, relative to the training mean."""

    name = "length"
    scale: float = 1.0

    def fit(self, docs: Documents) -> None:
        self.mean_ = np.mean([len(tokens) for tokens in docs])

    def transform(self, docs: Documents) -> np.ndarray:
        return np.array([[self.scale * len(tokens) / self.mean_] for tokens in docs])


@hookimpl
def register_vectorizers(register):
    register(Length)
