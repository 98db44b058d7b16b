"""How a stored run differs from what its study asks for, in the words that its cell shows."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cache
from typing import Any

from workbench.catalog import specs
from workbench.catalog.descriptions import Choice
from workbench.catalog.manifest import chain_spec
from workbench.catalog.options import Kind
from workbench.client.client import Client
from workbench.errors import InputError
from workbench.experiment.study import Recipe
from workbench.store.records import Run

_EXTENT = ("max_folds", "sample")


class Departures:
    """It goes by the options stored with a run, which hold however its plugins have changed."""

    def __init__(self, client: Client) -> None:
        self._client, self._manifest = client, client.manifest()
        self._choose, self._detail = cache(self._manifest.choose), cache(client.store.detail)

    def of(self, recipe: Recipe, run: Run) -> list[str]:
        stored = self._detail(run.run_id).options
        found = [f"by {run.metric}"] * (recipe.metric not in (None, run.metric))
        with suppress(InputError):
            if chain_spec(self._manifest.chain(recipe.preprocessor)) != run.preprocessor:
                found.append(run.preprocessor)
        kinds: tuple[Kind, ...] = ("vectorizer", "evaluator", "protocol")
        for kind in kinds:
            asked, ran = getattr(recipe, kind), getattr(run, kind)
            try:
                found += list(self._options(self._choose(kind, asked), ran, stored[kind]))
            except InputError:  # its plugin is gone, so there are only the two specs to go by
                written, used = specs.parse(asked)[1], specs.parse(ran)[1]
                found += [f"{k}={value}" for k, value in used.items() if written.get(k) != value]
        return list(dict.fromkeys([*self._extent(recipe, run, stored["protocol"]), *found]))

    def _options(self, asked: Choice, ran: str, stored: Mapping[str, Any]) -> Iterator[str]:
        description = asked.description
        if specs.parse(ran)[0] != description.name:
            yield ran
            return
        for key, wanted in asked.options().items():
            option, used = description.options[key], stored.get(key, wanted)
            if used == wanted or (description.kind == "protocol" and key in _EXTENT):
                continue
            ours, theirs = (v if option.many else [v] for v in (asked.values[key], used))
            if option.type == "vectorizer" and len(ours) == len(theirs):
                for part, spec in zip(ours, theirs, strict=True):
                    yield from self._options(part, spec, self._choose("vectorizer", spec).options())
            else:
                yield f"stand-in {used}" if key == "vectors" else f"{key}={option.write(used)}"

    def _extent(self, recipe: Recipe, run: Run, stored: Mapping[str, Any]) -> Iterator[str]:
        """Fewer folds or documents, where the limit took effect."""
        asked = specs.parse(recipe.protocol)[1]
        folds, sample = (
            stored.get(key) if str(stored.get(key)) != asked.get(key) else None for key in _EXTENT
        )
        if folds and folds == run.n_folds < stored["folds"] and not self._one_split(run, stored):
            yield f"{folds} of {stored['folds']} folds"
        if sample == run.n_documents:
            yield f"sample of {sample:,}"
        elif sample and run.source_dataset:
            yield f"at most {sample:,} from the source"

    def _one_split(self, run: Run, protocol: Mapping[str, Any]) -> bool:
        """Whether its protocol makes no folds of this data set."""
        if run.n_folds == 1 and specs.parse(run.protocol)[0] == "auto":
            with suppress(InputError):
                return self._client.keys().card(self._choose("dataset", run.dataset)).official
        return protocol.get("classifier") == "source"
