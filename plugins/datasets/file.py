"""The user's own files and folders."""

import io
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import islice
from pathlib import Path

from workbench.api import Corpus, Dataset, InputError, fetch, option

from . import archives
from .reading import corpus, folders
from .reading.delimited import DELIMITERS
from .reading.folders import Contents
from .reading.names import Place
from .reading.table import Format, Layout, Quoting, Table


class Reader(Dataset):
    """The options and the reading that `file` and `download` share."""

    text: Sequence[str] = option((), "The column of texts, by name or number. a+b joins two.")
    label: str | None = option(None, "The column of labels.")
    group: str | None = option(None, "A column, such as the author, to keep in one fold.")
    split: str | None = option(None, "A column that says train, dev, test or unlabelled.")
    format: Format | None = option(None, "The format; labelled is a label, a space and a text.")
    delimiter: str | None = option(None, "One character, or tab, comma, semicolon or pipe.")
    quoting: Quoting | None = option(None, 'Whether "quotes" enclose cells, and how they escape.')
    encoding: str | None = option(None, "The encoding, such as utf-8 or cp1252.")
    skip: int | None = option(None, "Lines or rows to pass over at the top.", ge=0, le=10**9)
    header: bool | None = option(None, "Whether the first row names the columns.")
    sheet: str | None = option(None, "The sheet of a workbook; none: the longest.")

    def paths(self) -> tuple[Path, dict[Place, Path]]:
        """The main file or folder, and those of other parts."""
        raise NotImplementedError

    def validate(self) -> None:
        delimiter = self._layout().delimiter
        if delimiter is not None and (len(delimiter) != 1 or delimiter in '"\\\r\n'):
            raise InputError(f"delimiter must be one character, or {', '.join(DELIMITERS)}.")
        try:
            io.TextIOWrapper(io.BytesIO(), self.encoding or "utf-8")
        except LookupError:
            raise InputError(f'Unknown encoding "{self.encoding}". Try utf-8 or cp1252.') from None

    def files(self) -> list[Path]:
        main, others = self.paths()
        paths = [main, *others.values()]
        found = [file for path in paths for file in folders.files(path)]
        archives.check_size(main.name, sum(file.stored_size() for file in found))
        # A folder stands for itself, so that a file added to it later is noticed.
        return paths

    def load(self) -> Corpus:
        main, others = self.paths()
        layout = replace(self._layout(), examined=archives.SIZE_LIMIT, streamed=False)
        contents = _read(main, layout)
        tables = [pair for pair in contents.tables if pair[0] not in others]
        for place, path in others.items():
            reading = replace(layout, has_labels=place != "unlabelled")
            tables.append((place, _read(path, reading).tables[0][1]))
        chosen = corpus.Chosen(self.text, self.label, self.group, self.split)
        return corpus.assemble(replace(contents, tables=tables), chosen, asked=others)

    def stream(self, batch: int) -> Iterator[list[str]]:
        """The text of every row, in order and in lists of `batch`. Labels are not needed."""
        texts = corpus.texts(self._streamed, corpus.Chosen(self.text, self.label))
        while some := list(islice(texts, batch)):
            yield some

    def text_columns(self) -> list[str]:
        """The names of the columns that the texts are taken from."""
        found = corpus.text_at(self._streamed, corpus.Chosen(self.text, self.label))
        return [self._streamed.columns[at] for at in found]

    def account(self) -> str:
        """How `stream` reads the file, as a sentence for the user."""
        return corpus.account(self._streamed, corpus.Chosen(self.text_columns()))

    def preview(self, rows: int) -> tuple[list[str], list[list[str]]]:
        """The names of the columns and the first rows, before any column is chosen."""
        table = self._table(self._layout())
        return list(table.columns), list(islice(table.rows(), rows))

    @cached_property
    def _streamed(self) -> Table:
        return self._table(replace(self._layout(), has_labels=bool(self.label)))

    def _table(self, layout: Layout) -> Table:
        return _read(self.paths()[0], layout).tables[0][1]

    def _layout(self) -> Layout:
        delimiter = {**DELIMITERS, "\\t": "\t"}.get(self.delimiter or "", self.delimiter)
        return Layout(
            self.format, delimiter, self.quoting, self.encoding, self.skip, self.header, self.sheet
        )


class File(Reader):
    """Reads your own file, folder or archive. Whatever is not set is detected.

    CSV, TSV, xlsx, JSON, JSON Lines, Parquet, fastText lines, label-and-text lines, a folder for
    each class, or a file for each class; compressed too.
    """

    name = "file"
    path: Path = option(help="The file or folder.")
    test: Path | None = option(None, "The rows to score on, in place of cross-validation.")
    dev: Path | None = option(None, "The rows to stop training and to choose settings on.")
    unlabelled: Path | None = option(None, "Further texts, for protocols with unlabelled=true.")

    def paths(self) -> tuple[Path, dict[Place, Path]]:
        given: dict[Place, Path | None]
        given = {"dev": self.dev, "test": self.test, "unlabelled": self.unlabelled}
        return self.path, {place: path for place, path in given.items() if path}


class Download(Reader):
    """Reads a catalogue file or archive as `file` would, after fetching and verifying it."""

    name = "download"
    file: str = option(help="The name of its [files.NAME] entry.")

    def paths(self) -> tuple[Path, dict[Place, Path]]:
        return fetch(self.file), {}


def _read(path: Path, layout: Layout) -> Contents:
    sources, size = folders.sources(path), 0
    if not layout.streamed:
        for at, source in enumerate(sources):
            sources[at] = source.held()
            archives.check_size(path.name, size := size + sources[at].size())
    return folders.read(path.name, sources, layout)
