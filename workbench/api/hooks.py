"""The four hooks. Each is called with a function that registers one class."""

from collections.abc import Callable

import pluggy

from workbench.api.component import Component

Register = Callable[[type[Component]], None]

hookimpl = pluggy.HookimplMarker("workbench")
hookspec = pluggy.HookspecMarker("workbench")


@hookspec
def register_datasets(register: Register) -> None:
    """Call `register` with each `Dataset` subclass."""


@hookspec
def register_preprocessors(register: Register) -> None:
    """Call `register` with each `Preprocessor` subclass."""


@hookspec
def register_vectorizers(register: Register) -> None:
    """Call `register` with each `Vectorizer` subclass."""


@hookspec
def register_evaluators(register: Register) -> None:
    """Call `register` with each `Evaluator` subclass."""
