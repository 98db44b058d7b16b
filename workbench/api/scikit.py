"""Any scikit-learn transformer or classifier as a plugin. Only `estimator` imports scikit-learn."""

from typing import Any, ClassVar, Literal

import numpy as np
from numpy.typing import NDArray

from workbench.api.documents import Documents
from workbench.api.evaluator import Evaluator, Training
from workbench.api.vectorizer import Features, Vectorizer
from workbench.api.vocabulary import Vocabulary


class SklearnVectorizer(Vectorizer):
    """Implement `estimator`. Each `random_state` that it leaves unset becomes the run's seed."""

    reads: ClassVar[Literal["tokens", "texts", "counts"]] = "tokens"
    """Strings of tokens joined by spaces, the texts before preprocessing, or sparse word counts."""

    def estimator(self) -> Any:
        """A new transformer, or a pipeline of them."""
        raise NotImplementedError(f"{type(self).__name__} must implement estimator().")

    def fit(self, docs: Documents) -> None:
        self._start(docs)
        self.estimator_.fit(self._input(docs), docs.labels)

    def fit_transform(self, docs: Documents) -> Features:
        self._start(docs)
        return self.estimator_.fit_transform(self._input(docs), docs.labels)

    def transform(self, docs: Documents) -> Features:
        return self.estimator_.transform(self._input(docs))

    def _start(self, docs: Documents) -> None:
        self.estimator_ = _seeded(self.estimator(), self.seed)
        if self.reads == "counts":
            self.vocabulary_ = Vocabulary.fit(docs)

    def _input(self, docs: Documents) -> Any:
        if self.reads == "counts":
            return self.vocabulary_.encode(docs).counts()
        return list(docs.texts if self.reads == "texts" else map(" ".join, docs))


class SklearnEvaluator(Evaluator):
    """Implement `estimator`. Each `random_state` that it leaves unset becomes the run's seed.

    Without `predict_proba`, the softmax of `decision_function` stands in: it ranks documents and
    classes as the classifier does, but is not calibrated.
    """

    def estimator(self) -> Any:
        """A new classifier, or a pipeline that ends in one."""
        raise NotImplementedError(f"{type(self).__name__} must implement estimator().")

    @property
    def takes(self) -> Literal["features", "dense"]:  # type: ignore[override]
        from sklearn.utils import get_tags

        return "features" if get_tags(self.estimator()).input_tags.sparse else "dense"

    def fit(self, train: Training) -> None:
        self.n_classes_ = train.n_classes
        self.estimator_ = _seeded(self.estimator(), self.seed)
        self.estimator_.fit(train.features, train.labels)

    def predict_proba(self, features: Features) -> NDArray[Any]:
        from scipy.special import softmax

        estimator = self.estimator_
        if hasattr(estimator, "predict_proba"):
            found = estimator.predict_proba(features)
        elif hasattr(estimator, "decision_function"):
            scores = estimator.decision_function(features)
            scores = np.column_stack([0 * scores, scores]) if scores.ndim == 1 else scores
            found = softmax(scores, axis=1)
        else:
            found = estimator.predict(features)[:, None] == estimator.classes_
        shares = np.zeros((len(found), self.n_classes_))
        shares[:, estimator.classes_] = found  # a rare class may be missing from the training rows
        return shares


def _seeded(estimator: Any, seed: int) -> Any:
    unset = [
        name
        for name, value in estimator.get_params().items()
        if name.rpartition("__")[2] == "random_state" and value is None
    ]
    return estimator.set_params(**dict.fromkeys(unset, seed))
