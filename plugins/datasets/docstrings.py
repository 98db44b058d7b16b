"""The data set that needs no download."""

import os
import re
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path

from workbench.api import Corpus, Dataset

_LIBRARIES = {
    "gensim": "gensim",
    "nltk": "nltk",
    "rich": "rich",
    "scikit-learn": "sklearn",
    "scipy": "scipy",
    "textual": "textual",
}
_NOT_THEIRS = {"test", "tests", "externals", "_external", "_lib", "__pycache__"}
_SHORTEST = 7  # words
_BLANK_LINE = re.compile(r"\n[ \t]*\n")


class Docstrings(Dataset):
    """Docstrings of six installed libraries, by library. No download.

    The first paragraph of each function's and class's docstring in gensim, NLTK, Rich,
    scikit-learn, SciPy and Textual, once each. The rows follow the installed versions.
    """

    name = "docstrings"
    citation = "The authors of gensim, NLTK, Rich, scikit-learn, SciPy and Textual"

    def files(self) -> list[Path]:
        return [path for package in _LIBRARIES.values() for path in _sources(package)]

    def load(self) -> Corpus:
        rows = dict.fromkeys(
            (paragraph, library)
            for library, package in _LIBRARIES.items()
            for path in _sources(package)
            for paragraph in first_paragraphs(path.read_text("utf-8", errors="replace"))
        )
        texts, labels = zip(*rows, strict=True)
        return Corpus(texts, labels)


def first_paragraphs(source: str) -> Iterator[str]:
    """Of each triple-quoted string that opens a block: far quicker than parsing the source."""
    pieces = source.split('"""')
    for code, string in zip(pieces[::2], pieces[1::2], strict=False):
        header, newline, indent = code.rpartition("\n")
        if newline and indent.strip() in ("", "r") and header.rstrip().endswith(":"):
            words = _BLANK_LINE.split(string.strip(), maxsplit=1)[0].split()
            if len(words) >= _SHORTEST:
                yield " ".join(words)


def _sources(package: str) -> Iterator[Path]:
    spec = find_spec(package)  # finds the folder, and imports nothing
    for root in (spec and spec.submodule_search_locations) or ():
        for folder, children, names in os.walk(root):
            children[:] = sorted(set(children) - _NOT_THEIRS)
            yield from (Path(folder, name) for name in sorted(names) if name.endswith(".py"))
