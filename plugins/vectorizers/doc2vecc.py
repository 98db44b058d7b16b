"""Doc2VecC: word vectors that are trained to be averaged."""

from typing import Literal

from workbench.api import Documents, WordVectors, option

from ..kernels.recipe import Objective
from .embedding import SHARING_HELP, Embedding
from .pooling import Pooled


class Doc2VecC(Embedding, Pooled):
    """Document vectors through corruption: the mean of word vectors trained to be averaged.

    As CBOW, but the words c in the window of w are joined by the mean of a random sample S of
    the document, which leaves out the share `corruption` of its words:

        x = (Σ v(c) + mean of v over S) / (number of c + 1)

    The sample's mean is an unbiased estimate of the document's. Its noise acts as a penalty
    that pulls common, uninformative words towards zero. A row is the mean over all the words.
    """

    name = "doc2vecc"
    citation = "Chen (2017)"

    corruption: float = option(0.9, "The share of a document left out of a sample.", ge=0, lt=1)
    context: Literal["left", "both"] = option(
        "left", "left is the author's window: before the word, and cut at random from both ends."
    )
    shared_negatives: bool = option(True, SHARING_HELP)
    window: int = 10
    alpha: float = 0.05

    def default_epochs(self, tokens: int) -> int:
        return min(2 * super().default_epochs(tokens), 50)  # each word gets only a share of a step

    def guess_seconds(self, n_documents: int, n_tokens: int) -> tuple[float, float]:
        return self.training_seconds(Objective.DOC2VECC, n_documents, n_tokens), n_tokens / 1e7

    def fit(self, docs: Documents) -> None:
        from ..kernels.training import train

        known, recipe = self.prepare(
            docs,
            Objective.DOC2VECC,
            shared_negatives=self.shared_negatives,
            corruption=self.corruption,
            looks_ahead=self.context == "both",
        )
        self.vectors_ = train(known, self.vocabulary_.counts, recipe, self.report).words
        self.fit_pooling(docs)

    def word_vectors(self) -> WordVectors:
        return WordVectors(self.vocabulary_, self.vectors_)
