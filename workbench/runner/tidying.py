"""Keeping a workspace within a small quota: logs are cut, and what killed processes left goes."""

import os
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from workbench.experiment.cache import Cache
from workbench.workspace import Workspace

LOG_BYTES = 2**21
_CUT = b"[Earlier output was cut.]\n"
_HOUR, _WEEK = 3600, 7 * 86400


def cache_limit() -> float:
    return float(os.environ.get("WORKBENCH_CACHE_GB", 10)) * 2**30


def trim(log: Path) -> None:
    """Keep the end of a long log. In place, since its writers have it open, for appending."""
    with suppress(OSError):
        if log.stat().st_size > LOG_BYTES:
            with log.open("r+b", buffering=0) as file:
                file.seek(-LOG_BYTES // 2, os.SEEK_END)
                end = file.read(LOG_BYTES // 2)
                file.seek(0)
                file.truncate(file.write(_CUT + end))


def tidy(workspace: Workspace) -> None:
    Cache(workspace).prune(cache_limit())
    for log in (workspace.runner_log, workspace.plugin_log):
        trim(log)
    drafts = (*workspace.inbox.glob(".*"), *workspace.cache.glob("downloads/[!.]*/.*"))
    _remove((*drafts, *Cache(workspace).folder.glob(".*")), _HOUR, locks=_WEEK)
    _remove(workspace.runners.glob("*.runner"), _WEEK)
    _remove(workspace.logs.glob("slurm/*"), 8 * _WEEK)


def _remove(paths: Iterable[Path], seconds: float, locks: float = 0) -> None:
    for path in paths:
        with suppress(OSError):
            # A lock is not touched while its holder fits a model, which may take days.
            if time.time() - path.lstat().st_mtime > (locks if path.suffix == ".lock" else seconds):
                path.unlink()
