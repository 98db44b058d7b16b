"""The default tokenizer."""

import unicodedata
from collections.abc import Sequence
from functools import cache
from itertools import pairwise
from typing import Any

import numpy as np

from workbench.api import Documents, Texts, Tokenizer

_WORTH_ARROW = 4_000_000  # characters; below this, importing it takes longer than it saves

_UNSPACED = r"[\w&&[\p{Han}\p{Hiragana}\p{Katakana}ー\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]]"
_LETTER = rf"(?:(?!n't\b)[\w--[_{_UNSPACED}]])"
_TOKEN = rf"""
    (n't\b | '(?:s|m|d|re|ve|ll)\b)
  | ({_UNSPACED}+)
  | ({_LETTER}+ (?: (?:_ | (?<=\d)[.,](?=\d)) {_LETTER}+ )*)
  | (\X)
"""
# Curly apostrophes become straight; soft hyphens, direction marks and stray BOMs go.
_SPELLING = str.maketrans("’\u200b", "' ", "\xad\u200e\u200f\ufeff")


class Basic(Tokenizer):
    """Lower case, with punctuation and English clitics split off.

    `Don't pay $3.50!` gives `do n't pay $ 3.50 !`. Accents and all scripts are kept. Scripts
    without spaces (Chinese, Japanese, Thai, Lao, Khmer, Burmese) give each character and each
    pair of neighbours, which needs no dictionary.
    """

    name = "basic"
    citation = "Stohler (2018), Document Embedding Models, section 4.1"

    def split(self, text: str) -> Sequence[str]:
        return [token for chunk in text.split() for token in _tokens(chunk)]

    def process(self, docs: Documents) -> Documents:
        # No token spans a space, so the pattern need only see each distinct chunk once.
        if sum(map(len, docs.texts)) > _WORTH_ARROW:
            return _chunks_by_arrow(docs).map_words(_tokens)
        return Documents.from_tokens(map(str.split, docs.texts), docs.texts).map_words(_tokens)


def _chunks_by_arrow(docs: Documents) -> Documents:
    """Splits at spaces and numbers the chunks without making a Python string of each."""
    import pyarrow
    from pyarrow import compute

    data, starts, ends = Texts.of(iter(docs.texts)).arrays()
    buffers = pyarrow.py_buffer(np.append(starts, ends[-1])), pyarrow.py_buffer(data)
    chunks = compute.utf8_split_whitespace(
        pyarrow.LargeStringArray.from_buffers(len(docs), *buffers),
        memory_pool=pyarrow.system_memory_pool(),  # which gives freed memory back
    )
    numbered = compute.dictionary_encode(chunks.values, memory_pool=pyarrow.system_memory_pool())
    ids, offsets = np.from_dlpack(numbered.indices), np.from_dlpack(chunks.offsets)
    return Documents(ids, offsets.astype(np.int64), numbered.dictionary.to_pylist(), docs.texts)  # type: ignore[arg-type]


def _tokens(chunk: str) -> Sequence[str]:
    chunk = chunk.lower()
    if not chunk.isascii():
        chunk = unicodedata.normalize("NFC", chunk.translate(_SPELLING))
    elif (word := chunk.rstrip('.,;:!?")')).isalnum():
        return (word, *chunk[len(word) :])
    token, character = _patterns()
    tokens: list[str] = []
    for clitic, unspaced, word, sign in token.findall(chunk):
        if unspaced:
            characters = character.findall(unspaced)
            tokens.append(characters[0])
            for left, right in pairwise(characters):
                tokens += (left + right, right)
        elif sign != " ":
            tokens.append(clitic or word or sign)
    return tokens


@cache
def _patterns() -> tuple[Any, Any]:
    import regex  # unlike `re`, it counts combining marks as letters and knows scripts

    return regex.compile(_TOKEN, regex.V1 | regex.VERBOSE), regex.compile(r"\X")
