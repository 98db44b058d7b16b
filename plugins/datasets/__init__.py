"""The built-in data sets, and the readers that catalogue entries preset."""

from workbench.api import Register, hookimpl

from .books import Books
from .docstrings import Docstrings
from .file import Download, File
from .imdb import Reviews
from .newsgroups import Newsgroups
from .sentences import Sentences, Treebank


@hookimpl
def register_datasets(register: Register) -> None:
    for dataset in (Docstrings, Books, File, Download, Sentences, Treebank, Reviews, Newsgroups):
        register(dataset)
