"""The built-in data sets, and the readers that catalogue entries preset."""

from workbench.api import Register, hookimpl

from .docstrings import Docstrings
from .sentences import Sentences, Treebank


@hookimpl
def register_datasets(register: Register) -> None:
    for dataset in (Docstrings, Sentences, Treebank):
        register(dataset)
