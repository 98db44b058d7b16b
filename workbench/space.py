"""Noticing a full disk or quota, and saying so."""

import errno
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from workbench.errors import InputError

_PROBE_BYTES = 2**20


def is_full(error: BaseException) -> bool:
    return isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT)


def lacking(*folders: Path) -> Path | None:
    """The first folder with no room. Only a real write shows a quota."""
    for folder in folders:
        try:
            with tempfile.TemporaryFile(dir=folder, prefix=".") as file:
                file.write(bytes(_PROBE_BYTES))
        except OSError as error:
            if is_full(error):
                return folder
    return None


@contextmanager
def explaining(*folders: Path) -> Iterator[None]:
    """If a write fails because one of these folders is full, say which, and what to do."""
    try:
        yield
    except OSError as error:
        if is_full(error) and (folder := lacking(*folders)):
            raise InputError(problem(folder)) from None
        raise


def problem(folder: Path) -> str:
    return (
        f"The disk or quota that holds {folder} is full. "
        "Free some space; `workbench cache --prune 0` empties the cache."
    )


def waiting(folder: Path) -> str:
    return f"{problem(folder)} Work has stopped, and resumes by itself."
