"""The files of the catalogue: taken from the mirror, the cache or their URL, and verified."""

import hashlib
import shutil
from pathlib import Path

from workbench.catalog import catalogue
from workbench.catalog.catalogue import Download
from workbench.catalog.stamps import digest, stamp
from workbench.errors import InputError, unknown
from workbench.isolated import Progress
from workbench.workspace import Workspace, replacing

_LINK_ABOVE = 2**28  # bytes; a second copy of a larger file would fill a home directory


def fetch(workspace: Workspace, name: str, progress: Progress | None = None) -> Path:
    """The verified file of `[files.NAME]`. From then on the cache alone is enough to find it."""
    entries = catalogue.downloads(workspace)
    if name not in entries:
        raise unknown("catalogue file", name, entries)
    entry, kept = entries[name], _place(workspace, entries[name])
    mirrored = _mirrored(workspace, entry)
    if mirrored and not _verified(workspace, entry, mirrored):
        raise InputError(
            f"{mirrored} does not have the checksum that the catalogue gives for {name}. "
            "Replace it, or remove it from the mirror so that it is downloaded."
        )
    if kept.is_file() and _verified(workspace, entry, kept):
        return kept.resolve()
    with replacing(kept) as draft:
        if not mirrored:
            _download(entry, draft, progress or (lambda what, done, total: None))
        elif mirrored.stat().st_size > _LINK_ABOVE:
            draft.symlink_to(mirrored)
        else:
            shutil.copyfile(mirrored, draft)
    _remember(_receipt(workspace, entry, kept))
    return kept.resolve()


def present(workspace: Workspace, entry: Download) -> bool:
    """Whether the file is at hand, so that fetching it needs no network."""
    return _place(workspace, entry).is_file() or _mirrored(workspace, entry) is not None


def _place(workspace: Workspace, entry: Download) -> Path:
    return workspace.cache / "downloads" / entry.name / entry.file


def _mirrored(workspace: Workspace, entry: Download) -> Path | None:
    path = workspace.mirror and workspace.mirror / entry.file
    return path if path and path.is_file() else None


def _verified(workspace: Workspace, entry: Download, path: Path) -> bool:
    receipt = _receipt(workspace, entry, path)
    if not receipt.exists() and _matches(entry, path):
        _remember(receipt)
    return receipt.exists()


def _receipt(workspace: Workspace, entry: Download, path: Path) -> Path:
    """An empty file that stands for `path` having passed, for as long as it is not touched."""
    key = digest(stamp([path.resolve()]), entry.checksums)
    return workspace.cache / "downloads" / ".verified" / key


def _remember(receipt: Path) -> None:
    with replacing(receipt) as draft:
        draft.touch()


def _matches(entry: Download, path: Path) -> bool:
    for algorithm in dict.fromkeys(checksum.partition(":")[0] for checksum in entry.checksums):
        with path.open("rb") as file:
            found = hashlib.file_digest(file, algorithm).hexdigest()
        if f"{algorithm}:{found}" in entry.checksums:
            return True
    return False


def _download(entry: Download, draft: Path, progress: Progress) -> None:
    by_hand = f"put {entry.file} in a folder and set WORKBENCH_MIRROR to that folder"
    if not entry.url:
        raise InputError(f"{entry.name} has no URL. To use it, {by_hand}.")
    import pooch
    import requests

    bar = _Bar(f"downloading {entry.file}", progress)
    try:
        pooch.HTTPDownloader(progressbar=bar, chunk_size=2**18, timeout=20)(entry.url, draft, None)
    except requests.RequestException as error:
        answer = error.response
        cause = "no connection" if answer is None else f"HTTP {answer.status_code}"
        raise InputError(
            f"Could not download {entry.url} ({cause}). Run `workbench datasets fetch "
            f"{entry.name}` where there is a network, or {by_hand}."
        ) from None
    if not _matches(entry, draft):
        raise InputError(
            f"What {entry.url} sent does not have the checksum that the catalogue gives for "
            f"{entry.name}, and was discarded. Try again, or {by_hand}."
        )


class _Bar:
    """The part of tqdm's interface that pooch calls."""

    def __init__(self, what: str, progress: Progress) -> None:
        self.what, self.progress, self.done, self.total = what, progress, 0, 0

    def update(self, size: int) -> None:
        self.done += size
        self.progress(self.what, min(self.done, self.total or self.done), self.total)

    def reset(self) -> None:
        self.done = 0

    def close(self) -> None:
        pass
