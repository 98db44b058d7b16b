"""Computing one fold: tokens, features, a classifier, and its score on the test rows."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from workbench.api import Evaluator, Features, Training, metrics
from workbench.catalog.descriptions import Choice
from workbench.catalog.loading import instantiate
from workbench.catalog.manifest import Manifest
from workbench.errors import InputError
from workbench.experiment import checks, preparation
from workbench.experiment.cache import Cache
from workbench.experiment.features import Featured, Featurizer
from workbench.experiment.folds import without_fold
from workbench.experiment.journal import Journal
from workbench.experiment.plan import Plan, Step
from workbench.experiment.splits import Split
from workbench.experiment.tokens import Tokens
from workbench.scores import from_cells
from workbench.store.messages import Row


@dataclass(frozen=True)
class Scored:
    """A fold's rows for the tables `fold`, `outcome` and `epoch`."""

    result: Row
    outcome: Row
    epochs: list[Row]


def compute(plan: Plan, fold: int, manifest: Manifest, cache: Cache, journal: Journal) -> Scored:
    keys = preparation.local_keys(cache)
    chain = manifest.chain(plan.preprocessor.spec)
    vectorizer = manifest.choose("vectorizer", plan.vectorizer.spec)
    evaluator = manifest.choose("evaluator", plan.evaluator.spec)
    protocol = manifest.choose("protocol", plan.protocol.spec)
    _unchanged(plan.preprocessor, keys.of_chain(chain))
    for step, choice in (
        (plan.vectorizer, vectorizer),
        (plan.evaluator, evaluator),
        (plan.protocol, protocol),
    ):
        _unchanged(step, keys.of(choice))

    data, split = preparation.reload_fold(plan, fold, manifest)
    labels, n_classes = data["target"].labels[split.test.rows], len(data["target"].card.classes)
    tokens = Tokens(data, chain, cache, keys, journal)
    featurizer = Featurizer(tokens, cache, keys, journal)

    classifier: Evaluator = instantiate(evaluator)
    featured = featurizer.features(vectorizer, split, as_words=classifier.takes == "words")
    training = training_rows(
        featurizer, featured, vectorizer, classifier, split, n_classes, plan.metric
    )
    train, test = training.features, checks.for_evaluator(classifier, featured.test)

    def test_scores() -> dict[str, float]:
        scores = from_cells(
            metrics.confusion(labels, checks.probabilities(classifier, test, n_classes))
        )
        return {name: scores[name] for name in ("accuracy", "macro_f1")}

    with journal.step("classifying", classifier, test_scores) as classified:
        classifier.fit(training)
        probabilities = checks.probabilities(classifier, test, n_classes)

    cells, preprocessed = metrics.confusion(labels, probabilities), tokens.entries(split.test)
    entries = (*preprocessed, *featured.fits, *featured.transforms, classified)
    has_both = n_classes == 2 and labels.any()
    result = {
        **from_cells(cells),
        "pr_auc": metrics.score("pr_auc", labels, probabilities) if has_both else None,
        "n_train": train.shape[0],
        "n_test": test.shape[0],
        "n_features": train.shape[1],
        "unknown_share": featured.unknown_share,
        "n_empty": _empty_rows(getattr(test, "counts", test)),
        "preprocess_seconds": sum(entry.seconds for entry in preprocessed),
        "fit_seconds": sum(entry.seconds for entry in featured.fits),
        "transform_seconds": sum(entry.seconds for entry in featured.transforms),
        "classify_seconds": classified.seconds,
        "recorded": {name: value for entry in entries for name, value in entry.recorded.items()},
        "warnings": list(dict.fromkeys(warning for entry in entries for warning in entry.warnings)),
    }
    columns = (
        split.test.rows,
        labels,
        probabilities.argmax(axis=1),
        probabilities.max(axis=1).round(4),
    )
    predictions = list(zip(*(column.tolist() for column in columns), strict=True))
    epochs = [epoch for entry in entries for epoch in entry.epochs]
    return Scored(result, {"confusion": cells, "predictions": predictions}, epochs)


def _unchanged(step: Step, key: str) -> None:
    if key != step.key:
        raise InputError(
            f"The code or files of {step.spec} have changed since this run was queued. "
            "Ask for the run again, to run the new version."
        )


def training_rows(
    featurizer: Featurizer,
    featured: Featured,
    vectorizer: Choice,
    classifier: Evaluator,
    split: Split,
    n_classes: int,
    metric: str,
) -> Training:
    supervised = instantiate(vectorizer).encodes_labels()
    refit = _refit(featurizer, vectorizer, classifier, split) if supervised else None
    features = checks.for_evaluator(classifier, featured.train)
    return Training(features, split.labels.copy(), n_classes, split.inner.copy(), metric, refit)


def _refit(
    featurizer: Featurizer, vectorizer: Choice, classifier: Evaluator, split: Split
) -> Callable[[NDArray[np.bool_]], tuple[Features, Features]]:
    def refit(held: NDArray[np.bool_]) -> tuple[Features, Features]:
        kept = split.train.where(~held)
        inner = Split(
            (kept,),
            kept,
            split.labels[~held],
            without_fold(split.inner, held),
            split.train.where(held),
        )
        featured = featurizer.features(vectorizer, inner, as_words=classifier.takes == "words")
        return (
            checks.for_evaluator(classifier, featured.train),
            checks.for_evaluator(classifier, featured.test),
        )

    return refit


def _empty_rows(features: Any) -> int:
    return int(((features != 0).sum(axis=1) == 0).sum())
