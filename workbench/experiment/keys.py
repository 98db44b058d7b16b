"""Keys of components: their code, every option, and the content of the files that they read.

Clients and workers share this. What needs a plugin is remembered in the cache, so a client
starts a child process only for something new.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from workbench.catalog.descriptions import Choice
from workbench.catalog.stamps import digest, stamp
from workbench.experiment.cache import Cache
from workbench.experiment.plan import REVISION, Card, Outline

Call = Callable[..., Any]
"""Calls the named function of `workbench.experiment.preparation`, here or in a child."""

_CHARACTERS_PER_TOKEN = 5


@dataclass(frozen=True)
class Inputs:
    """What a component reads. Holds while `files` keep their `stamp`; never, if that is empty."""

    files: tuple[str, ...]
    stamp: str
    content: str
    card: Card | None = None


class Keys:
    """Answers are kept for this object's life: make a new one to notice changes."""

    def __init__(self, cache: Cache, call: Call, *, trusting: bool = False) -> None:
        """With `trusting`, a data set that lists no files is taken to be as it was last read."""
        self._cache, self._call, self._trusting = cache, call, trusting
        self._inputs: dict[str, Inputs] = {}
        self._answers: dict[str, Any] = {}

    def of(self, choice: Choice, *, fit_only: bool = False) -> str:
        description, content = choice.description, self.inputs(choice).content
        if description.kind == "dataset":
            return content
        options = choice.options(self.of)
        if fit_only and "fit-transform" not in description.traits:
            options = {
                k: v for k, v in options.items() if not description.options[k].transform_only
            }
        return digest(REVISION, description.name, description.version, options, content)

    def of_chain(self, steps: tuple[Choice, ...]) -> str:
        return digest(*map(self.of, steps))

    def card(self, dataset: Choice) -> Card:
        card = self.inputs(dataset).card
        assert card is not None
        return card

    def inputs(self, choice: Choice) -> Inputs:
        """Validates the options together, fetches files and loads a data set, the first time."""
        family = [
            (c.description.plugin, c.description.version, c.options()) for c in choice.family()
        ]
        name = digest(REVISION, choice.description.kind, family)
        if name not in self._inputs:
            self._inputs[name] = self._remembered(name) or self._inspect(name, choice)
        return self._inputs[name]

    def outline(self, dataset: Choice, protocol: Choice, seed: int) -> Outline:
        name = digest(self.of(dataset), self.of(protocol), seed)
        return self._ask("outline", name, dataset, protocol, seed)

    def guess(self, choice: Choice, card: Card, n_documents: int) -> Any:
        """The component's `guess_seconds`, for so many documents of this data set."""
        n_tokens = 1 + card.n_characters * n_documents // card.n_documents // _CHARACTERS_PER_TOKEN
        name = digest(self.of(choice, fit_only=True), n_documents, n_tokens)
        return self._ask("guess", name, choice, n_documents, n_tokens)

    def _ask(self, function: str, name: str, *args: Any) -> Any:
        if name not in self._answers:
            self._answers[name] = self._cache.get(
                (function, name), lambda: self._call(function, *args)
            )
        return self._answers[name]

    def _remembered(self, name: str) -> Inputs | None:
        with suppress(KeyError):
            inputs: Inputs = self._cache.read(("inputs", name))
            if stamp(inputs.files) == inputs.stamp or (self._trusting and not inputs.stamp):
                return inputs
        return None

    def _inspect(self, name: str, choice: Choice) -> Inputs:
        inputs: Inputs = self._call("inspect", choice)
        self._cache.write(("inputs", name), inputs)
        return inputs
