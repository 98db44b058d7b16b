"""Skip-gram, PV-DBOW, CBOW, PV-DM and Doc2VecC: which rows predict which words."""

from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .jit import kernel
from .prediction import Outputs, Scratch, draw_noise, predict, uniform
from .recipe import Objective
from .rows import Ids, Numbers, add, fetch, mean, operation, spread
from .strips import Table

_SKIP_GRAM, _PV_DBOW, _CBOW, _PV_DM, _DOC2VECC = map(int, Objective)
_HIDDEN, _CORRUPTED, _OWED = range(3)  # the rows of `Desk.rows`
_AHEAD = 2
"""A word's rows are fetched this many predictions before they are used."""
_POSITIONS_A_CORRUPTION = 8


class Model(NamedTuple):
    objective: int
    words: Table
    documents: Table
    keep: Numbers
    window: int
    looks_ahead: bool
    contexts_a_draw: int
    """The most skip-gram contexts that share a draw of noise."""
    words_a_draw: int
    """The predicted words that share one in the other objectives."""
    corruption: float


class Visits(NamedTuple):
    """The documents to train on, in order, each with its learning rate and its seed."""

    ids: Ids
    offsets: NDArray[np.int64]
    documents: Ids
    rates: Numbers
    seeds: NDArray[np.uint64]


class Desk(NamedTuple):
    """One thread's working memory for a document."""

    tokens: Ids
    shuffled: Ids
    context: Ids
    rows: Table
    hidden: Ids
    """The one id `_HIDDEN`, as `predict` takes its inputs."""


@operation
def surround(tokens: Ids, position: int, model: Model, desk: Desk, scratch: Scratch) -> int:
    """Put the window's words in `desk.context`. Its reach is random, so near words count more."""
    reach = 1 + int(uniform(scratch.random) * model.window)
    first = position - reach if position > reach else 0
    if model.looks_ahead:
        last = position + reach if position + reach < len(tokens) else len(tokens) - 1
    else:
        # Doc2VecC's author cuts the near end by as much as the far one. Often nothing is left,
        # and the document must predict the word alone.
        last = position + (reach + 1 - model.window if reach < model.window else 0)
        last = last if last > first else first
    for j in range(first, last):
        desk.context[j - first] = tokens[j + (j >= position)]
    return last - first


@operation
def fetch_ahead(tokens: Ids, position: int, model: Model, outputs: Outputs) -> None:
    if position + _AHEAD < len(tokens):
        fetch(model.words, tokens[position + _AHEAD])
        fetch(outputs.rows, tokens[position + _AHEAD])


@operation
def skip_gram(
    tokens: Ids, rate: float, model: Model, outputs: Outputs, desk: Desk, scratch: Scratch
) -> None:
    served = share = model.contexts_a_draw
    for position in range(len(tokens)):
        fetch_ahead(tokens, position, model, outputs)
        word = tokens[position : position + 1]
        coming = tokens[position + (position + 1 < len(tokens))]
        context = desk.context[: surround(tokens, position, model, desk, scratch)]
        for start in range(0, len(context), share):
            inputs = context[start : start + share]
            served += len(inputs)
            if served > share:
                draw_noise(outputs, scratch)
                served = len(inputs)
            predict(model.words, inputs, word, rate, outputs, scratch, coming)
            for i in range(len(inputs)):
                add(model.words, inputs[i], 1.0, scratch.steps, i)


@operation
def bag_of_words(
    tokens: Ids, document: Ids, rate: float, model: Model, outputs: Outputs, scratch: Scratch
) -> None:
    share = model.words_a_draw
    for start in range(0, len(tokens), share):
        coming = tokens[start + share : start + 2 * share]
        for j in range(len(coming)):
            fetch(outputs.rows, coming[j])
        draw_noise(outputs, scratch)
        predict(model.documents, document, tokens[start : start + share], rate, outputs, scratch)
        add(model.documents, document[0], 1.0, scratch.steps, 0)


@operation
def window_mean(
    tokens: Ids,
    document: int,
    rate: float,
    model: Model,
    outputs: Outputs,
    desk: Desk,
    scratch: Scratch,
) -> None:
    """CBOW; PV-DM and Doc2VecC add one more term, which stands for the document."""
    corrupting = model.objective == _DOC2VECC
    # A corrupted document is a sample of a fixed size: its mean is unbiased and it is never empty.
    sample = desk.shuffled[: 1 + int((1 - model.corruption) * (len(tokens) - 1) + 0.5)]
    # A long document keeps each sample for longer, so that time grows only with its length.
    period = _POSITIONS_A_CORRUPTION + len(sample) // 8
    for position in range(len(tokens)):
        fetch_ahead(tokens, position, model, outputs)
        if position % model.words_a_draw == 0:
            draw_noise(outputs, scratch)
        if corrupting and position % period == 0:
            for j in range(len(sample)):
                other = j + int(uniform(scratch.random) * (len(tokens) - j))
                desk.shuffled[j], desk.shuffled[other] = desk.shuffled[other], desk.shuffled[j]
            mean(desk.rows, _CORRUPTED, len(sample), model.words, sample)
            mean(desk.rows, _OWED, 1, model.words, sample[:0])

        context = desk.context[: surround(tokens, position, model, desk, scratch)]
        terms = len(context) + (model.objective != _CBOW)
        if not terms:
            continue
        mean(desk.rows, _HIDDEN, terms, model.words, context)
        if model.objective == _PV_DM:
            add(desk.rows, _HIDDEN, 1 / terms, model.documents, document)
        elif corrupting:
            add(desk.rows, _HIDDEN, 1 / terms, desk.rows, _CORRUPTED)
        word = tokens[position : position + 1]
        predict(desk.rows, desk.hidden, word, rate, outputs, scratch)

        # word2vec and gensim give every term the whole step; Doc2VecC gives each its share.
        scale = 1 / terms if corrupting else 1.0
        if not outputs.frozen:
            spread(model.words, context, scale, scratch.steps, 0)
        if model.objective == _PV_DM:
            add(model.documents, document, scale, scratch.steps, 0)
        elif corrupting:
            add(desk.rows, _OWED, scale, scratch.steps, 0)
            if (position + 1) % period == 0 or position + 1 == len(tokens):
                spread(model.words, sample, 1 / len(sample), desk.rows, _OWED)


@partial(kernel, _nrt=False)
def visit(visits: Visits, model: Model, outputs: Outputs, desk: Desk, scratch: Scratch) -> None:
    """Train on each document in turn. All that is random in a visit comes from its seed."""
    for turn in range(len(visits.documents)):
        document, rate = visits.documents[turn], visits.rates[turn]
        scratch.random[0] = visits.seeds[turn]
        draw_noise(outputs, scratch)
        kept = 0
        for position in range(visits.offsets[document], visits.offsets[document + 1]):
            word = desk.tokens[kept] = desk.shuffled[kept] = visits.ids[position]
            kept += uniform(scratch.random) < model.keep[word]
        tokens = desk.tokens[:kept]
        if model.objective & _SKIP_GRAM:
            skip_gram(tokens, rate, model, outputs, desk, scratch)
        if model.objective & _PV_DBOW:
            bag_of_words(tokens, visits.documents[turn : turn + 1], rate, model, outputs, scratch)
        if model.objective & (_CBOW | _PV_DM | _DOC2VECC):
            window_mean(tokens, document, rate, model, outputs, desk, scratch)
