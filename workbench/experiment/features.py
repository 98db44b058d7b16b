"""One fold's features. Whatever another task has already fitted or encoded comes from the cache."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from workbench.api import Combination, Documents, Features, Vectorizer, WordFeatures
from workbench.catalog.descriptions import Choice
from workbench.catalog.loading import instantiate
from workbench.catalog.stamps import digest
from workbench.errors import PluginError
from workbench.experiment import checks
from workbench.experiment.cache import Cache
from workbench.experiment.data import array_key
from workbench.experiment.journal import Entry, Journal
from workbench.experiment.keys import Keys
from workbench.experiment.splits import Selection, Split
from workbench.experiment.tokens import Tokens


@dataclass(frozen=True)
class Featured:
    """A fold's features, and what they cost to make even if another task made them."""

    train: Features
    test: Features
    fits: tuple[Entry, ...]
    transforms: tuple[Entry, ...]
    unknown_share: float | None = None


@dataclass(frozen=True)
class _Fitted:
    model: Vectorizer
    entry: Entry
    features: Features | None
    """What an overridden `fit_transform` gave."""


@dataclass(frozen=True)
class Featurizer:
    tokens: Tokens
    cache: Cache
    keys: Keys
    journal: Journal
    _scopes: list[Selection] = field(default_factory=list)

    def features(
        self, choice: Choice, split: Split, *, as_words: bool = False, model: Any = None
    ) -> Featured:
        """Whatever the cache lacks is fitted on `model`, if the caller has one to keep."""
        vectorizer = instantiate(choice) if model is None else model
        if isinstance(vectorizer, Combination):
            return self._combined(vectorizer, choice, split)
        if as_words:
            return self._words(vectorizer, choice, split)
        if vectorizer.stateless:
            return self._stateless(vectorizer, choice, split)
        rows = self.tokens.key(split.train), self.tokens.key(split.test)
        key = ("features", self.keys.of(choice), self._fit_key(vectorizer, split), rows)
        return self.cache.get(
            key, lambda: self._transformed(vectorizer, choice, split), if_slow=True
        )

    def _transformed(self, vectorizer: Vectorizer, choice: Choice, split: Split) -> Featured:
        fitted = self._fitted(vectorizer, choice, split)
        train, test = self.tokens.take(split.train), self.tokens.take(split.test)

        def rows(selection: Selection, docs: Documents, width: int | None) -> Features:
            if fitted.features is not None and (seen := selection.within(split.fit[0])) is not None:
                return fitted.features[seen]
            return checks.features(vectorizer, fitted.model.transform(docs), len(docs), width)

        with self.journal.step("transforming") as entry:
            train_rows = rows(split.train, train, None)
            test_rows = rows(split.test, test, train_rows.shape[1])
        unknown = _unknown_share(fitted.model, test)
        return Featured(train_rows, test_rows, (fitted.entry,), (entry,), unknown)

    def _fitted(self, vectorizer: Vectorizer, choice: Choice, split: Split) -> _Fitted:
        def fit() -> _Fitted:
            docs, features = self.tokens.take(*split.fit), None
            if vectorizer.supervised:
                docs = replace(docs, labels=split.labels.copy(), folds=split.inner.copy())
            with self.journal.step("fitting", vectorizer) as entry:
                if "fit-transform" in choice.description.traits:
                    features = checks.features(
                        vectorizer, vectorizer.fit_transform(docs), len(docs)
                    )
                else:
                    vectorizer.fit(docs)
            if (words := vectorizer.word_vectors()) and (nearest := words.nearest_zero()):
                entry.recorded[f"{vectorizer.name}.nearest_zero"] = dict(nearest)
            return _Fitted(vectorizer, entry, features)

        options = choice.description.options
        late = {name: getattr(vectorizer, name) for name in options if options[name].transform_only}
        key = ("model", self.keys.of(choice, fit_only=True), self._fit_key(vectorizer, split))
        fitted = self.cache.get(key, fit, if_slow=True)
        vars(fitted.model).update(late)
        return fitted

    def _fit_key(self, vectorizer: Vectorizer, split: Split) -> str:
        labels = vectorizer.supervised and (array_key(split.labels), array_key(split.inner))
        return digest([self.tokens.key(each) for each in split.fit], labels, self.journal.seed)

    def _stateless(self, vectorizer: Vectorizer, choice: Choice, split: Split) -> Featured:
        """The rows to encode are the same in every fold, so they are encoded once."""
        scopes = [split.train, split.test]
        if split.train.side == split.test.side:
            scopes = [Selection(np.union1d(split.train.rows, split.test.rows), split.train.side)]
        scopes = [self._scope(selection) for selection in scopes]

        def encode() -> tuple[Features, Entry, Entry, float | None]:
            docs = self.tokens.take(*scopes)
            with self.journal.step("fitting", vectorizer) as fit:
                vectorizer.fit(docs.take([]))
            with self.journal.step("transforming") as transform:
                features = checks.features(vectorizer, vectorizer.transform(docs), len(docs))
            return features, fit, transform, _unknown_share(vectorizer, docs)

        key = (
            "features",
            self.keys.of(choice),
            [self.tokens.key(s) for s in scopes],
            self.journal.seed,
        )
        features, fit, transform, unknown = self.cache.get(key, encode)
        test_start = len(scopes[0].rows) if len(scopes) == 2 else 0
        train = features[np.searchsorted(scopes[0].rows, split.train.rows)]
        test = features[np.searchsorted(scopes[-1].rows, split.test.rows) + test_start]
        return Featured(train, test, (fit,), (transform,), unknown)

    def _scope(self, selection: Selection) -> Selection:
        """The rows to encode for these: an inner split has the same as its fold."""
        for scope in self._scopes:
            if selection.within(scope) is not None:
                return scope
        self._scopes.append(self.tokens.widened(selection))
        return self._scopes[-1]

    def _combined(self, vectorizer: Combination, choice: Choice, split: Split) -> Featured:
        pairs = zip(choice.values["parts"], vectorizer.parts, strict=True)
        parts = [self.features(part, split, model=model) for part, model in pairs]
        with self.journal.step("combining") as entry:
            vectorizer.fit_blocks([part.train for part in parts])
            train = vectorizer.combine([part.train for part in parts])
            test = vectorizer.combine([part.test for part in parts])
        train = checks.features(vectorizer, train, len(split.train.rows))
        test = checks.features(vectorizer, test, len(split.test.rows), train.shape[1])
        fits = tuple(each for part in parts for each in part.fits)
        transforms = tuple(each for part in parts for each in part.transforms)
        return Featured(train, test, fits, (*transforms, entry))

    def _words(self, vectorizer: Vectorizer, choice: Choice, split: Split) -> Featured:
        if vectorizer.stateless:
            with self.journal.step("fitting", vectorizer) as entry:
                vectorizer.fit(Documents.from_tokens([]))
            fitted = _Fitted(vectorizer, entry, None)
        else:
            fitted = self._fitted(vectorizer, choice, split)
        train, test = self.tokens.take(split.train), self.tokens.take(split.test)
        with self.journal.step("transforming") as entry:
            rows = word_features(fitted.model, train), word_features(fitted.model, test)
        return Featured(*rows, (fitted.entry,), (entry,), _unknown_share(fitted.model, test))


def word_features(model: Vectorizer, docs: Documents) -> WordFeatures:
    words = model.word_vectors()
    if words is None:
        raise PluginError(f"With these options, {model.name} has no word vectors.")
    return WordFeatures(words.vocabulary.encode(docs).counts(), words.vectors)


def _unknown_share(model: Vectorizer, docs: Documents) -> float | None:
    known: Any = getattr(model, "vocabulary_", None)
    if not hasattr(known, "__contains__") or not len(docs.ids):
        return None
    known = set(known) if isinstance(known, list | tuple | np.ndarray) else known
    unknown = np.fromiter((word not in known for word in docs.words), bool, len(docs.words))
    return float(docs.word_counts()[unknown].sum() / len(docs.ids))
