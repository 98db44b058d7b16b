"""The built-in preprocessors."""

from workbench.api import Register, hookimpl

from .basic import Basic
from .filters import NoDigits, NoPunct, NoStop
from .lemma import Lemma
from .stem import Stem


@hookimpl
def register_preprocessors(register: Register) -> None:
    for preprocessor in (Basic, NoPunct, NoDigits, NoStop, Stem, Lemma):
        register(preprocessor)
