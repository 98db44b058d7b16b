"""Training and inference by gensim, made repeatable and safe for long documents."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from gensim.models import Doc2Vec, FastText, Word2Vec
from gensim.models.callbacks import CallbackAny2Vec
from gensim.models.doc2vec import TaggedDocument
from gensim.models.doc2vec_inner import train_document_dbow, train_document_dm
from gensim.models.word2vec_inner import MAX_WORDS_IN_BATCH
from numpy.typing import NDArray

from workbench.api import Documents

from ..kernels.recipe import Objective, Recipe

Report = Callable[[int, int], None]


def word2vec(docs: Documents, recipe: Recipe, report: Report) -> Any:
    model = Word2Vec(sg=Objective.SKIP_GRAM in recipe.objective, **_options(recipe))
    return _train(model, _Shuffled(docs, recipe.seed), report)


def fasttext(docs: Documents, recipe: Recipe, report: Report, **subwords: int) -> Any:
    model = FastText(sg=Objective.SKIP_GRAM in recipe.objective, **_options(recipe), **subwords)
    return _train(model, _Shuffled(docs, recipe.seed), report)


def doc2vec(docs: Documents, recipe: Recipe, report: Report) -> Any:
    model = Doc2Vec(
        dm=Objective.PV_DM in recipe.objective,
        dbow_words=Objective.SKIP_GRAM in recipe.objective,
        **_options(recipe),
    )
    return _train(model, _Shuffled(docs, recipe.seed, tagged=True), report)


def infer(model: Any, docs: Documents, recipe: Recipe) -> NDArray[np.float32]:
    """As `infer_vector`, which starts from a string's hash and so differs between processes."""
    update = train_document_dm if model.dm else train_document_dbow
    rows = np.zeros((len(docs), recipe.vector_size), np.float32)
    rates = np.linspace(recipe.alpha, recipe.min_alpha, recipe.epochs).tolist()
    fixed = {"learn_words": False, "learn_hidden": False, "doctags_lockf": np.ones(1, np.float32)}
    # Left to itself, gensim frees its working memory before it uses it.
    fixed["work"] = np.zeros(recipe.vector_size, np.float32)
    if model.dm:
        fixed["neu1"] = np.zeros(recipe.vector_size, np.float32)
    for row, tokens in enumerate(docs):
        model.random.seed(model.seed)
        pieces = _pieces(tokens)
        for rate in rates:
            for piece in pieces:
                update(model, piece, [0], rate, doctag_vectors=rows[row : row + 1], **fixed)
    return rows


def _options(recipe: Recipe) -> dict[str, Any]:
    names = "vector_size window negative hs ns_exponent sample alpha min_alpha epochs"
    shared = {name: getattr(recipe, name) for name in names.split()}
    return {**shared, "min_count": 1, "workers": recipe.threads, "seed": recipe.seed % 2**32}


def _train(model: Any, corpus: "_Shuffled", report: Report) -> Any:
    model.build_vocab(corpus)
    model.train(
        corpus,
        total_words=model.corpus_total_words,
        epochs=model.epochs,
        callbacks=[_Reporter(report)],
    )
    return model


def _pieces(tokens: list[str]) -> list[list[str]]:
    """gensim drops what comes after a text's 10,000th word."""
    size = MAX_WORDS_IN_BATCH
    return [tokens[start : start + size] for start in range(0, len(tokens), size)]


@dataclass(frozen=True)
class _Shuffled:
    """The documents in a random order: data sets are often sorted by label."""

    docs: Documents
    seed: int
    tagged: bool = False

    def __iter__(self) -> Iterator[Any]:
        for row in np.random.default_rng(self.seed).permutation(len(self.docs)).tolist():
            for piece in _pieces(self.docs[row]):
                yield TaggedDocument(piece, [row]) if self.tagged else piece


@dataclass
class _Reporter(CallbackAny2Vec):
    report: Report
    epoch: int = 0

    def on_epoch_end(self, model: Any) -> None:
        self.epoch += 1
        self.report(self.epoch, model.epochs)
