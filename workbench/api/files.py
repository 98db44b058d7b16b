"""Files for plugins: downloads from the catalogue, and results worth keeping."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

from workbench.api.component import current
from workbench.workspace import Workspace

T = TypeVar("T")


def fetch(name: str) -> Path:
    """The verified file of the entry `[files.NAME]`, from the mirror, the cache or its URL."""
    from workbench.catalog import downloads

    context = current()
    if name not in context.fetched:
        context.fetched[name] = downloads.fetch(Workspace.locate(), name, context.progress)
    return context.fetched[name]


def cached(name: str, files: Sequence[Path], make: Callable[[], T]) -> T:
    """`make()`, computed once for as long as `files` stay the same. Its arrays are memory-mapped.

    Change `name` when `make` comes to give something else.
    """
    from workbench.catalog.stamps import stamp
    from workbench.experiment.cache import Cache

    return Cache(Workspace.locate()).get(("plugin", name, stamp(files)), make)
