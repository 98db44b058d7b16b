"""Doc2Vec: a vector for each document, fitted to predict its words."""

from dataclasses import replace
from functools import partial
from typing import Literal

import numpy as np

from workbench.api import Documents, Features, InputError, WordVectors, option

from ..kernels.recipe import Objective
from .embedding import ENGINE_HELP, SHARING_HELP, Embedding, Engine, Switch

_SMALL_CORPUS = 1_000_000  # tokens
# The output layer has partly memorised the training documents. Fitted to convergence, their
# vectors differ from those of new documents, and a classifier does not carry over.
_GENTLE_ALPHA = 0.01


class Doc2Vec(Embedding):
    """Paragraph vectors: each document's vector is fitted to predict its words.

    Each word w is predicted from a vector x: the document's own (PV-DBOW), or the mean of that
    and of the words in w's window (PV-DM). With output vectors o and noise words n, training raises

        ln σ(x·o(w)) + Σ ln σ(-x·o(n))

    A row is then inferred: a new vector, from zero, is fitted with all else frozen. The training
    documents' rows are inferred too, so that the classifier learns on the kind that it will meet.
    """

    name = "doc2vec"
    citation = "Le and Mikolov (2014)"

    dm: Switch | None = option(
        None, "1 is PV-DM; 0 is PV-DBOW. By default PV-DBOW, with dbow_words on a small corpus."
    )
    dbow_words: Switch | None = option(
        None, "1 trains skip-gram along with PV-DBOW, which otherwise has no use for window."
    )
    infer_alpha: float | None = option(
        None,
        "The first learning rate of inference. By default alpha for PV-DM, 0.01 for PV-DBOW.",
        gt=0,
        le=1,
        transform_only=True,
    )
    norm: Literal["none", "l2"] = option("l2", "Scale each row to length 1.", transform_only=True)
    engine: Engine = option("numba", ENGINE_HELP)
    shared_negatives: bool = option(True, SHARING_HELP)

    def validate(self) -> None:
        super().validate()
        if self.dm and self.dbow_words:
            raise InputError("dbow_words=1 is for PV-DBOW. Drop it, or set dm=0.")

    def default_sample(self, tokens: int) -> float:
        return 1e-3  # a document's vector has only its own words to learn from

    def objective(self, n_tokens: int) -> Objective:
        if self.dm:
            return Objective.PV_DM
        small = self.dm is None and n_tokens < _SMALL_CORPUS
        with_words = small if self.dbow_words is None else self.dbow_words
        return Objective.PV_DBOW | Objective.SKIP_GRAM if with_words else Objective.PV_DBOW

    def guess_seconds(self, n_documents: int, n_tokens: int) -> tuple[float, float]:
        objective, work = self.objective(n_tokens), (n_documents, n_tokens, self.engine)
        inference = self.training_seconds(objective & ~Objective.SKIP_GRAM, *work)
        return self.training_seconds(objective, *work), 0.6 * inference

    def fit(self, docs: Documents) -> None:
        objective = self.objective(len(docs.ids))
        self.record(dm=self.dm or 0, dbow_words=int(Objective.SKIP_GRAM in objective))
        known, self.recipe_ = self.prepare(docs, objective, shared_negatives=self.shared_negatives)
        if self.engine == "gensim":
            from .gensim_engine import doc2vec

            self.gensim_ = doc2vec(known, self.recipe_, self.report)
        else:
            from ..kernels.training import train

            self.weights_ = train(known, self.vocabulary_.counts, self.recipe_, self.report)

    def transform(self, docs: Documents) -> Features:
        known = self.vocabulary_.encode(docs)
        alpha = self.infer_alpha or (self.recipe_.alpha if self.dm else _GENTLE_ALPHA)
        self.record(infer_alpha=alpha)
        recipe = replace(self.recipe_, alpha=alpha, min_alpha=min(self.min_alpha, alpha))
        if self.engine == "gensim":
            from . import gensim_engine

            rows = gensim_engine.infer(self.gensim_, known, recipe)
        else:
            from ..kernels.training import infer

            progress = partial(self.progress, "inferring vectors")
            rows = infer(known, self.vocabulary_.counts, self.weights_, recipe, progress)
        if self.norm == "l2":
            lengths = np.linalg.norm(rows, axis=1, keepdims=True)
            np.divide(rows, lengths, out=rows, where=lengths > 0)
        return rows

    def word_vectors(self) -> WordVectors | None:
        if self.recipe_.objective == Objective.PV_DBOW:
            return None  # it has none
        if self.engine == "gensim":
            return WordVectors(self.vocabulary_, self.gensim_.wv[self.vocabulary_.words])
        return WordVectors(self.vocabulary_, self.weights_.words)
