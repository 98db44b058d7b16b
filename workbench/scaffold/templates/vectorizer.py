import numpy as np

from workbench.api import Documents, Register, Vectorizer, Vocabulary, hookimpl, option


class Template(Vectorizer):
    """Counts of the most frequent words. This line is the plugin's help."""

    name = "template"
    # Each typed field is an option, as in `-v template:size=200`.
    size: int = option(1000, "How many words to keep.", ge=1)

    def fit(self, docs: Documents) -> None:
        # Only training documents come here. Keep what you learn in attributes that end in `_`.
        # Take any randomness from `self.seed`, and import heavy libraries inside methods.
        self.vocabulary_ = Vocabulary.fit(docs, max_size=self.size)

    def transform(self, docs: Documents) -> np.ndarray:
        # One finite row a document, in a NumPy array or a SciPy sparse matrix.
        # Each document is a list of tokens; `docs.texts` has the raw text.
        index = self.vocabulary_.index
        rows = np.zeros((len(docs), len(index)), np.float32)
        for row, tokens in enumerate(docs):
            for token in tokens:
                if token in index:
                    rows[row, index[token]] += 1
        return rows


@hookimpl
def register_vectorizers(register: Register) -> None:
    register(Template)
