"""The words that a model knows, and their vectors."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray

from workbench.api.documents import Documents
from workbench.errors import InputError


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """Words with stable ids, most frequent first."""

    words: Sequence[str]
    counts: NDArray[np.int64]

    @classmethod
    def fit(cls, docs: Documents, min_count: int = 1, max_size: int | None = None) -> "Vocabulary":
        counts = docs.word_counts()
        order = np.argsort(-counts, kind="stable")
        kept = order[counts[order] >= max(min_count, 1)][:max_size]
        if not len(kept):
            step = "Lower min_count" if len(docs.ids) else "Check the text column"
            raise InputError(
                f"The vocabulary is empty: no word occurs {min_count} or more times in the "
                f"{len(docs)} training documents. {step}, or preprocess less."
            )
        return cls([docs.words[j] for j in kept.tolist()], counts[kept])

    @cached_property
    def index(self) -> dict[str, int]:
        return dict(zip(self.words, range(len(self.words)), strict=True))

    def __len__(self) -> int:
        return len(self.words)

    def __contains__(self, word: object) -> bool:
        return word in self.index

    def __reduce__(self) -> tuple[Any, ...]:
        return Vocabulary, (self.words, self.counts)

    def lookup(self, words: Sequence[str]) -> NDArray[np.int32]:
        """The id of each word, or -1 for an unknown one."""
        return np.fromiter(map(self.index.get, words, repeat(-1)), np.int32, len(words))

    def encode(self, docs: Documents) -> Documents:
        """The documents in this vocabulary's ids, without their unknown words."""
        return docs.renumber(self.lookup(docs.words), self.words)


@dataclass(frozen=True, eq=False)
class WordVectors:
    """Row `j` of `vectors` belongs to word `j` of `vocabulary`."""

    vocabulary: Vocabulary
    vectors: NDArray[np.float32]

    def nearest_zero(self, count: int = 15, min_count: int = 100) -> list[tuple[str, int]]:
        """The shortest vectors' words and counts, among those seen `min_count` times or more."""
        counts = self.vocabulary.counts
        frequent = np.flatnonzero(counts >= min_count)
        order = np.argsort(np.linalg.norm(self.vectors[frequent], axis=1), kind="stable")
        return [(self.vocabulary.words[j], int(counts[j])) for j in frequent[order[:count]]]

    def to_gensim(self) -> Any:
        """These vectors as `gensim.models.KeyedVectors`."""
        from gensim.models import KeyedVectors

        keyed = KeyedVectors(self.vectors.shape[1])
        keyed.add_vectors(list(self.vocabulary.words), np.asarray(self.vectors))
        keyed.expandos["count"] = self.vocabulary.counts.copy()
        return keyed
