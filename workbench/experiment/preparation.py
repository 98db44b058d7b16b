"""The part of planning that runs plugin code: checking options, fetching, loading and splitting."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import numpy as np

from workbench.api.component import Context
from workbench.catalog.descriptions import Choice
from workbench.catalog.loading import instantiate
from workbench.catalog.manifest import Manifest
from workbench.catalog.stamps import content, digest, stamp
from workbench.errors import InputError
from workbench.experiment.cache import Cache
from workbench.experiment.data import Data
from workbench.experiment.keys import Call, Inputs, Keys
from workbench.experiment.plan import Outline, Plan, Step
from workbench.experiment.splits import Remarks, Side, Split
from workbench.isolated import tell_parent
from workbench.workspace import Workspace


class Preparing(Context):
    def progress(self, what: str, done: float, total: float) -> None:
        tell_parent(what, done, total)


def local_keys(cache: Cache) -> Keys:
    """Keys for a process that may import plugins, working on what a client has just planned."""
    functions: dict[str, Call] = {"inspect": inspect, "outline": outline, "guess": guess}
    return Keys(cache, lambda name, *args: functions[name](*args), trusting=True)


def inspect(choice: Choice) -> Inputs:
    if choice.description.kind == "dataset":
        return _read(choice)[0]
    with Preparing().active(), _named_files():
        files = instantiate(choice).files() or ()
        return Inputs(tuple(map(str, files)), stamp(files), content(files))


def guess(choice: Choice, n_documents: int, n_tokens: int) -> Any:
    return instantiate(choice).guess_seconds(n_documents, n_tokens)


def load(dataset: Choice) -> Data:
    """The data set as it is now: from the cache, or read again."""
    cache = Cache(Workspace.locate())
    with suppress(KeyError):
        return cache.read(("data", local_keys(cache).of(dataset)))
    return _read(dataset)[1]


def reload(dataset: Step, manifest: Manifest) -> Data:
    """The data set as it was when a run was queued."""
    with suppress(KeyError):
        return Cache(Workspace.locate()).read(("data", dataset.key))
    data = _read(manifest.choose("dataset", dataset.spec))[1]
    if data.card.digest != dataset.key:
        raise InputError(f"{dataset.spec} has changed since this run was queued.")
    return data


def reload_fold(plan: Plan, fold: int, manifest: Manifest) -> tuple[dict[Side, Data], Split]:
    """A queued run's data, and how this fold splits it."""
    data: dict[Side, Data] = {"target": reload(plan.dataset, manifest)}
    if plan.source:
        data["source"] = reload(plan.source, manifest)
    protocol = manifest.choose("protocol", plan.protocol.spec)
    return data, split(protocol, plan.seed, data["target"], data.get("source"))[0][fold]


def _read(dataset: Choice) -> tuple[Inputs, Data]:
    with Preparing().active(), _named_files():
        component = instantiate(dataset)
        listed = component.files()
        files = tuple(map(str, listed or ()))
        stamped = stamp(files)  # first, so that an edit while reading shows as a change
        tell_parent(f"Reading {dataset}", 0, 0)
        data = Data.of(dataset.spec, component.load())
    Cache(Workspace.locate()).write(("data", data.card.digest), data)
    return Inputs(files, "" if listed is None else stamped, data.card.digest, data.card), data


def split(
    protocol: Choice, seed: int, data: Data, source: Data | None
) -> tuple[list[Split], Remarks]:
    def make() -> tuple[list[Split], Remarks]:
        with Context(seed).active():
            remarks = Remarks()
            return instantiate(protocol).splits(data, source, remarks), remarks

    description = protocol.description
    how = description.name, description.version, protocol.options(), seed
    key = ("splits", how, data.card.digest, source and source.card.digest)
    return Cache(Workspace.locate()).get(key, make)


def outline(dataset: Choice, protocol: Choice, seed: int) -> Outline:
    data = load(dataset)
    source = load(protocol.values["source"]) if "source" in protocol.values else None
    try:
        splits, remarks = split(protocol, seed, data, source)
    except InputError as error:
        raise InputError(f"{dataset} with {protocol}: {error}") from None
    digests = {"target": data.card.digest, "source": source and source.card.digest}
    guessed = [data.labels[s.test.rows] == np.bincount(s.labels).argmax() for s in splits]
    return Outline(
        test_key=digest(data.card.digest, [s.test.key for s in splits]),
        fit_keys=tuple(digest([(digests[each.side], each.key) for each in s.fit]) for s in splits),
        n_documents=min(data.card.n_documents, protocol.values["sample"] or sys.maxsize),
        n_fitted=sum(len(each.rows) for each in splits[0].fit),
        majority=float(np.mean([hits.mean() for hits in guessed])),
        notes=tuple(remarks.notes),
        leaks=tuple(remarks.leaks),
        dropped=remarks.dropped,
    )


@contextmanager
def _named_files() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.filename is None:
            raise
        raise InputError(f"{error.filename}: {error.strerror}.") from None
