"""The built-in preprocessors."""

from workbench.api import Register, hookimpl

from .basic import Basic


@hookimpl
def register_preprocessors(register: Register) -> None:
    register(Basic)
