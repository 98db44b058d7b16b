"""The built-in vectorizers."""

from workbench.api import Register, hookimpl

from .bow import Bow


@hookimpl
def register_vectorizers(register: Register) -> None:
    register(Bow)
