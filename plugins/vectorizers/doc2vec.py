"""Doc2Vec: a vector for each document, fitted to predict its words."""

from functools import partial

from workbench.api import Documents, Features, InputError, WordVectors, option

from ..kernels.recipe import Objective
from .embedding import ENGINE_HELP, SHARING_HELP, Embedding, Engine, Switch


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
    cost = 5.0

    dm: Switch = option(0, "1 is PV-DM, 0 is PV-DBOW, which has no use for window.")
    dbow_words: Switch = option(0, "1 trains skip-gram word vectors along with PV-DBOW.")
    engine: Engine = option("numba", ENGINE_HELP)
    shared_negatives: bool = option(True, SHARING_HELP)

    def validate(self) -> None:
        super().validate()
        if self.dm and self.dbow_words:
            raise InputError("dbow_words=1 is for PV-DBOW. Drop it, or set dm=0.")

    def fit(self, docs: Documents) -> None:
        objective = Objective.PV_DM if self.dm else Objective.PV_DBOW
        if self.dbow_words:
            objective |= Objective.SKIP_GRAM
        known, self.recipe_ = self.prepare(docs, objective, shared_negatives=self.shared_negatives)
        if self.engine == "gensim":
            from .gensim_engine import doc2vec

            self.gensim_ = doc2vec(known, self.recipe_, self.report)
        else:
            from ..kernels.training import train

            self.weights_ = train(known, self.vocabulary_.counts, self.recipe_, self.report)

    def transform(self, docs: Documents) -> Features:
        known = self.vocabulary_.encode(docs)
        if self.engine == "gensim":
            from . import gensim_engine

            return gensim_engine.infer(self.gensim_, known, self.recipe_)
        from ..kernels.training import infer

        progress = partial(self.progress, "inferring vectors")
        return infer(known, self.vocabulary_.counts, self.weights_, self.recipe_, progress)

    def word_vectors(self) -> WordVectors | None:
        if not (self.dm or self.dbow_words):
            return None  # plain PV-DBOW has none
        if self.engine == "gensim":
            return WordVectors(self.vocabulary_, self.gensim_.wv[self.vocabulary_.words])
        return WordVectors(self.vocabulary_, self.weights_.words)
