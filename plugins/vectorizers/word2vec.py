"""Word2Vec: word vectors learnt from the training text, then pooled."""

from workbench.api import Documents, WordVectors, option

from ..kernels.recipe import Objective
from .embedding import ENGINE_HELP, SHARING_HELP, Embedding, Engine, Switch
from .pooling import Pooled


class Word2Vec(Embedding, Pooled):
    """Pooled word vectors, learnt from the training text by skip-gram or CBOW.

    Each word w is predicted from a vector x: that of each word in its window (skip-gram), or
    their mean (CBOW). With output vectors o and noise words n, training raises

        ln σ(x·o(w)) + Σ ln σ(-x·o(n))
    """

    name = "word2vec"
    citation = "Mikolov, Sutskever, Chen, Corrado and Dean (2013)"

    sg: Switch = option(1, "1 is skip-gram, 0 is CBOW.")
    engine: Engine = option("numba", ENGINE_HELP)
    shared_negatives: bool = option(True, SHARING_HELP)

    @property
    def objective(self) -> Objective:
        return Objective.SKIP_GRAM if self.sg else Objective.CBOW

    def guess_seconds(self, n_documents: int, n_tokens: int) -> tuple[float, float]:
        fit = self.training_seconds(self.objective, n_documents, n_tokens, self.engine)
        return fit, n_tokens / 1e7

    def fit(self, docs: Documents) -> None:
        known, recipe = self.prepare(docs, self.objective, shared_negatives=self.shared_negatives)
        if self.engine == "gensim":
            from .gensim_engine import word2vec

            self.vectors_ = word2vec(known, recipe, self.report).wv[self.vocabulary_.words]
        else:
            from ..kernels.training import train

            self.vectors_ = train(known, self.vocabulary_.counts, recipe, self.report).words
        self.fit_pooling(docs)

    def word_vectors(self) -> WordVectors:
        return WordVectors(self.vocabulary_, self.vectors_)
