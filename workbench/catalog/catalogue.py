"""`datasets.toml`, the built-in one and the user's: named data sets and downloadable files.

`[datasets.NAME]` presets the options of the data set plugin that its `format` names.
`[files.NAME]` says where a file comes from and how to verify it.
"""

import tomllib
from pathlib import Path
from typing import Any

from workbench.errors import InputError

BUILT_IN = Path(__file__).with_name("datasets.toml")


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
