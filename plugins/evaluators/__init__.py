"""The built-in evaluators."""

from workbench.api import Register, hookimpl

from .logreg import Logreg
from .mlp import Mlp


@hookimpl
def register_evaluators(register: Register) -> None:
    register(Mlp)
    register(Logreg)
