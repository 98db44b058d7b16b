"""Preprocessors that drop tokens."""

from pathlib import Path
from zipfile import ZipFile

from workbench.api import Documents, Preprocessor, fetch, option, unknown

from .basic import Basic


class NoPunct(Preprocessor):
    """Drop tokens without a letter or digit: punctuation, symbols and emoji."""

    name = "no-punct"

    def word(self, word: str) -> str | None:
        return word if any(map(str.isalnum, word)) else None


class NoDigits(Preprocessor):
    """Drop numbers, such as `42` and `3.50`. Words that hold a digit, such as `mp3`, stay."""

    name = "no-digits"

    def word(self, word: str) -> str | None:
        number = any(map(str.isdigit, word)) and not any(map(str.isalpha, word))
        return None if number else word


class NoStop(Preprocessor):
    """Drop the words of NLTK's stop list for a language.

    The English list holds `not` and `no`, which matter for sentiment.
    """

    name = "no-stop"
    citation = "Bird, Klein and Loper (2009), Natural Language Processing with Python"
    language: str = option("english", "The list to use, by its English name: german, arabic, ...")

    def files(self) -> list[Path]:
        self._listed()  # an unknown language is refused before anything is queued
        return [fetch("stopwords")]

    def process(self, docs: Documents) -> Documents:
        listed = self._listed()
        # The list has "don't" and "it's", which reach this step as "do n't" and "it 's".
        pieces = (Basic().split(word) for word in listed if "'" in word)
        stop = {*listed, *(tokens[-1] for tokens in pieces if "'" in tokens[-1])}
        return docs.map_words(lambda word: () if word.lower() in stop else (word,))

    def _listed(self) -> list[str]:
        with ZipFile(fetch("stopwords")) as archive:
            lists = {Path(name).name: name for name in archive.namelist() if name[-1].islower()}
            if self.language not in lists:
                raise unknown("stop-word language", self.language, lists)
            return archive.read(lists[self.language]).decode("utf-8-sig").split()
