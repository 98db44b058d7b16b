"""Preprocessors: from text to tokens, and from tokens to better tokens."""

from collections.abc import Sequence

import numpy as np

from workbench.api.component import Component
from workbench.api.documents import Documents
from workbench.api.texts import Texts
from workbench.errors import PluginError


class Preprocessor(Component):
    """Implement `word`, or `process` where context matters.

    A corpus is preprocessed once for all folds, so a document's tokens must not depend on the
    other documents.
    """

    kind = "preprocessor"

    def word(self, word: str) -> str | None:
        """The word's replacement, or None to drop it. Called once for each distinct word."""
        raise NotImplementedError(f"{type(self).__name__} must implement word() or process().")

    def process(self, docs: Documents) -> Documents:
        return docs.map_words(lambda word: (new,) if (new := self.word(word)) else ())


class Tokenizer(Preprocessor):
    """The first step of a chain. Implement `split`, or `process` from `docs.texts`."""

    def split(self, text: str) -> Sequence[str]:
        raise NotImplementedError(f"{type(self).__name__} must implement split() or process().")

    def process(self, docs: Documents) -> Documents:
        return Documents.from_tokens(map(self.split, docs.texts), docs.texts)


def preprocess(texts: Sequence[str], chain: Sequence[Preprocessor]) -> Documents:
    """Run `texts` through a chain that starts with a tokenizer."""
    docs = Documents(np.zeros(0, np.int32), np.zeros(len(texts) + 1, np.int64), [], Texts.of(texts))
    for step in chain:
        docs = apply(step, docs)
    return docs


def apply(step: Preprocessor, docs: Documents) -> Documents:
    result = step.process(docs)
    if not isinstance(result, Documents) or len(result) != len(docs):
        raise PluginError(f"{step.name} must return Documents, one for each that it is given.")
    return Documents(result.ids, result.offsets, result.words, docs.texts)
