"""Which format a file has, told from its content, and the formats of one text a line."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice, repeat

from workbench.api import InputError

from . import delimited, grid, records
from .delimited import DELIMITERS, Lines
from .source import Source
from .table import HEAD, Format, Layout, Row, Table

_MAGIC: dict[bytes, Format] = {b"PAR1": "parquet", b"PK\3\4": "xlsx", b"\xd0\xcf\x11\xe0": "xlsx"}
_JSON_START = re.compile(r'[{[]$|[\[\s]*\{\s*("|$)|\[\s*[\["].*[],]$')
# It looks behind only after the literal, which `re` can then search for quickly.
_FASTTEXT_LABEL = re.compile(r"__label__(?<!\S__label__)(\S+)(?: +,(?!\S))?")
_SUFFIX_DELIMITERS = {".csv": ",", ".tsv": "\t", ".tab": "\t"}


def read(source: Source, layout: Layout) -> Table:
    kind = layout.format or _MAGIC.get(source.head(4))
    if kind == "parquet":
        return records.parquet(source)
    if kind == "xlsx":
        return records.spreadsheet(source, layout)
    name, encoding = str(source), layout.encoding or source.encoding(layout.examined)

    def lines() -> Iterator[str]:
        with source.text(encoding) as file:
            yield from map(str.removeprefix, islice(file, layout.skip, None), repeat("\ufeff"))

    top = [line for line in islice(lines(), HEAD) if line.strip()]
    if not top:
        raise InputError(f"{name} is empty.")
    decoded = encoding if layout.encoding else _with_example(encoding, lines)
    delimiter = layout.delimiter
    if hint := re.fullmatch(r'"?sep=(.)"?\s*', top[0]):  # Excel's way to name the delimiter
        delimiter, layout = delimiter or hint[1], replace(layout, skip=(layout.skip or 0) + 1)
    if not kind and not delimiter:
        kind = _marked(top, source.suffix)
    if kind in (None, "csv", "tsv"):
        suffix = f".{kind}" if kind else source.suffix
        if delimiter := delimiter or ("\t" if kind == "tsv" else _delimiter(top, suffix, layout)):
            return delimited.read(name, lines, delimiter, layout, decoded)
        kind = "labelled" if _starts_with_labels(top, layout) else "lines"
    if kind in ("json", "jsonl"):
        reader = records.json_lines if kind == "jsonl" else records.json_document
        return reader(name, lines, layout, decoded)
    if kind == "lines":
        return _plain(name, lines, layout, decoded, source.suffix in _SUFFIX_DELIMITERS)
    if kind == "fasttext":
        return Table(name, ["label", "text"], lambda: _fasttext(name, lines), [kind, decoded])
    detected = ["a label and a text on each line", decoded]
    return Table(name, ["label", "text"], lambda: _labelled(lines), detected)


def _with_example(encoding: str, lines: Lines) -> str:
    """Outside Unicode an encoding is a guess, which only a reader of the language can check."""
    if encoding.lower().startswith(("ascii", "utf")):
        return encoding
    line = next((line for line in lines() if not line.isascii()), "")
    example = re.search(r"\w{0,12}[^\0-\x7f][^\0-\x40]{0,12}", line)
    return f'{encoding} (a guess, which gives "{example[0]}")' if example else encoding


def _marked(top: Sequence[str], suffix: str) -> Format | None:
    """The formats that have a mark of their own."""
    first = top[0].strip()
    if suffix in (".json", ".jsonl", ".ndjson") or _JSON_START.match(first):
        try:
            value = json.loads(first.removesuffix(","), strict=False)
        except (ValueError, RecursionError):
            return "json" if first in ("[", "{") or suffix not in (".jsonl", ".ndjson") else "jsonl"
        whole = len(top) == 1 and (isinstance(value, list) or suffix != ".jsonl")
        return "json" if whole else "jsonl"
    marked = sum(bool(_FASTTEXT_LABEL.search(line)) for line in top)
    return "fasttext" if marked > len(top) / 2 else None


def _delimiter(top: Sequence[str], suffix: str, layout: Layout) -> str | None:
    """None for a file of one column, whose commas are those of its sentences."""
    fits = {delimiter: delimited.fit(top, delimiter) for delimiter in DELIMITERS.values()}
    best = max(fits, key=fits.__getitem__)
    names, share = fits[best]
    if grid.is_name(top[0]) and names < 2:
        return None
    prose = best in ",;" and all(piece[:1].isspace() for piece in top[0].split(best)[1:])
    if prose and not layout.has_labels and (share < 0.5 or not names):
        return None
    if names or (best == "\t" and share > 0.5):
        return best
    if suffix in _SUFFIX_DELIMITERS:
        return best if share > (0.5 if layout.has_labels else 0.9) else None
    regular = share > 0.8 if layout.has_labels else share > 0.95 and len(top) >= 10
    return best if regular and not _starts_with_labels(top, layout) else None


def _starts_with_labels(top: Sequence[str], layout: Layout) -> bool:
    """Whether the first words repeat as labels do, and as those of sentences do not."""
    firsts = Counter(line.split(maxsplit=1)[0] for line in top)
    if any(sign in first for first in firsts for sign in ",;"):
        return False
    if not layout.has_labels and not all(first.lstrip("+-").isdigit() for first in firsts):
        return False
    once = sum(count == 1 for count in firsts.values())
    return once <= max(len(top) / 25, 1) and len(firsts) < len(top)


def _plain(name: str, lines: Lines, layout: Layout, encoding: str, exported: bool) -> Table:
    if exported and delimited.one_column(lines):
        return delimited.read(name, lines, ",", replace(layout, quoting="standard"), encoding)
    first, *rest = islice(lines(), HEAD)
    below = [line for line in rest if exported and line.strip()]
    header = grid.is_name(first, below) if layout.header is None else layout.header
    columns = [first.strip() if header else "text"]

    def rows() -> Iterator[Row]:
        return ([line.strip()] for line in islice(lines(), int(header), None))

    return Table(name, columns, rows, ["a text on each line", encoding])


def _labelled(lines: Lines) -> Iterator[Row]:
    return ([*line.strip().split(maxsplit=1), "", ""][:2] for line in lines())


def _fasttext(name: str, lines: Lines) -> Iterator[Row]:
    for number, line in enumerate(lines(), 1):
        pieces = _FASTTEXT_LABEL.split(line)
        labels = set(pieces[1::2])
        if len(labels) > 1:
            raise InputError(f"Line {number} of {name} has several labels. Give each text one.")
        yield ["".join(labels).rstrip(","), "".join(pieces[::2]).strip()]
