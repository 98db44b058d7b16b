"""Any vectorizer as a scikit-learn transformer."""

import pickle
from collections.abc import Iterable
from typing import Any, Self

import cloudpickle
import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from workbench.api import Documents, Features, preprocess
from workbench.api.component import Context
from workbench.api.vectorizer import is_supervised
from workbench.catalog import local, specs
from workbench.catalog.descriptions import Choice
from workbench.catalog.loading import instantiate, refreshed
from workbench.catalog.manifest import Manifest
from workbench.errors import InputError, unknown
from workbench.experiment import alone, checks
from workbench.export.model import only_texts
from workbench.workspace import Workspace


class TextVectorizer(TransformerMixin, BaseEstimator):
    """From raw texts to features: `TextVectorizer("bow", weighting="tfidf")`.

    `vectorizer` and `preprocessor` are specs. Any further parameter is an option of the
    vectorizer, so a grid search can vary the method and its options alike.
    """

    def __init__(
        self, vectorizer: str = "bow", preprocessor: str = "basic", seed: int = 0, **options: Any
    ) -> None:
        self.vectorizer, self.preprocessor, self.seed = vectorizer, preprocessor, seed
        self._options = options

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {**super().get_params(deep), **self._options}

    def set_params(self, **params: Any) -> Self:
        own = {name: params.pop(name) for name in self._get_param_names() if name in params}
        self._options = {**self._options, **params}
        return super().set_params(**own)

    def fit(self, X: Iterable[str], y: Any = None) -> Self:
        self.fit_transform(X, y)
        return self

    def fit_transform(self, X: Iterable[str], y: Any = None) -> Features:
        manifest = refreshed()
        with Context(self.seed).active():
            self.chain_ = [instantiate(step) for step in manifest.chain(self.preprocessor)]
            model = instantiate(self._choice(manifest))
            if y is None and is_supervised(model):
                raise InputError(f"{self.vectorizer} learns from labels. Pass them as y.")
            labels = np.unique(y, return_inverse=True)[1] if is_supervised(model) else None
            features = alone.fit_transform(model, self._documents(X), labels)
        self.model_, self.n_features_out_ = model, features.shape[1]
        return features

    def transform(self, X: Iterable[str]) -> Features:
        check_is_fitted(self, "model_")
        with Context(self.seed).active():
            docs = self._documents(X)
            features = self.model_.transform(docs)
        return checks.features(self.model_, features, len(docs), self.n_features_out_)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        return tags

    def __getstate__(self) -> Any:
        # A pickle within the pickle, so that workspace plugins can be made importable first.
        return cloudpickle.dumps(super().__getstate__())

    def __setstate__(self, state: Any) -> None:
        local.mount(Workspace.locate().plugins)
        super().__setstate__(pickle.loads(state))

    def _documents(self, texts: Iterable[str]) -> Documents:
        return preprocess(list(only_texts(texts)), self.chain_)

    def _choice(self, manifest: Manifest) -> Choice:
        name, written = specs.parse(self.vectorizer)
        declared = manifest.describe("vectorizer", name).options
        for key, value in self._options.items():
            if key not in declared:
                raise unknown(f"option of {name}", key, declared)
            written[key] = declared[key].write(declared[key].check(value))
        return manifest.choose("vectorizer", specs.write(name, written))
