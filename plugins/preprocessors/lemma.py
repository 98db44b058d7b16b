"""Lemmas from WordNet."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal
from zipfile import ZipFile

from workbench.api import Documents, Preprocessor, fetch, option

_WORD_CLASSES = {"verb": "v", "noun": "n", "adj": "a"}
_SHORTEST = 4  # below it the suffix rules only do harm: "us" is no plural of "u"


class Lemma(Preprocessor):
    """Replace English words by their WordNet lemmas: `was` gives `be`, `mice` gives `mouse`.

    Words are not tagged: each is tried as a verb, then as a noun, then as an adjective.
    """

    name = "lemma"
    citation = "Miller (1995), WordNet: A Lexical Database for English"
    language: Literal["english"] = option("english", "WordNet is English; stem has more.")

    def files(self) -> list[Path]:
        return [fetch("wordnet")]

    def process(self, docs: Documents) -> Documents:
        with ZipFile(fetch("wordnet")) as archive:
            classes = [_WordClass.read(archive, name) for name in _WORD_CLASSES]

        def lemma(word: str) -> tuple[str]:
            return (next(filter(None, (one.lemma(word) for one in classes)), word),)

        return docs.map_words(lemma)


@dataclass(frozen=True)
class _WordClass:
    lemmas: frozenset[str]
    irregular: dict[str, str]
    suffixes: list[tuple[str, str]]

    @classmethod
    def read(cls, archive: ZipFile, name: str) -> "_WordClass":
        # NLTK's reader would index every synset first, and wants WordNet in its own data folder.
        from nltk.corpus.reader.wordnet import WordNetCorpusReader

        index = archive.read(f"wordnet/index.{name}").decode().splitlines()
        exceptions = map(str.split, archive.read(f"wordnet/{name}.exc").decode().splitlines())
        return cls(
            frozenset(line.partition(" ")[0] for line in index),
            {form: lemma for form, lemma, *_ in exceptions},
            WordNetCorpusReader.MORPHOLOGICAL_SUBSTITUTIONS[_WORD_CLASSES[name]],
        )

    def lemma(self, word: str) -> str | None:
        forms = [self.irregular.get(word, word), word]
        if len(word) >= _SHORTEST:
            forms += (word[: -len(old)] + new for old, new in self.suffixes if word.endswith(old))
        return next((form for form in forms if form in self.lemmas), None)
