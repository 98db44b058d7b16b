"""A small made-up corpus to check plugins on: real and invented words, and three plain classes."""

from functools import cache
from itertools import product

import numpy as np
from numpy.typing import NDArray

from workbench.api import Documents

CLASSES = 3
EMPTY = ""
UNKNOWN = "qzxv wjqk zzxq"
ODD = ("naïve café 東京 привет 🙂", "! ? ... $ 3.50", "word " * 3000)

_COMMON = "the a of and to in it is was for on with not but very this that we they had , 2 10"
_TOPICS = (
    "film actor scene story music ending camera director comedy drama stage script watched",
    "phone battery screen cable price button sound software charger signal memory laptop broke",
    "river forest mountain weather winter garden birds rain valley island trees morning walking",
)
_INVENTED = ["".join(p) for p in product("bdgkmprt", "aeiou", "lnsv", ("a", "et", "ing", "on"))]


@cache
def corpus(size: int, seed: int) -> tuple[tuple[str, ...], NDArray[np.int32]]:
    """Texts of one to four sentences, with spaces around their punctuation, and their classes."""
    rng = np.random.default_rng(seed)
    labels = rng.permutation(np.arange(size, dtype=np.int32) % CLASSES)
    labels.flags.writeable = False

    def sentence(label: int) -> str:
        pools = _COMMON.split(), _TOPICS[label].split(), _INVENTED
        drawn = (pools[pool] for pool in rng.integers(3, size=rng.integers(6, 14)))
        return " ".join(pool[rng.integers(len(pool))] for pool in drawn).capitalize() + " ."

    texts = (" ".join(sentence(label) for _ in range(rng.integers(1, 5))) for label in labels)
    return tuple(texts), labels


def documents(texts: list[str]) -> Documents:
    return Documents.from_tokens((text.lower().split() for text in texts), texts)
