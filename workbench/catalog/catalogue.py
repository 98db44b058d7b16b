"""`datasets.toml`, the built-in one and the user's: named data sets and downloadable files.

`[datasets.NAME]` presets the options of the data set plugin that its `reader` names.
`[files.NAME]` says where a file comes from and how to verify it.
"""

import re
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from workbench.errors import InputError, unknown
from workbench.workspace import Workspace

BUILT_IN = Path(__file__).with_name("datasets.toml")

_CHECKSUM = re.compile(r"(sha256|sha512|sha1|md5):[0-9a-f]+")
_FILE_KEYS = ("url", "file", "checksums", "help", "citation")


@dataclass(frozen=True)
class Download:
    """One `[files.NAME]` entry."""

    name: str
    file: str
    """Its name in a mirror."""
    checksums: tuple[str, ...]
    """Any one of these will do: archives with the same content are packed differently."""
    url: str = ""
    help: str = ""
    citation: str = ""


def section(path: Path, name: str) -> dict[str, dict[str, Any]]:
    """The entries of one section of a catalogue; none if the file does not exist."""
    if not path.exists():
        return {}
    try:
        entries = tomllib.loads(path.read_text(encoding="utf-8-sig")).get(name, {})
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise InputError(f"{path} is not valid TOML: {error}") from None
    if not isinstance(entries, dict) or not all(isinstance(e, dict) for e in entries.values()):
        raise InputError(f"{path}: write each entry as a table, [{name}.NAME].")
    return entries


def downloads(workspace: Workspace) -> dict[str, Download]:
    """Every `[files.NAME]`. The user's entry replaces a built-in one of the same name."""
    return {
        name: _download(path, name, entry)
        for path in (BUILT_IN, workspace.catalogue)
        for name, entry in section(path, "files").items()
    }


def _download(path: Path, name: str, entry: dict[str, Any]) -> Download:
    place = f"[files.{name}] in {path}"
    for key in entry.keys() - _FILE_KEYS:
        raise unknown(f"key of {place}:", key, _FILE_KEYS)
    given = entry.get("checksums") or ""
    checksums = tuple(str(one).lower() for one in (given if isinstance(given, list) else [given]))
    if not all(map(_CHECKSUM.fullmatch, checksums)):
        raise InputError(f'{place} needs checksums = ["sha256:..."].')
    url, help, citation = (str(entry.get(key, "")) for key in ("url", "help", "citation"))
    file = str(entry.get("file") or urlsplit(url).path.rpartition("/")[2])
    if any(part in ("", ".", "..") or "/" in part for part in (name, file)):
        raise InputError(f'{place} needs a url, or file = "NAME". Names cannot hold a slash.')
    return Download(name, file, checksums, url, help, citation)
