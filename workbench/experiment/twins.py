"""Twins: texts that are the same but for case, spacing and punctuation."""

import re
import string
import unicodedata
from collections.abc import Sequence

import numpy as np
import xxhash
from numpy.typing import NDArray


class _Kept(dict[int, int | None]):
    """A `str.translate` table that drops spacing and punctuation, and keeps marks and emoji."""

    def __missing__(self, code: int) -> int | None:
        dropped = chr(code) in string.punctuation or unicodedata.category(chr(code))[0] in "PZC"
        self[code] = None if dropped else code
        return self[code]


_KEPT = _Kept()
_BEYOND_ASCII = re.compile(r"[^\0-\x7f]+")
_ASCII_DROPPED = bytes(code for code in range(128) if _KEPT[code] is None)


def twin_keys(texts: Sequence[str]) -> NDArray[np.uint64]:
    """A number for each text, equal for twins, in this data set or any other."""
    return np.fromiter(map(xxhash.xxh3_64_intdigest, map(_essence, texts)), np.uint64, len(texts))


def _essence(text: str) -> bytes:
    folded = unicodedata.normalize("NFKC", text).casefold()
    folded = folded.replace("-lrb-", "").replace("-rrb-", "")  # treebanks spell brackets out
    essence = folded.encode(errors="replace").translate(None, _ASCII_DROPPED)
    if not essence.isascii():
        essence = _BEYOND_ASCII.sub(lambda run: run[0].translate(_KEPT), essence.decode()).encode()
    # ":)" and ":(" have nothing but punctuation to tell them apart.
    return essence or "".join(folded.split()).encode(errors="replace")
