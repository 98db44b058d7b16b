"""A preprocessor that needs context: `workbench run -d mr -v bow -p basic -p negation`."""

from collections.abc import Iterator

from workbench.api import Documents, Preprocessor, hookimpl, option

NEGATIONS = {"not", "n't", "no", "never", "cannot"}


class Negation(Preprocessor):
    """Mark the words after a negation, up to the next punctuation: `not good` gives `not ~good`."""

    name = "negation"
    citation = "Pang, Lee and Vaithyanathan (2002), Thumbs up?"
    reach: int = option(4, "The most words to mark after one negation.", ge=1)

    def process(self, docs: Documents) -> Documents:
        return Documents.from_tokens(map(self._marked, docs), docs.texts)

    def _marked(self, tokens: list[str]) -> Iterator[str]:
        left = 0
        for token in tokens:
            left = left if any(map(str.isalnum, token)) else 0
            yield f"~{token}" if left else token
            left = self.reach if token in NEGATIONS else max(left - 1, 0)


@hookimpl
def register_preprocessors(register):
    register(Negation)
