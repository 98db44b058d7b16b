"""The built-in evaluators."""

from workbench.api import Register, hookimpl


@hookimpl
def register_evaluators(register: Register) -> None:
    pass
