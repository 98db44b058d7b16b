"""Labels as people type them: one class however it is spelled, and no ids."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence

from workbench.api import InputError

_WHOLE = re.compile(r"\+?(-?(?:0|[1-9]\d*))(?:[.,]0{1,2}|\.0+)?")
_EXPONENT = re.compile(r"[-+]?\d(\.\d+)?e[-+]\d\d?")
_MISSING = ("na", "n/a", "nan", "none", "null", "#n/a")


def unify(labels: Sequence[str]) -> tuple[list[str], list[str]]:
    """Each label in its class's most common spelling, and notes on what was merged."""
    spellings: dict[str, list[str]] = defaultdict(list)
    for label, _ in Counter(labels).most_common():
        spellings[_key(label)].append(label)
    chosen, merged = {}, []
    for key, found in spellings.items():
        name = key if _WHOLE.fullmatch(key) else unicodedata.normalize("NFC", found[0])
        name = name.encode(errors="replace").decode()  # JSON and file names allow half a character
        chosen.update(dict.fromkeys(found, name))
        merged += [f'"{other}" as "{name}"' for other in found if other != name and found[1:]]
    notes = [
        f'"{spellings[key][0]}" counts as a class. Empty those cells if it means "no label".'
        for key in _MISSING
        if key in spellings
    ]
    if merged:
        notes.append(f"Read the labels {', '.join(merged[:5])}{', ...' * (len(merged) > 5)}.")
    return [chosen[label] for label in labels], notes


def refuse_ids(labels: Sequence[str], column: str, file: str) -> None:
    counts = Counter(labels)
    once = sum(count == 1 for count in counts.values())
    if once >= 8 and once > len(labels) / 2:
        raise InputError(
            f'The column "{column}" of {file} has {len(counts):,} different values in '
            f"{len(labels):,} rows, so it is an id or a measurement, not a label. "
            "Choose another with label=COLUMN."
        )


def _key(label: str) -> str:
    key = " ".join(unicodedata.normalize("NFKC", label).casefold().split())
    key = key.removesuffix(".") or key
    key = str(float(key)) if _EXPONENT.fullmatch(key) else key
    key = whole[1] if (whole := _WHOLE.fullmatch(key)) else key
    return "0" if key == "-0" else key  # what rounding leaves of a small negative score
