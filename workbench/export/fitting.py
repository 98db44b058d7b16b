"""Fitting a run's pipeline on all labelled rows, and saving it. This runs plugin code."""

from collections.abc import Callable
from dataclasses import asdict, replace
from importlib import metadata
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from workbench.api import Documents, Evaluator, Vectorizer
from workbench.catalog.loading import instantiate
from workbench.errors import InputError, PluginError
from workbench.experiment import preparation
from workbench.experiment.cache import Cache, Key
from workbench.experiment.data import Data
from workbench.experiment.features import Featurizer
from workbench.experiment.journal import Journal
from workbench.experiment.planning import Choices
from workbench.experiment.splits import Side, Split
from workbench.experiment.task import training_rows
from workbench.experiment.tokens import Tokens
from workbench.export import archive
from workbench.export.card import ModelCard
from workbench.export.model import Model, Pipeline
from workbench.isolated import tell_parent
from workbench.store.records import Run
from workbench.workspace import Workspace, replacing

T = TypeVar("T")


def save_model(run: Run, choices: Choices, path: Path) -> ModelCard:
    journal = _journal(run)
    with journal.active():
        featurizer, split, data = _prepare(choices, journal)
        vectorizer: Vectorizer = instantiate(choices.vectorizer)
        evaluator: Evaluator = instantiate(choices.evaluator)
        as_words, n_classes = evaluator.takes == "words", len(data.card.classes)
        featured = featurizer.features(
            choices.vectorizer, split, as_words=as_words, model=vectorizer
        )
        training = training_rows(
            featurizer, featured, choices.vectorizer, evaluator, split, n_classes, run.metric
        )
        with journal.step("classifying", evaluator):
            evaluator.fit(training)
        chain = [instantiate(step) for step in choices.chain]
        pipeline = Pipeline(chain, vectorizer, evaluator, n_classes)
        texts = _probes(featurizer.tokens.take(split.train))
        probes = dict(zip(texts, pipeline.probabilities(texts), strict=True))
        pipeline = replace(pipeline, probes=probes)
        if not pipeline.is_unchanged():
            raise PluginError(
                "The model gives different answers for the same texts. "
                "`workbench plugins check NAME` shows which plugin is at fault."
            )
        card = _card(run, choices, data, split)
    tell_parent("saving", 0, 0)
    with replacing(path) as draft:
        archive.save(draft, asdict(card), pipeline, [*chain, vectorizer, evaluator])
        try:
            Model(draft)
        except InputError as error:
            raise PluginError(
                "The model does not survive saving and loading. `workbench plugins check NAME` "
                f"shows which plugin is at fault. {str(error).replace(str(draft), 'It')}"
            ) from None
    return card


def save_vectors(run: Run, choices: Choices, path: Path) -> tuple[int, int]:
    """Save the vectorizer's word vectors for gensim, and return their shape."""
    journal = _journal(run)
    with journal.active():
        featurizer, split, _ = _prepare(choices, journal)
        vectorizer: Vectorizer = instantiate(choices.vectorizer)
        featurizer.features(choices.vectorizer, split, as_words=True, model=vectorizer)
        words = vectorizer.word_vectors()
    assert words is not None
    with replacing(path) as draft:
        words.to_gensim().save(str(draft), separately=[])
    return len(words.vocabulary), words.vectors.shape[1]


class _Uncached(Cache):
    """Makes everything anew, so that the objects in hand are the ones that get fitted."""

    def get(self, key: Key, make: Callable[[], T], **_: Any) -> T:
        return make()


def _prepare(choices: Choices, journal: Journal) -> tuple[Featurizer, Split, Data]:
    workspace = Workspace.locate()
    cache = Cache(workspace)
    keys = preparation.local_keys(cache)
    data: dict[Side, Data] = {"target": preparation.load(choices.dataset)}
    if source := choices.protocol.values.get("source"):
        data["source"] = preparation.load(source)
    split = instantiate(choices.protocol).whole(data["target"], data.get("source"))
    tokens = Tokens(data, choices.chain, cache, keys, journal)
    return Featurizer(tokens, _Uncached(workspace), keys, journal), split, data["target"]


def _journal(run: Run) -> Journal:
    return Journal(run.seed, lambda stage, done, _: tell_parent(stage, done or 0, done is not None))


def _probes(docs: Documents) -> list[str]:
    """Common words at random, so that the file holds nobody's text."""
    common = [docs.words[j] for j in np.argsort(-docs.word_counts(), kind="stable")[:300]] or ["a"]
    drawn = np.random.default_rng(0).integers(len(common), size=(9, 12))
    return list(dict.fromkeys(" ".join(common[j] for j in row) for row in drawn))


def _card(run: Run, choices: Choices, data: Data, split: Split) -> ModelCard:
    dataset = instantiate(choices.dataset)
    libraries = {"docvec-workbench": metadata.version("docvec-workbench")}
    for choice in choices:
        if choice.description.kind != "dataset":
            libraries |= choice.description.libraries
    return ModelCard(
        run_id=run.run_id,
        dataset=run.dataset,
        preprocessor=run.preprocessor,
        vectorizer=run.vectorizer,
        evaluator=run.evaluator,
        seed=run.seed,
        metric=run.metric,
        score=run.score,
        leaky=bool(run.leaky),
        classes=list(data.card.classes),
        n_documents=len(split.labels),
        text_columns=dataset.text_columns() if hasattr(dataset, "text_columns") else [],
        libraries=libraries,
    )
