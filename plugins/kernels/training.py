"""The numba engine: sets up the tables and the schedule, then trains or infers."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from workbench.api import Documents, InputError

from .objectives import Desk, Model, Visits, visit
from .prediction import Outputs, Scratch
from .recipe import Objective, Recipe
from .sampling import Counts, alias_table, huffman_tree, keep_chances
from .strips import Table, padded

Matrix = NDArray[np.float32]

_CONTEXTS_A_DRAW, _WORDS_A_DRAW = 16, 4
_DEEPEST_TREE = 92  # one level more would take over 2**63 tokens
_VISITS_A_CALL = 20_000


@dataclass(frozen=True)
class Weights:
    """A trained model, without padding."""

    words: Matrix
    outputs: Matrix


def train(docs: Documents, counts: Counts, recipe: Recipe, report: Callable[..., None]) -> Weights:
    """Fit a model to documents whose word `j` occurs `counts[j]` times."""
    random, size = np.random.default_rng(recipe.seed % 2**64), recipe.vector_size

    def start(rows: int) -> Table:
        return _pad((2 * random.random((rows, size), np.float32) - 1) / size)

    has_documents = recipe.objective & (Objective.PV_DBOW | Objective.PV_DM)
    words = start(len(counts) * (recipe.objective != Objective.PV_DBOW))
    model = _model(recipe, counts, words, start(len(docs) if has_documents else 0))
    outputs = _outputs(recipe, counts, padded(len(counts) * (1 + recipe.hs), size))
    with ThreadPoolExecutor(recipe.threads) as pool:
        for epoch in range(recipe.epochs):
            order = random.permutation(len(docs)).astype(np.int32)
            lengths = docs.lengths[order]
            done = (epoch + (lengths.cumsum() - lengths) / len(docs.ids)) / recipe.epochs
            seeds = random.integers(2**64, size=len(docs), dtype=np.uint64)
            visits = Visits(docs.ids, docs.offsets, order, _rates(recipe, done), seeds)
            loss, predictions = _run(visits, model, outputs, recipe.threads, pool)
            report(epoch + 1, recipe.epochs, loss=loss / max(predictions, 1))
    if not (np.isfinite(words).all() and np.isfinite(outputs.rows).all()):
        raise InputError(f"Training diverged with alpha={recipe.alpha}. Lower alpha.")
    return Weights(words[:, :size].copy(), outputs.rows[:, :size].copy())


def infer(
    docs: Documents,
    counts: Counts,
    weights: Weights,
    recipe: Recipe,
    progress: Callable[[int, int], None],
) -> Matrix:
    """Fit a vector, from zero, to each document, with the model frozen.

    Every document meets the same random numbers, so its vector depends on its words alone.
    """
    recipe = replace(recipe, objective=recipe.objective & ~Objective.SKIP_GRAM)
    model = _model(recipe, counts, _pad(weights.words), padded(len(docs), recipe.vector_size))
    outputs = _outputs(recipe, counts, _pad(weights.outputs))._replace(frozen=True)
    rates = _rates(recipe, np.arange(recipe.epochs) / recipe.epochs)
    seeds = np.random.default_rng(recipe.seed % 2**64).integers(2**64, size=len(rates), dtype="u8")
    batch = 1 + _VISITS_A_CALL // recipe.epochs
    with ThreadPoolExecutor(recipe.threads) as pool:
        for start in range(0, len(docs), batch):
            rows = np.arange(start, min(start + batch, len(docs)), dtype=np.int32)
            # All of a document's passes come together, while its rows are in the cache.
            schedule = rows.repeat(len(rates)), np.tile(rates, len(rows)), np.tile(seeds, len(rows))
            visits = Visits(docs.ids, docs.offsets, *schedule)
            _run(visits, model, outputs, recipe.threads, pool, together=len(rates))
            progress(start + len(rows), len(docs))
    return model.documents[:, : recipe.vector_size].copy()


def _run(
    visits: Visits,
    model: Model,
    outputs: Outputs,
    threads: int,
    pool: ThreadPoolExecutor,
    together: int = 1,
) -> NDArray[np.float64]:
    """Deal the visits out to the threads, `together` at a time. They take no locks (Hogwild)."""
    longest = int(np.max(visits.offsets[visits.documents + 1] - visits.offsets[visits.documents]))

    def work(thread: int) -> NDArray[np.float64]:
        hand: list[Any] = [p.reshape(-1, together)[thread::threads].flatten() for p in visits[2:]]
        desk, scratch = _memory(model, outputs, longest)
        visit(Visits(visits.ids, visits.offsets, *hand), model, outputs, desk, scratch)
        return scratch.totals

    return np.sum(list(pool.map(work, range(threads))), axis=0)


def _rates(recipe: Recipe, done: NDArray[np.float64]) -> Matrix:
    return (recipe.alpha + (recipe.min_alpha - recipe.alpha) * done).astype(np.float32)


def _pad(matrix: NDArray[Any]) -> Table:
    table = padded(*matrix.shape)
    table[:, : matrix.shape[1]] = matrix
    return table


def _model(recipe: Recipe, counts: Counts, words: Table, documents: Table) -> Model:
    shares = (_CONTEXTS_A_DRAW, _WORDS_A_DRAW) if recipe.shared_negatives else (1, 1)
    keep = keep_chances(counts, recipe.sample)
    window = recipe.window, recipe.looks_ahead
    return Model(int(recipe.objective), words, documents, keep, *window, *shares, recipe.corruption)


def _outputs(recipe: Recipe, counts: Counts, rows: Table) -> Outputs:
    predicted = counts * keep_chances(counts, recipe.sample)
    tree = huffman_tree(predicted) if recipe.hs else np.zeros(0, np.int32)
    return Outputs(rows, False, recipe.negative, *alias_table(counts, recipe.ns_exponent), tree)


def _memory(model: Model, outputs: Outputs, longest: int) -> tuple[Desk, Scratch]:
    width = outputs.rows.shape[1]
    questions = model.words_a_draw * (1 + _DEEPEST_TREE) + outputs.negative
    desk = Desk(
        tokens=np.zeros(longest, np.int32),
        shuffled=np.zeros(longest, np.int32),
        context=np.zeros(2 * model.window, np.int32),
        rows=padded(3, width),
        hidden=np.zeros(1, np.int32),
    )
    return desk, Scratch(
        random=np.zeros(1, np.uint64),
        noise=np.zeros(2 * outputs.negative, np.int32),
        asked=np.zeros(questions, np.int32),
        answers=np.zeros(questions, np.float32),
        weights=np.zeros(questions, np.float32),
        slopes=np.zeros((model.contexts_a_draw, questions + 3), np.float32),
        steps=padded(model.contexts_a_draw, width),
        totals=np.zeros(2),
    )
