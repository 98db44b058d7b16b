"""Catalogue files of one sentence a line, after a class number."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from workbench.api import Corpus, Dataset, InputError, Part, fetch, option

_ESCAPES = {"-lrb-": "(", "-rrb-": ")", "\\/": "/", "\\*": "*"}


class Sentences(Dataset):
    """Reads catalogue files whose lines are a class number, a space and a text."""

    name = "sentences"
    train: str = option(help="The catalogue file of the training rows, or of all rows.")
    dev: str | None = option(None, "The catalogue file of the official development rows.")
    test: str | None = option(None, "The catalogue file of the official test rows.")
    labels: Sequence[str] = option(help="The names of the classes, from class 0.")
    encoding: str = option("utf-8", "The encoding of the files.")

    def files(self) -> list[Path]:
        return [fetch(name) for name in self._sources().values()]

    def load(self) -> Corpus:
        rows = [(part, *row) for part, name in self._sources().items() for row in self._rows(name)]
        parts, labels, texts = zip(*rows, strict=True)
        return Corpus(texts, labels, parts if self.dev or self.test else None)

    def _sources(self) -> dict[Part, str]:
        named: dict[Part, str | None] = {"train": self.train, "dev": self.dev, "test": self.test}
        return {part: name for part, name in named.items() if name}

    def _rows(self, name: str) -> list[tuple[str, str]]:
        classes = {str(number): label for number, label in enumerate(self.labels)}
        try:
            lines = fetch(name).read_bytes().decode(self.encoding).rstrip("\n").split("\n")
            fields = (line.partition(" ") for line in lines)
            return [(classes[number], self._clean(text)) for number, _, text in fields]
        except KeyError as error:
            raise InputError(f"{name} has the class {error}, which labels does not name.") from None
        except (UnicodeError, LookupError):
            raise InputError(f"{name} is not in {self.encoding}. Set its encoding.") from None

    def _clean(self, text: str) -> str:
        return text.strip()


class Treebank(Sentences):
    """Reads sentences whose training rows also hold every phrase of those sentences.

    The treebank's escapes, such as `-lrb-`, become the signs that they stand for.
    """

    name = "treebank"
    sentences: str = option(help="The catalogue file of the whole training sentences.")

    def files(self) -> list[Path]:
        return [*super().files(), fetch(self.sentences)]

    def load(self) -> Corpus:
        corpus = super().load()
        whole = {text for _, text in self._rows(self.sentences)}
        rows = zip(corpus.parts or ["train"] * len(corpus.texts), corpus.texts, strict=True)
        return replace(corpus, fragments=[p == "train" and text not in whole for p, text in rows])

    def _clean(self, text: str) -> str:
        for escape, sign in _ESCAPES.items():
            text = text.replace(escape, sign)
        return text.strip()
