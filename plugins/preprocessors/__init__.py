"""The built-in preprocessors."""

from workbench.api import Register, hookimpl


@hookimpl
def register_preprocessors(register: Register) -> None:
    pass
