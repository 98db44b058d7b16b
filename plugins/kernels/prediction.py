"""The step that all the embedding objectives share: some rows try to predict some words.

A word to predict becomes a few yes-or-no questions, each put to an output row o: yes to its own
row and no to those of the noise words (negative sampling), and one for each branch on its way
down the Huffman tree (hierarchical softmax). An input row x pays, for the answer s = ±1,

    weight × ln(1 + exp(-s x·o))

and all the rows involved take one step down that loss from the same point.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .rows import Ids, Numbers, dots, fetch, mix, operation
from .strips import WIDTH, Table, load, prefetch, store, zeros

_LIMIT, _STEPS = 6, 512
"""As in gensim, the logistic function is a table, and a score past ±6 has no gradient."""
_SCORES = (np.arange(-1, 2 * _STEPS + 1) + 0.5) * _LIMIT / _STEPS - _LIMIT
_SLOPES = np.where(abs(_SCORES) < _LIMIT, 1 / (1 + np.exp(_SCORES)), 0).astype(np.float32)
_LOSSES = np.log1p(np.exp(-_SCORES)).astype(np.float32)
_SCALE, _MIDDLE, _LAST = map(np.float32, (_STEPS / _LIMIT, _STEPS + 1, 2 * _STEPS + 1))


class Outputs(NamedTuple):
    """The output layer: a row for each word, then one for each inner node of the tree."""

    rows: Table
    frozen: bool
    negative: int
    stay: Numbers
    alias: Ids
    tree: Ids
    """Empty without hierarchical softmax."""


class Scratch(NamedTuple):
    """One thread's working memory."""

    random: NDArray[np.uint64]
    noise: Ids
    """The draw in use, then the next one, whose rows are on their way to the cache."""
    asked: Ids
    answers: Numbers
    weights: Numbers
    slopes: Table
    """For each input and question, the score and then the factor of its step."""
    steps: Table
    """For each input, the step that it should take."""
    totals: NDArray[np.float64]
    """The loss, and the number of predictions."""


@operation
def uniform(random: NDArray[np.uint64]) -> float:
    """A number in [0, 1), from the high bits of Knuth's 64-bit congruential generator."""
    random[0] = random[0] * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    return np.int64(random[0] >> np.uint64(12)) * 2.0**-52


@operation
def draw_noise(outputs: Outputs, scratch: Scratch) -> None:
    for k in range(outputs.negative):
        place = uniform(scratch.random) * len(outputs.alias)
        word = np.int32(place)
        other = outputs.alias[word]
        word = word if place - word < outputs.stay[word] else other
        scratch.noise[k] = scratch.noise[k + outputs.negative]
        scratch.noise[k + outputs.negative] = word
        fetch(outputs.rows, word)


@operation
def pose(outputs: Outputs, words: Ids, scratch: Scratch) -> int:
    """List the questions that `words` come to, and return how many there are."""
    asked, answers, weights = scratch.asked, scratch.answers, scratch.weights
    count = 0
    for j in range(len(words)):
        node = words[j]
        if outputs.negative:
            asked[count], answers[count], weights[count] = node, 1, 1
            count += 1
        while node < len(outputs.tree):
            node, branch = outputs.tree[node] >> 1, outputs.tree[node] & 1
            asked[count], answers[count], weights[count] = node, 1 - 2 * branch, 1
            count += 1
    for k in range(outputs.negative):
        # It stands for one draw for each of the words. No word is its own noise.
        noise, weight = scratch.noise[k], 0
        for j in range(len(words)):
            weight += words[j] != noise
        asked[count], answers[count], weights[count] = noise, -1, weight
        count += 1
    return count


@operation
def predict(
    table: Table,
    inputs: Ids,
    words: Ids,
    rate: float,
    outputs: Outputs,
    scratch: Scratch,
    coming: int | None = None,
) -> None:
    """Each of `table[inputs]` predicts each of `words`. Move the outputs; fill `scratch.steps`.

    Meanwhile the path of the word `coming` is fetched, a little at a time: asked for at once, it
    would stall the core for as long as it saves.
    """
    asked = scratch.asked[: pose(outputs, words, scratch)]
    loss = np.float32(0)
    dots(scratch.slopes, table, inputs, outputs.rows, asked)
    for i in range(len(inputs)):
        for j in range(len(asked)):
            answer, weight = scratch.answers[j], scratch.weights[j]
            place = answer * scratch.slopes[i, j] * _SCALE + _MIDDLE
            place = place if place > 0 else np.float32(0)  # NaN too must stay inside the table
            entry = np.uint32(place if place < _LAST else _LAST)
            scratch.slopes[i, j] = rate * weight * answer * _SLOPES[entry]
            loss += weight * _LOSSES[entry]
    # Strip by strip: whole rows of 300 numbers would not all stay in the first-level cache.
    for strip in range(table.shape[1] // WIDTH):
        for i in range(len(inputs)):
            step = mix(zeros(), scratch.slopes[i], outputs.rows, asked, strip)
            store(scratch.steps, i, strip, step)
        node = len(outputs.tree) if coming is None else coming
        for j in range(0 if outputs.frozen else len(asked)):
            if coming is not None and j % 2 and node < len(outputs.tree):
                prefetch(outputs.rows, node, strip)
                node = outputs.tree[node] >> 1
            row = load(outputs.rows, asked[j], strip)
            store(
                outputs.rows, asked[j], strip, mix(row, scratch.slopes[:, j], table, inputs, strip)
            )
    scratch.totals[0] += loss
    scratch.totals[1] += len(inputs) * len(words)
