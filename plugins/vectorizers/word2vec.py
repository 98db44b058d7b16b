"""Word2Vec: word vectors learnt from the training text, then pooled."""

from workbench.api import Documents, WordVectors, option

from ..kernels.recipe import Objective
from .embedding import Embedding, Switch
from .pooling import Pooled


class Word2Vec(Embedding, Pooled):
    """Pooled word vectors, learnt from the training text by skip-gram or CBOW."""

    name = "word2vec"
    citation = "Mikolov, Sutskever, Chen, Corrado and Dean (2013)"
    cost = 5.0

    sg: Switch = option(1, "1 is skip-gram, 0 is CBOW.")

    def fit(self, docs: Documents) -> None:
        from . import gensim_engine

        known, recipe = self.prepare(docs, Objective.SKIP_GRAM if self.sg else Objective.CBOW)
        model = gensim_engine.word2vec(known, recipe, self.report)
        self.vectors_ = model.wv[self.vocabulary_.words]
        self.fit_pooling(docs)

    def word_vectors(self) -> WordVectors:
        return WordVectors(self.vocabulary_, self.vectors_)
