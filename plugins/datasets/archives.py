"""Zip and tar archives, read without unpacking them."""

import tarfile
import zipfile
from collections.abc import Iterator
from pathlib import Path

from workbench.api import InputError

SIZE_LIMIT = 2**31
"""The most bytes that a data set may have once decompressed."""


def members(path: Path) -> Iterator[tuple[str, bytes]]:
    """The name and content of each regular file, in the archive's order."""
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as zipped:
            check_size(path.name, sum(item.file_size for item in zipped.infolist()))
            files = (item for item in zipped.infolist() if not item.is_dir())
            yield from ((item.filename, zipped.read(item)) for item in files)
        return
    with tarfile.open(path) as tar:
        size = 0
        for entry in tar:
            check_size(path.name, size := size + entry.size)
            if entry.isfile() and (file := tar.extractfile(entry)):
                yield entry.name, file.read()


def check_size(name: str, size: int) -> None:
    if size > SIZE_LIMIT:
        raise InputError(
            f"{name} holds more than {SIZE_LIMIT / 2**30:g} GiB, the limit for a data set. "
            "Compare methods on a sample of its rows."
        )
