"""What the word counts decide: which tokens are kept, the noise words, and the Huffman tree."""

import heapq
from typing import Any

import numpy as np
from numpy.typing import NDArray

Counts = NDArray[np.int64]


def keep_chances(counts: Counts, sample: float) -> NDArray[np.float32]:
    """The chance that an occurrence of each word is trained on, as in word2vec and gensim."""
    ratio = sample * counts.sum() / counts if sample else np.ones(len(counts))
    return np.minimum(np.sqrt(ratio) + ratio, 1).astype(np.float32)


def alias_table(counts: Counts, exponent: float) -> tuple[NDArray[np.float32], NDArray[np.int32]]:
    """Walker's table: draw j uniformly, keep it with the chance `stay[j]`, else take `alias[j]`.

    Words then come up in proportion to count ** exponent.
    """
    weights = counts.astype(np.float64) ** exponent
    stay = (weights / weights.mean()).tolist()
    alias = list(range(len(stay)))
    poor = [j for j, share in enumerate(stay) if share < 1]
    rich = [j for j, share in enumerate(stay) if share >= 1]
    while poor and rich:
        taker, giver = poor.pop(), rich[-1]
        alias[taker] = giver
        stay[giver] -= 1 - stay[taker]
        if stay[giver] < 1:
            poor.append(rich.pop())
    return np.array(stay, np.float32), np.array(alias, np.int32)


def huffman_tree(counts: NDArray[Any]) -> NDArray[np.int32]:
    """For each node but the root, 2 × its parent + the branch that it hangs from.

    The V words are nodes 0 to V - 1. The inner nodes follow, and the root is the last.
    """
    size = len(counts)
    links = [0] * (2 * size - 2)
    waiting = list(zip(counts.tolist(), range(size), strict=True))
    heapq.heapify(waiting)
    for parent in range(size, 2 * size - 1):
        (lighter, left), (heavier, right) = heapq.heappop(waiting), heapq.heappop(waiting)
        links[left], links[right] = 2 * parent, 2 * parent + 1
        heapq.heappush(waiting, (lighter + heavier, parent))
    return np.array(links, np.int32)
