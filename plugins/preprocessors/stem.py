"""Stemming."""

from typing import Literal

from workbench.api import Documents, Preprocessor, option

Language = Literal[
    "english", "porter", "arabic", "danish", "dutch", "finnish", "french", "german", "hungarian",
    "italian", "norwegian", "portuguese", "romanian", "russian", "spanish", "swedish",
]  # fmt: skip


class Stem(Preprocessor):
    """Cut words to their stems with NLTK's Snowball stemmers: `studies` gives `studi`."""

    name = "stem"
    citation = "Porter (2001), Snowball: A Language for Stemming Algorithms"
    language: Language = option("english", "The language; porter is the first English stemmer.")

    def process(self, docs: Documents) -> Documents:
        from nltk.stem import SnowballStemmer

        stem = SnowballStemmer(self.language).stem
        return docs.map_words(lambda word: (stem(word) or word,))
