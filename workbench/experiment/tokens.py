"""A run's text as tokens. Each corpus is preprocessed once, for all folds and vectorizers."""

from collections.abc import Mapping, Sequence
from itertools import chain
from typing import Any

import numpy as np

from workbench.api import Documents, Texts, preprocess
from workbench.api.preprocessor import apply
from workbench.catalog.descriptions import Choice
from workbench.catalog.loading import instantiate
from workbench.catalog.stamps import digest
from workbench.experiment.cache import Cache
from workbench.experiment.data import Data
from workbench.experiment.journal import Entry, Journal
from workbench.experiment.keys import Keys
from workbench.experiment.splits import Selection, Side


class Tokens:
    def __init__(
        self,
        data: Mapping[Side, Data],
        steps: tuple[Choice, ...],
        cache: Cache,
        keys: Keys,
        journal: Journal,
    ) -> None:
        self._data, self._steps, self._cache = data, steps, cache
        self._keys, self._journal = keys, journal
        self._corpora: dict[str, tuple[Documents, list[Entry]]] = {}
        self._taken: dict[str, Documents] = {}

    def key(self, selection: Selection) -> str:
        return digest(self._corpus_key(selection, self._steps), selection.key)

    def take(self, *selections: Selection) -> Documents:
        if len(selections) > 1:
            return joined([self.take(each) for each in selections])
        [selection] = selections
        if (key := self.key(selection)) not in self._taken:
            self._taken[key] = self._corpus(selection)[0].take(selection.rows)
        return self._taken[key]

    def widened(self, selection: Selection) -> Selection:
        """The whole data set if this is most of it: other folds and protocols need the rest."""
        count = len(self._data[selection.side].labels)
        most = len(selection.rows) >= 0.8 * count
        return Selection(np.arange(count), selection.side) if most else selection

    def entries(self, selection: Selection) -> list[Entry]:
        """What each preprocessor cost and reported."""
        return self._corpus(selection)[1]

    def _corpus_key(self, selection: Selection, steps: tuple[Choice, ...]) -> str:
        data = self._data[selection.side].card.digest
        return digest(data, selection.unlabelled, self._keys.of_chain(steps))

    def _corpus(
        self, selection: Selection, length: int | None = None
    ) -> tuple[Documents, list[Entry]]:
        """The whole corpus after the first `length` steps, so that chains share their start."""
        steps, data = self._steps[:length], self._data[selection.side]
        texts = data.unlabelled if selection.unlabelled else data.texts
        if not steps:
            return preprocess(texts, []), []

        def make() -> tuple[Any, ...]:
            before, entries = self._corpus(selection, len(steps) - 1)
            with self._journal.step("preprocessing") as entry:
                docs = apply(instantiate(steps[-1]), before)
            return docs.ids, docs.offsets, docs.words, [*entries, entry]

        key = self._corpus_key(selection, steps)
        if key not in self._corpora:
            ids, offsets, words, entries = self._cache.get(("tokens", key), make)
            self._corpora[key] = Documents(ids, offsets, words, texts), entries
        return self._corpora[key]


def joined(parts: Sequence[Documents]) -> Documents:
    words = sorted(set(chain.from_iterable(part.words for part in parts)))
    index = dict(zip(words, range(len(words)), strict=True))
    ids = [np.array([index[word] for word in part.words], np.int32)[part.ids] for part in parts]
    offsets = np.cumsum(np.concatenate([[0], *(part.lengths for part in parts)]))
    texts = Texts.of(chain.from_iterable(part.texts for part in parts))
    return Documents(np.concatenate(ids), offsets, words, texts)
