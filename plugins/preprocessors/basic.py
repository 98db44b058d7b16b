"""The default tokenizer."""

import re
import unicodedata
from collections.abc import Sequence
from functools import cache
from itertools import pairwise
from typing import Any

import numpy as np

from workbench.api import Documents, Tokenizer

_WORTH_ARROW = 4_000_000  # bytes; below this, importing it takes longer than it saves
_BLOCK = 2**24  # bytes; splitting takes five times their memory

_UNSPACED = r"[\w&&[\p{Han}\p{Hiragana}\p{Katakana}ー\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]]"
_CLITIC = r"n't\b | '(?:s|m|d|re|ve|ll)\b"


def _word(letters: str) -> str:
    letter = rf"(?:(?!n't\b){letters})"
    return rf"{letter}+ (?: (?:_ | (?<=\d)[.,](?=\d)) {letter}+ )*"


_WORD = _word(rf"[\w--[_{_UNSPACED}]]")
_TOKEN = rf"({_CLITIC}) | ({_UNSPACED}+) | ({_WORD}) | (\X)"
_ASCII_TOKEN = re.compile(rf"{_CLITIC} | {_word('[a-z0-9]')} | .", re.VERBOSE | re.ASCII)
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
        if docs.texts.sizes.sum() > _WORTH_ARROW:
            return _chunks_by_arrow(docs).map_words(_tokens)
        return Documents.from_tokens(map(str.split, docs.texts), docs.texts).map_words(_tokens)


def _chunks_by_arrow(docs: Documents) -> Documents:
    """Splits at spaces and numbers the chunks without making a Python string of each."""
    import pyarrow
    from pyarrow import compute

    data, starts, ends = docs.texts.arrays()
    buffers = pyarrow.py_buffer(np.append(starts, ends[-1])), pyarrow.py_buffer(data)
    texts = pyarrow.LargeStringArray.from_buffers(len(docs), *buffers)
    pool = pyarrow.system_memory_pool()  # which gives freed memory back
    index: dict[str, int] = {}
    ids, lengths = [], [np.zeros(1, np.int64)]
    step = max(len(docs) * _BLOCK // max(len(data), 1), 1)
    for start in range(0, len(docs), step):
        chunks = compute.utf8_split_whitespace(texts.slice(start, step), memory_pool=pool)
        found = compute.dictionary_encode(chunks.values, memory_pool=pool)
        numbers = [index.setdefault(chunk, len(index)) for chunk in found.dictionary.to_pylist()]
        ids.append(np.array(numbers, np.int32)[np.asarray(np.from_dlpack(found.indices), np.int32)])
        lengths.append(np.diff(np.from_dlpack(chunks.offsets)))
    return Documents(np.concatenate(ids), np.concatenate(lengths).cumsum(), list(index), docs.texts)


def _tokens(chunk: str) -> Sequence[str]:
    chunk = chunk.lower()
    if chunk.isascii():
        return (chunk,) if chunk.isalnum() else _ASCII_TOKEN.findall(chunk)
    chunk = unicodedata.normalize("NFC", chunk.translate(_SPELLING))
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
