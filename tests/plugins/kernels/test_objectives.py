"""Each objective's update against a plain NumPy statement of its formula, in float64."""

from dataclasses import replace

import numpy as np
import pytest

from workbench.api import Documents
from workbench_plugins.kernels import training
from workbench_plugins.kernels.objectives import Visits, visit
from workbench_plugins.kernels.recipe import Objective, Recipe
from workbench_plugins.kernels.sampling import alias_table, huffman_tree, keep_chances
from workbench_plugins.kernels.training import _memory, _model, _outputs, _pad

COUNTS = np.array([40, 25, 12, 9, 7, 5, 3, 2, 2, 1, 1, 1])
TOKENS = np.random.default_rng(1).integers(len(COUNTS), size=37).astype(np.int32)
RECIPE = Recipe(Objective.CBOW, 110, 3, 4, 0, 0.75, 0.05, 0.05, 0.05, 1, 0, corruption=0.7)


def draws(seed):
    while True:
        seed = (seed * 6364136223846793005 + 1442695040888963407) % 2**64
        yield (seed >> 12) / 2**52


def weights(recipe):
    """Words, outputs and one document, large enough that scores are far from zero."""
    random = np.random.default_rng(2)
    rows = len(COUNTS), 2 * len(COUNTS), 1
    return [random.normal(0, 0.25, (n, recipe.vector_size)).astype(np.float32) for n in rows]


def kernel_step(recipe, seeds=(7,), tokens=TOKENS, frozen=False):
    words, outputs, documents = tables = [_pad(matrix) for matrix in weights(recipe)]
    model = _model(recipe, COUNTS, words, documents)
    layer = _outputs(recipe, COUNTS, outputs)._replace(frozen=frozen)
    ids, offsets = tokens.copy(), np.array([0, len(tokens)])
    ids.flags.writeable = offsets.flags.writeable = False
    rates = np.full(len(seeds), recipe.alpha, np.float32)
    visits = Visits(ids, offsets, np.zeros(len(seeds), np.int32), rates, np.array(seeds, np.uint64))
    desk, scratch = _memory(model, layer, len(tokens))
    visit(visits, model, layer, desk, scratch)
    assert not any(table[:, recipe.vector_size :].any() for table in tables)
    return [table[:, : recipe.vector_size] for table in tables], scratch.totals


class Formula:
    """One visit, as loops over single pairs. It takes its random numbers in the kernel's order."""

    def __init__(self, recipe, seed=7, frozen=False):
        self.recipe, self.frozen, self.random = recipe, frozen, draws(seed)
        self.v, self.o, self.d = (matrix.astype(np.float64) for matrix in weights(recipe))
        self.loss = self.predictions = 0
        self.next_noise = None
        self.draw_noise()
        keep = keep_chances(COUNTS, recipe.sample)
        self.text = [word for word in TOKENS if next(self.random) < keep[word]]
        assert 16 < len(self.text) < len(TOKENS)
        if Objective.SKIP_GRAM in recipe.objective:
            self.skip_gram()
        if Objective.PV_DBOW in recipe.objective:
            self.dbow()
        if recipe.objective in (Objective.CBOW, Objective.PV_DM, Objective.DOC2VECC):
            self.mean_of_window()

    def draw_noise(self):
        stay, alias = alias_table(COUNTS, self.recipe.ns_exponent)
        places = [next(self.random) * len(COUNTS) for _ in range(self.recipe.negative)]
        drawn = [int(p) if p % 1 < stay[int(p)] else alias[int(p)] for p in places]
        self.noise, self.next_noise = self.next_noise, drawn

    def window(self, t):
        reach = 1 + int(next(self.random) * self.recipe.window)
        if self.recipe.looks_ahead:
            return self.text[max(t - reach, 0) : t] + self.text[t + 1 : t + 1 + reach]
        cut = self.recipe.window - reach
        return [word for j, word in enumerate(self.text[:t]) if cut <= t - j <= reach]

    def labelled_outputs(self, word):
        if self.recipe.negative:
            yield word, 1
            yield from ((noise, 0) for noise in self.noise if noise != word)
        tree = huffman_tree(COUNTS * keep_chances(COUNTS, self.recipe.sample))
        while self.recipe.hs and word < len(tree):
            word, code = divmod(tree[word], 2)
            yield word, 1 - code

    def step(self, inputs, words):
        """Move the outputs, and return each input's step, all from the same point."""
        steps, moved = np.zeros_like(inputs), self.o.copy()
        for x, step in zip(inputs, steps, strict=True):
            for word in words:
                self.predictions += 1
                for row, label in self.labelled_outputs(word):
                    p = 1 / (1 + np.exp(-x @ self.o[row]))
                    self.loss -= np.log(p if label else 1 - p)
                    step += self.recipe.alpha * (label - p) * self.o[row]
                    moved[row] += self.recipe.alpha * (label - p) * x
        if not self.frozen:
            self.o = moved
        return steps

    def skip_gram(self):
        share = 16 if self.recipe.shared_negatives else 1
        left = 0
        for t, word in enumerate(self.text):
            context = self.window(t)
            for start in range(0, len(context), share):
                group = context[start : start + share]
                if len(group) > left:
                    self.draw_noise()
                    left = share
                left -= len(group)
                np.add.at(self.v, group, self.step(self.v[group], [word]))

    def dbow(self):
        share = 4 if self.recipe.shared_negatives else 1
        for start in range(0, len(self.text), share):
            self.draw_noise()
            self.d += self.step(self.d, self.text[start : start + share])

    def mean_of_window(self):
        objective, deck = self.recipe.objective, list(self.text)
        size = 1 + round((1 - self.recipe.corruption) * (len(deck) - 1))
        period = 8 + size // 8
        for t, word in enumerate(self.text):
            if t % 4 == 0 or not self.recipe.shared_negatives:
                self.draw_noise()
            if objective == Objective.DOC2VECC and t % period == 0:
                for j in range(size):
                    k = j + int(next(self.random) * (len(deck) - j))
                    deck[j], deck[k] = deck[k], deck[j]
                corrupted, owed = self.v[deck[:size]].mean(axis=0), 0
            context = self.window(t)
            terms = list(self.v[context])
            if objective != Objective.CBOW:
                terms.append(self.d[0] if objective == Objective.PV_DM else corrupted)
            (step,) = self.step(np.mean(terms, axis=0, keepdims=True), [word])
            if objective == Objective.DOC2VECC:
                step /= len(terms)
                owed += step
            if not self.frozen:
                np.add.at(self.v, context, step)
            if objective == Objective.PV_DM:
                self.d += step
            if objective == Objective.DOC2VECC and ((t + 1) % period == 0 or t + 1 == len(deck)):
                np.add.at(self.v, deck[:size], owed / size)


