"""The options and defaults of the models that learn by predicting words."""

from typing import Any, Literal

from workbench.api import Documents, InputError, Vectorizer, Vocabulary, option

from ..kernels.recipe import Objective, Recipe

Switch = Literal[0, 1]
Engine = Literal["numba", "gensim"]

ENGINE_HELP = "What trains the model. gensim is the slower reference, and shares no negatives."
SHARING_HELP = "Let neighbouring predictions share a draw of negatives: faster, same mean gradient."
_SECONDS_A_NUMBER = {"numba": 1.2e-10, "gensim": 7e-10}


class Embedding(Vectorizer):
    """A model that is trained by stochastic gradient descent to predict the words of a text."""

    vector_size: int = option(100, "Dimensions of a vector.", ge=1, le=4096)
    window: int = option(5, "The most words of context on each side.", ge=1, le=1000)
    min_count: int = option(2, "Ignore words that are rarer in the training text.", ge=1)
    negative: int = option(5, "Noise words drawn for each prediction.", ge=0, le=1000)
    hs: Switch = option(0, "1 adds hierarchical softmax; with negative=0 it is used alone.")
    ns_exponent: float = option(0.75, "Noise words go by their count to this power.", ge=-2, le=2)
    sample: float | None = option(
        None,
        "Thin out words above this share of the text; 0 keeps all. By default 0.001 to 0.00005.",
        ge=0,
        lt=1,
    )
    epochs: int | None = option(
        None, "Passes over the training text. By default, from its size.", ge=1, le=100_000
    )
    alpha: float = option(0.025, "The first learning rate.", gt=0, le=1)
    min_alpha: float = option(0.0001, "The last learning rate; it falls linearly.", ge=0, le=1)
    threads: int = option(
        1, "Cores for one fit. With more than one, results do not repeat exactly.", ge=1, le=256
    )

    def validate(self) -> None:
        if not self.negative and not self.hs:
            raise InputError(f"{self.name} learns nothing with negative=0. Raise it, or set hs=1.")
        if self.min_alpha > self.alpha:
            raise InputError(
                f"min_alpha ({self.min_alpha}) is above alpha ({self.alpha}). Lower min_alpha."
            )

    def training_seconds(
        self, objective: Objective, n_documents: int, n_tokens: int, engine: Engine = "numba"
    ) -> float:
        """A guess, from the number of row operations."""
        sample = self.default_sample(n_tokens) if self.sample is None else self.sample
        kept = n_tokens * min(4 * sample**0.25 or 1, 1)
        context = min(self.window + 1, 1 + kept / n_documents)
        outputs = 5 + self.negative + 14 * self.hs
        operations = {Objective.SKIP_GRAM: context * outputs, Objective.PV_DBOW: outputs + 3}
        a_token = sum(operations.get(part, 4 * context + outputs) for part in objective)
        epochs = self.epochs or self.default_epochs(n_tokens)
        return _SECONDS_A_NUMBER[engine] * max(self.vector_size, 100) * a_token * kept * epochs

    def default_epochs(self, tokens: int) -> int:
        """Twenty; more on under 200,000 tokens, and fewer on over ten million."""
        return round(min(max(4e6 / tokens, 20), 50, max(2e8 / tokens, 5)))

    def default_sample(self, tokens: int) -> float:
        """A word is thinned out once it has been seen some hundreds of times."""
        return float(f"{min(max(300 / tokens, 5e-5), 1e-3):.1g}")

    def prepare(
        self, docs: Documents, objective: Objective, **extra: Any
    ) -> tuple[Documents, Recipe]:
        """Set `vocabulary_`; return the documents in its ids, and how to train on them."""
        self.vocabulary_ = Vocabulary.fit(docs, self.min_count)
        docs = self.vocabulary_.encode(docs)
        tokens = len(docs.ids)
        epochs = self.epochs or self.default_epochs(tokens)
        sample = self.default_sample(tokens) if self.sample is None else self.sample
        self.record(epochs=epochs, sample=sample, threads=self.threads)
        if self.threads > 1:
            self.warn(f"trained on {self.threads} threads, so a repeat will differ slightly.")
        return docs, Recipe(
            objective=objective,
            vector_size=self.vector_size,
            window=self.window,
            negative=self.negative,
            hs=self.hs,
            ns_exponent=self.ns_exponent,
            sample=sample,
            alpha=self.alpha,
            min_alpha=self.min_alpha,
            epochs=epochs,
            seed=self.seed,
            threads=self.threads,
            **extra,
        )
