"""One file, on disk or in an archive, as bytes or as text."""

import bz2
import gzip
import io
import lzma
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path, PurePath
from typing import IO, Any

from workbench.api import InputError

from .. import archives

_COMPRESSED: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_HELD = 2**28  # bytes
_DAMAGE = (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, tarfile.TarError)


@dataclass(frozen=True)
class Source:
    path: PurePath
    """Where it lies in its folder or archive."""
    content: Path | bytes
    decompressed: bool = False

    def __str__(self) -> str:
        return str(self.path)

    @property
    def plain_name(self) -> PurePath:
        """The file's name without a suffix such as `.gz`."""
        return PurePath(self.path.stem if self._decompress or self.decompressed else self.path.name)

    @property
    def suffix(self) -> str:
        return self.plain_name.suffix.lower()

    @contextmanager
    def binary(self) -> Iterator[IO[bytes]]:
        content = self.content
        with (
            readable(self),
            content.open("rb") if isinstance(content, Path) else io.BytesIO(content) as file,
        ):
            yield self._decompress(file) if self._decompress else file

    @contextmanager
    def text(self, encoding: str) -> Iterator[IO[str]]:
        """Lines end in `\\n`, whichever of LF, CRLF and CR the file has."""
        try:
            with self.binary() as file:
                yield io.TextIOWrapper(file, encoding)
        except UnicodeError:
            raise InputError(
                f"{self} is not text in {encoding}. Set its encoding, such as encoding=cp1252."
            ) from None

    def head(self, size: int) -> bytes:
        with self.binary() as file:
            return file.read(size)

    def held(self) -> "Source":
        """Decompressed once and for all, unless it is too large to hold in memory."""
        if self._decompress and len(content := self.head(_HELD)) < _HELD:
            return replace(self, content=content, decompressed=True)
        return self

    def encoding(self, examined: int) -> str:
        import chardet

        head = self.head(examined if self._decompress else min(examined, self.size()))
        era = chardet.EncodingEra.MODERN_WEB
        # It finds none in a short text with control codes. What is no text fails to decode.
        return chardet.detect(head, max_bytes=examined, encoding_era=era)["encoding"] or "utf-8"

    def stored_size(self) -> int:
        return self.content.stat().st_size if isinstance(self.content, Path) else len(self.content)

    def size(self) -> int:
        """Bytes once decompressed, counted no further than just past the limit."""
        if not self._decompress:
            return self.stored_size()
        with self.binary() as file:
            return file.seek(archives.SIZE_LIMIT + 1)

    @cached_property
    def _decompress(self) -> Callable[..., Any] | None:
        return None if self.decompressed else _COMPRESSED.get(self.path.suffix.lower())


@contextmanager
def readable(name: object) -> Iterator[None]:
    """Turn what a missing or damaged file raises into an error for its owner."""
    try:
        yield
    except _DAMAGE as error:
        cause = getattr(error, "strerror", None) or str(error).partition("\n")[0]
        raise InputError(f"Cannot read {name}: {cause}. Check the file.") from None
