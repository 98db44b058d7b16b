"""Pooled word vectors that were trained elsewhere."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from workbench.api import (
    Documents,
    InputError,
    Location,
    Vocabulary,
    WordVectors,
    cached,
    fetch,
    option,
)

from .pooling import POOLING_HELP, Pooled, Pooling

# Each name's entry in the catalogue, and its file inside that archive.
_NAMED = {
    **{f"glove-6b-{d}": ("glove-6b", f"glove.6B.{d}d.txt") for d in (50, 100, 200, 300)},
    "glove-42b-300": ("glove-42b", "glove.42B.300d.txt"),
    "glove-6b-50-subset": ("glove-6b-50-subset", ""),
}


class Pretrained(Pooled):
    """Pooled word vectors from a file: GloVe, word2vec or fastText.

    The file is converted once and then memory-mapped. A fitted model holds only its name, so
    folds do not copy it; an exported model carries the converted vectors.
    """

    name = "pretrained"
    citation = "Pennington, Socher and Manning (2014)"
    cost = 0.1
    stateless = True

    vectors: Location = option(
        "glove-6b-50",
        f"A file (plain, .gz, .bz2, .xz or .zip), a catalogue entry, or {', '.join(_NAMED)}.",
    )
    member: str = option("", "The file to read, in a zip that holds several.")
    # Not transform_only here: only idf and sif need a fit at all.
    pooling: Pooling = option("avg", POOLING_HELP)

    packed_: WordVectors | None = None

    def __init__(self, **values: Any) -> None:
        super().__init__(**values)
        self.stateless = self.pooling not in ("idf", "sif")  # type: ignore[misc]

    def files(self) -> Sequence[Path]:
        if self.vectors not in _NAMED and Path(self.vectors).is_file():
            return [Path(self.vectors)]
        others = f"Set vectors to a file, or to one of {', '.join(_NAMED)}."
        if "/" in self.vectors or "." in self.vectors:
            raise InputError(f"There is no file {self.vectors}. {others}")
        try:
            return [fetch(self._source[0])]
        except InputError as error:
            raise InputError(f"{error} {others}") from None

    def pack(self) -> Sequence[Path]:
        # Far smaller than an archive of text, and ready to use.
        self.packed_ = self._table
        return ()

    def fit(self, docs: Documents) -> None:
        if not self.stateless:
            self.fit_pooling(docs)

    def word_vectors(self) -> WordVectors:
        return self.packed_ or self._table

    @property
    def vocabulary_(self) -> Vocabulary:
        return self.word_vectors().vocabulary

    def __getstate__(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if key != "_table"}

    @property
    def _source(self) -> tuple[str, str]:
        return _NAMED.get(self.vectors, (self.vectors, self.member))

    @cached_property
    def _table(self) -> WordVectors:
        (path,), member = self.files(), self._source[1]

        def convert() -> WordVectors:
            from .vector_files import read_vectors

            return read_vectors(path, member, lambda n: self.progress("converting vectors", n, 0))

        return cached(f"word vectors of {member}", [path], convert)
