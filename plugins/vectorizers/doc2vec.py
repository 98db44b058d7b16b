"""Doc2Vec: a vector for each document, fitted to predict its words."""

from workbench.api import Documents, Features, option

from ..kernels.recipe import Objective
from .embedding import Embedding, Switch


class Doc2Vec(Embedding):
    """Paragraph vectors: each document's vector is fitted to predict its words."""

    name = "doc2vec"
    citation = "Le and Mikolov (2014)"
    cost = 5.0

    dm: Switch = option(0, "1 is PV-DM, 0 is PV-DBOW.")
    dbow_words: Switch = option(0, "1 trains skip-gram word vectors along with PV-DBOW.")

    def fit(self, docs: Documents) -> None:
        from . import gensim_engine

        objective = Objective.PV_DM if self.dm else Objective.PV_DBOW
        if self.dbow_words:
            objective |= Objective.SKIP_GRAM
        known, self.recipe_ = self.prepare(docs, objective)
        self.model_ = gensim_engine.doc2vec(known, self.recipe_, self.report)

    def transform(self, docs: Documents) -> Features:
        from . import gensim_engine

        return gensim_engine.infer(self.model_, self.vocabulary_.encode(docs), self.recipe_)
