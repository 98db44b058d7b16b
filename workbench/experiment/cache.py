"""The content cache: tokens, fitted models and features, each under a key of what made it.

An entry is a pickle followed by its arrays, which are memory-mapped when it is read, and a
checksum. Any entry may vanish or be damaged at any time; it is then made again.
"""

import fcntl
import mmap
import os
import pickle
import struct
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

import xxhash

from workbench import space
from workbench.catalog.stamps import digest
from workbench.isolated import waiting
from workbench.workspace import Workspace, replacing

T = TypeVar("T")
Key = Sequence[object]
"""The kind of entry, then JSON-ready values."""

_ALIGNMENT = 64
# Where the table of spans starts, and the checksum of that and all before.
_TRAILER = struct.Struct("<QQ")
# Slower than any disk worth using: what can be made faster than this is not worth a file.
_BYTES_PER_SECOND = 200e6
_SECONDS_PER_FILE = 0.05


class Cache:
    def __init__(self, workspace: Workspace) -> None:
        self.folder = workspace.cache / "entries"

    def path(self, key: Key) -> Path:
        return self.folder / f"{key[0]}-{digest(*key)}"

    def get(self, key: Key, make: Callable[[], T], *, if_slow: bool = False) -> T:
        """The entry, made by one process while any others wait for it.

        With `if_slow`, a value that was quicker to make than to write is not stored.
        """
        with suppress(KeyError):
            return self.read(key)
        with self._locked(key):
            with suppress(KeyError):
                return self.read(key)
            started = time.perf_counter()
            value = make()
            try:
                self.write(key, value, seconds=time.perf_counter() - started if if_slow else None)
            except OSError as error:
                if not space.is_full(error):  # what does not fit is only made again
                    raise
            return value

    def read(self, key: Key) -> Any:
        path = self.path(key)
        try:
            with path.open("rb") as file:
                view = memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY))
            os.utime(path)
            table, checksum = _TRAILER.unpack(view[-_TRAILER.size :])
        except (FileNotFoundError, ValueError, struct.error):
            raise KeyError(key) from None
        body = view[: -_TRAILER.size]
        if xxhash.xxh3_64_intdigest(body) ^ table != checksum:
            raise KeyError(key)
        head, *buffers = (body[start:end] for start, end in struct.iter_unpack("<QQ", body[table:]))
        return pickle.loads(head, buffers=buffers)

    def write(self, key: Key, value: object, *, seconds: float | None = None) -> None:
        if seconds is not None and seconds < _SECONDS_PER_FILE:
            return
        import cloudpickle

        buffers: list[pickle.PickleBuffer] = []
        try:
            head = cloudpickle.dumps(value, protocol=5, buffer_callback=buffers.append)
        except (TypeError, pickle.PicklingError):
            if seconds is None:
                raise
            return  # a model that holds a handle still runs; it is fitted again when shared
        pieces = [memoryview(head), *(buffer.raw() for buffer in buffers)]
        if seconds is not None and seconds < sum(map(len, pieces)) / _BYTES_PER_SECOND:
            return
        with replacing(self.path(key)) as draft, draft.open("wb") as file:
            checksum, spans = xxhash.xxh3_64(), b""

            def append(piece: bytes | memoryview) -> None:
                file.write(piece)
                checksum.update(piece)

            for piece in pieces:
                append(bytes(-file.tell() % _ALIGNMENT))
                spans += struct.pack("<QQ", file.tell(), file.tell() + len(piece))
                append(piece)
            table = file.tell()
            append(spans)
            file.write(_TRAILER.pack(table, checksum.intdigest() ^ table))

    def entries(self) -> list[tuple[Path, os.stat_result]]:
        """Every entry, the least recently used first."""
        found = []
        for path in self.folder.glob("[!.]*"):
            with suppress(FileNotFoundError):
                found.append((path, path.stat()))
        return sorted(found, key=lambda entry: entry[1].st_mtime)

    def prune(self, limit: float) -> int:
        """Remove the least recently used entries until `limit` bytes remain; say how many went."""
        entries = self.entries()
        excess, freed = sum(stat.st_size for _, stat in entries) - limit, 0
        for path, stat in entries:
            if freed >= excess:
                break
            path.unlink(missing_ok=True)
            freed += stat.st_size
        return freed

    @contextmanager
    def _locked(self, key: Key) -> Iterator[None]:
        # Only saves repeated work, so the race between unlinking and opening is harmless.
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        path = self.folder / f".{self.path(key).name}.lock"
        with path.open("w") as file:
            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                with waiting():
                    fcntl.flock(file, fcntl.LOCK_EX)
            except OSError:
                pass  # a scratch file system may be mounted without locks
            try:
                yield
            finally:
                path.unlink(missing_ok=True)
