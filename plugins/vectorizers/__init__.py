"""The built-in vectorizers."""

from workbench.api import Register, hookimpl


@hookimpl
def register_vectorizers(register: Register) -> None:
    pass
