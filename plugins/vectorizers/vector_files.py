"""Reads word vectors: GloVe text, word2vec text and binary, and fastText's .vec."""

import bz2
import gzip
import lzma
import re
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import chain, islice, takewhile
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from workbench.api import InputError, Vocabulary, WordVectors, unknown

Block = tuple[list[bytes], NDArray[np.float32]]

_OPENERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_HEADER = re.compile(rb"(\d+) (\d+)\s*")
_NUMBER = re.compile(rb"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")
_FASTTEXT_MODEL = b"\xba\x16\x4f\x2f"
_ROWS_A_BLOCK, _BYTES_A_BLOCK = 4096, 2**22
_WIDEST = 100_000


class _Malformed(Exception):
    pass


def read_vectors(
    path: Path, member: str = "", progress: Callable[[int], None] = lambda words: None
) -> WordVectors:
    """The vectors in `path`, or in its `member` if it is a zip. A repeated word keeps its first."""
    words: list[str] = []
    numbers = bytearray()  # grows in place, where joining blocks would need twice the memory
    try:
        with _opened(path, member) as file:
            for names, block in _blocks(file):
                if not np.isfinite(block).all():
                    word = names[np.isfinite(block).all(axis=1).argmin()].decode(errors="replace")
                    raise _Malformed(f'the vector of "{word}" is not finite')
                words += (name.decode(errors="replace") for name in names)
                numbers += block.tobytes()
                progress(len(words))
        if not words:
            raise _Malformed("it holds none")
    except (_Malformed, OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile) as error:
        raise InputError(
            f"Cannot read word vectors from {path}: {error}. Give a whole file in the text "
            "format of GloVe, word2vec or fastText (.vec), or in word2vec's binary format."
        ) from None
    vectors = np.frombuffer(numbers, np.float32).reshape(len(words), -1)
    first = dict(zip(reversed(words), reversed(range(len(words))), strict=True))
    if len(first) < len(words):
        rows = sorted(first.values())
        words, vectors = [words[row] for row in rows], vectors[rows]
    return WordVectors(Vocabulary(words, np.zeros(len(words), np.int64)), vectors)


@contextmanager
def _opened(path: Path, member: str) -> Iterator[IO[bytes]]:
    if path.suffix != ".zip":
        with _OPENERS.get(path.suffix, open)(path, "rb") as file:
            yield file
        return
    with zipfile.ZipFile(path) as archive:
        names = [entry.filename for entry in archive.infolist() if not entry.is_dir()]
        if not member and len(names) != 1:
            raise InputError(f"Say which file of {path} to read, with member=: {', '.join(names)}.")
        if member and member not in names:
            raise unknown(f"member of {path.name}", member, names)
        with archive.open(member or names[0]) as file:
            yield file


def _blocks(file: IO[bytes]) -> Iterator[Block]:
    first = file.readline(_BYTES_A_BLOCK)
    if first.startswith(_FASTTEXT_MODEL):
        raise _Malformed("it is a whole fastText model")
    header = _HEADER.fullmatch(first)
    if not header:
        yield from _text(enumerate(chain([first], file), 1), size=0)
        return
    promised, size = map(int, header.groups())
    if not 0 < size <= _WIDEST:
        raise _Malformed(f"its first line promises {size} dimensions")
    second = file.readline(_BYTES_A_BLOCK)
    more = file.read(1024) + file.readline(_BYTES_A_BLOCK)
    # Nothing marks the binary format, but raw floats neither parse as numbers nor look like text.
    if _trailing_numbers(second) < size and re.search(rb"[\0-\10\x80-\xff]", second + more):
        blocks = _binary(second + more, file, size)
    else:
        lines = chain([second], more.removesuffix(b"\n").split(b"\n"), file)
        blocks = _text(enumerate(lines, 2), size)
    found = 0
    for block in blocks:
        found += len(block[0])
        yield block
    if found != promised:
        raise _Malformed(f"its first line promises {promised} words, but it has {found}")


def _trailing_numbers(line: bytes) -> int:
    return len(list(takewhile(_NUMBER.fullmatch, reversed(line.rstrip().split(b" ")[1:]))))


def _text(lines: Iterable[tuple[int, bytes]], size: int) -> Iterator[Block]:
    """Rows of a word and `size` numbers, or as many as the first row has."""
    filled = ((number, row) for number, line in lines if (row := line.rstrip()))
    while batch := list(islice(filled, _ROWS_A_BLOCK)):
        size = size or _trailing_numbers(batch[0][1])
        words, rows = zip(*(_split(number, row, size) for number, row in batch), strict=True)
        try:
            block = np.loadtxt(rows, np.float32, comments=None, delimiter=" ", ndmin=2)
        except ValueError:
            wrong = next((n for n, row in batch if _trailing_numbers(row) < size), batch[0][0])
            raise _Malformed(f"line {wrong} is not a word and {size} numbers") from None
        yield list(words), block


def _split(number: int, row: bytes, size: int) -> tuple[bytes, bytes]:
    """A row's word, which may hold spaces, and its numbers."""
    *pieces, numbers = row.split(b" ", max(row.count(b" ") - size + 1, 0))
    one_too_many = len(pieces) > 1 and b"." in pieces[-1] and _NUMBER.fullmatch(pieces[-1])
    if not size or not pieces or one_too_many:
        raise _Malformed(f"line {number} is not a word and {size or 'its'} numbers")
    return b" ".join(pieces), numbers


def _binary(data: bytes, file: IO[bytes], size: int) -> Iterator[Block]:
    """Records of a word, a space and `size` little-endian floats, perhaps with a line break."""
    while True:
        words, rows, start = [], [], 0
        while 0 <= (space := data.find(b" ", start)) < len(data) - 4 * size:
            words.append(data[start:space].lstrip(b"\n"))
            start = space + 1 + 4 * size
            rows.append(data[space + 1 : start])
        yield words, np.frombuffer(b"".join(rows), "<f4").reshape(-1, size)
        data, more = data[start:], file.read(_BYTES_A_BLOCK)
        if not more or len(data) > _BYTES_A_BLOCK:
            break
        data += more
    if data.strip():
        raise _Malformed("it ends in the middle of a vector")