def assert_follows_formula(recipe, frozen=False):
    found, (loss, predictions) = kernel_step(recipe, frozen=frozen)
    formula = Formula(recipe, frozen=frozen)
    for start, ours, expected in zip(
        weights(recipe), found, (formula.v, formula.o, formula.d), strict=True
    ):
        # The logistic table is good to 0.0015.
        assert np.linalg.norm(ours - expected) <= 0.005 * np.linalg.norm(expected - start)
    assert predictions == formula.predictions
    assert loss == pytest.approx(formula.loss, rel=0.002)


@pytest.mark.parametrize("objective", [*Objective, Objective.PV_DBOW | Objective.SKIP_GRAM])
@pytest.mark.parametrize(("negative", "hs"), [(4, 0), (0, 1), (3, 1)])
@pytest.mark.parametrize("shared", [False, True])
def test_update_follows_the_formula(objective, negative, hs, shared):
    options = {"negative": negative, "hs": hs, "shared_negatives": shared, "alpha": 0.02}
    assert_follows_formula(replace(RECIPE, objective=objective, **options))


@pytest.mark.parametrize("objective", [Objective.PV_DBOW, Objective.PV_DM])
def test_inference_moves_only_the_document(objective):
    assert_follows_formula(replace(RECIPE, objective=objective), frozen=True)


@pytest.mark.parametrize(
    "options",
    [
        {"objective": Objective.SKIP_GRAM, "window": 20, "alpha": 0.005},
        {"objective": Objective.DOC2VECC, "looks_ahead": False},
        {"objective": Objective.DOC2VECC, "corruption": 0.0},
        {"objective": Objective.DOC2VECC, "corruption": 0.999},
        {"vector_size": 1},
        {"vector_size": 104},
        {"vector_size": 300, "alpha": 0.01},
    ],
)
def test_windows_corruptions_and_sizes(options):
    assert_follows_formula(replace(RECIPE, **options))


@pytest.mark.parametrize("objective", [Objective.SKIP_GRAM, Objective.PV_DBOW, Objective.CBOW])
def test_sharing_negatives_keeps_the_mean_gradient(objective):
    recipe = replace(RECIPE, objective=objective, alpha=2e-6, vector_size=8)

    def moved(**options):
        after = kernel_step(
            replace(recipe, **options), np.random.default_rng(3).integers(2**62, size=2000)
        )[0]
        return np.vstack(after) - np.vstack(weights(recipe))

    fresh = moved(shared_negatives=False)
    assert np.linalg.norm(moved() - fresh) < 0.03 * np.linalg.norm(fresh)
    assert np.linalg.norm(moved(negative=3) - fresh) > 0.1 * np.linalg.norm(fresh)


def test_the_rate_falls_linearly_with_the_tokens_seen(monkeypatch):
    rates = []
    monkeypatch.setattr(training, "visit", lambda visits, *_: rates.extend(visits.rates))
    docs = Documents.from_tokens([["a", "b"]] * 5)
    recipe = replace(RECIPE, alpha=0.11, min_alpha=0.01, epochs=2)
    training.train(docs, docs.word_counts(), recipe, lambda *_, loss: None)
    assert rates == pytest.approx(np.linspace(0.11, 0.02, 10))
