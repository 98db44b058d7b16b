"""Folders and archives: parts by their names, a folder for each class, a file for each class."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path, PurePath

from workbench.api import InputError

from .. import archives
from . import formats
from .names import PLACE_OF, Place, place
from .source import Source, readable
from .table import Layout, Row, Table, stack

_ARCHIVE = re.compile(r".*\.(zip|tar|tgz|tar\.(gz|bz2|xz))", re.IGNORECASE)
_CLUTTER = re.compile(r"\..*|~\$.*|__MACOSX|thumbs\.db|desktop\.ini", re.IGNORECASE)
_PART_AFFIX = re.compile(rf"^({'|'.join(PLACE_OF)})[-_. ]|[-_. ]({'|'.join(PLACE_OF)})$", re.I)
_PAPERS = re.compile(r"(readme|licen[cs]e|citation|dataset_(info|infos|dict))(\.\w+)?", re.I)


@dataclass(frozen=True)
class Contents:
    tables: Sequence[tuple[Place | None, Table]]
    """The training rows, or all rows, come first."""
    ignored: Sequence[str] = ()


def files(path: Path) -> list[Source]:
    """The file, or those of the folder that can hold data."""
    if not path.is_dir():
        if not path.is_file():
            raise InputError(f"There is no file or folder {path}.")
        return [Source(PurePath(path.name), path)]
    found, seen = [], set()
    for folder, children, names in os.walk(path, followlinks=True):
        if (real := os.path.realpath(folder)) in seen:  # a link to a folder above
            children.clear()
            continue
        seen.add(real)
        children[:] = sorted(name for name in children if not _CLUTTER.fullmatch(name))
        parent = Path(folder)
        inside = parent.relative_to(path)
        for name in names:
            if not _CLUTTER.fullmatch(name) and (file := parent / name).is_file():
                found.append(Source(inside / name, file))
    return sorted(found, key=lambda source: source.path.parts)


def sources(path: Path) -> list[Source]:
    if path.is_file() and _ARCHIVE.fullmatch(path.name):
        with readable(path.name):
            try:
                packed = sorted(archives.members(path))
            except (RuntimeError, NotImplementedError) as error:  # a password, a rare method
                raise InputError(f"Cannot read {path.name}: {error}. Unpack it first.") from None
        found = [Source(PurePath(name), content) for name, content in packed]
        return [one for one in found if not any(map(_CLUTTER.fullmatch, one.path.parts))]
    return files(path)


def read(name: str, found: Sequence[Source], layout: Layout, depth: int = 0) -> Contents:
    """What lies under one folder, which is `depth` levels down the sources' paths."""
    entries: dict[str, list[Source]] = defaultdict(list)
    for source in found:
        if len(found) == 1 or not _PAPERS.fullmatch(source.path.parts[depth]):
            entries[source.path.parts[depth]].append(source)
    if not entries:
        raise InputError(f"{name} holds no files.")
    folders = {key: under for key, under in entries.items() if len(under[0].path.parts) > depth + 1}
    if len(entries) == len(folders) == 1:
        return read(name, folders.popitem()[1], layout, depth + 1)
    if len(entries) > 1 and _has_parts(entries):
        return _parts(name, entries, layout, depth)
    if len(folders) > 1:
        return _folder_per_class(name, folders, layout, [k for k in entries if k not in folders])
    loose = [under[0] for key, under in entries.items() if key not in folders]
    table = formats.read(loose[0], layout) if len(loose) == 1 else _files(name, loose, layout)
    return Contents([(None, table)], list(folders))


def _has_parts(entries: dict[str, list[Source]]) -> bool:
    """Among classes of vehicles, "train" is not a part."""
    places = [place(key) for key in entries]
    return "train" in places and (len(set(places) - {None}) > 1 or _is_table(entries))


def _is_table(entries: dict[str, list[Source]]) -> bool:
    named = (PurePath(key) for key in entries if place(key) == "train")
    return all(key.suffix not in ("", ".txt") for key in named)


def _parts(name: str, entries: dict[str, list[Source]], layout: Layout, depth: int) -> Contents:
    tables: list[tuple[Place | None, Table]] = []
    ignored = [key for key in entries if not place(key)]
    for part in dict.fromkeys(PLACE_OF.values()):
        keys = [key for key in entries if place(key) == part]
        under = [source for key in keys for source in entries[key]]
        reading = replace(layout, has_labels=layout.has_labels and part != "unlabelled")
        if len(keys) == 1 and len(under[0].path.parts) > depth + 1:
            inside = read(f"{name}/{keys[0]}", under, reading, depth + 1)
            tables += [(inner or part, table) for inner, table in inside.tables]
            ignored += [f"{keys[0]}/{key}" for key in inside.ignored]
        elif len(under) == 1:
            tables.append((part, formats.read(under[0], reading)))
        elif under:
            tables.append((part, _files(", ".join(keys), under, reading)))
    return Contents(tables, ignored)


def _folder_per_class(
    name: str, folders: dict[str, list[Source]], layout: Layout, ignored: Sequence[str]
) -> Contents:
    def table(keys: Sequence[str]) -> Table:
        rows = [[_document(source, layout), key] for key in keys for source in folders[key]]
        return Table(name, ["text", "label"], lambda: iter(rows), ["a folder for each class"])

    unlabelled = [key for key in folders if place(key) == "unlabelled"]
    tables: list[tuple[Place | None, Table]]
    tables = [(None, table([key for key in folders if key not in unlabelled]))]
    return Contents(tables + [("unlabelled", table([key])) for key in unlabelled], ignored)


def _document(source: Source, layout: Layout) -> str:
    with source.text(layout.encoding or source.encoding(layout.examined)) as file:
        return file.read().removeprefix("\ufeff").strip()


def _files(name: str, found: Sequence[Source], layout: Layout) -> Table:
    """A file for each class, or shards of one table. Either way, the column "file" names it."""
    names = [source.plain_name for source in found]
    # In `reviews.pos` and `reviews.neg`, the suffix is the class.
    labels = [one.stem if len({one.stem for one in names}) > 1 else one.suffix[1:] for one in names]
    labels = [_PART_AFFIX.sub("", label) for label in labels]
    reading = replace(layout, has_labels=False, streamed=True)
    tables = [formats.read(source, reading) for source in found]
    return stack(name, [_with_file(*pair) for pair in zip(tables, labels, strict=True)])


def _with_file(table: Table, label: str) -> Table:
    def rows() -> Iterator[Row]:
        return ([*row, label] for row in table.rows() if any(row))

    return (
        table
        if "file" in table.columns
        else replace(table, columns=[*table.columns, "file"], rows=rows)
    )
