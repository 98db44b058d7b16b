"""Passages of classic books."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Literal

from workbench.api import Corpus, Dataset, InputError, fetch, option, unknown

from .archives import members

# Three books each by three authors, so that telling books apart is harder than telling authors.
_NINE = (
    "austen-emma", "austen-persuasion", "austen-sense",
    "chesterton-ball", "chesterton-brown", "chesterton-thursday",
    "shakespeare-caesar", "shakespeare-hamlet", "shakespeare-macbeth",
)  # fmt: skip
_SECTIONS = 20  # of each book, when passages overlap: enough for ten folds


class Books(Dataset):
    """Passages of nine Gutenberg books, by book or by author.

    Each book loses its title line and is cut into passages of `length` words, whatever the
    sentences. Where passages overlap, a book is first cut into 20 sections: no passage crosses
    from one to the next, and a section stays on one side of every split.
    """

    name = "books"
    citation = "Project Gutenberg, as selected by NLTK; Stohler (2018), Document Embedding Models"
    length: int = option(100, "Words in a passage.", ge=1, le=10_000)
    label: Literal["book", "author"] = option("book", "What to predict.")
    stride: int | None = option(None, "Words from one passage to the next; none: the length.", ge=1)
    strict: bool = option(True, "Keep overlapping passages on one side of every split.")
    titles: Sequence[str] = option(_NINE, "The books, by their file names in NLTK's selection.")
    archive: str = option("gutenberg", "The catalogue file of the books.")

    def validate(self) -> None:
        if self.stride and self.stride * 20 < self.length:
            raise InputError("stride must be at least a twentieth of length.")

    def files(self) -> list[Path]:
        return [fetch(self.archive)]

    def load(self) -> Corpus:
        stride = self.stride or self.length
        overlapping = stride < self.length
        sections = _SECTIONS if overlapping and self.strict else 1
        texts, labels, groups = [], [], []
        for title, words in self._books():
            size = len(words) // sections
            if size < self.length:
                raise InputError(f"{title} is too short for that. Set length to {size} or less.")
            for section in range(sections):
                for start in range(section * size, (section + 1) * size - self.length + 1, stride):
                    texts.append(" ".join(words[start : start + self.length]))
                    labels.append(title if self.label == "book" else title.partition("-")[0])
                    groups.append((title, section))
        if overlapping and not self.strict:
            return Corpus(texts, labels, leak="overlapping passages fall on both sides of a split")
        return Corpus(texts, labels, groups=groups if overlapping else None)

    def _books(self) -> Iterator[tuple[str, list[str]]]:
        files = members(fetch(self.archive))
        shelf = {Path(name).stem: content for name, content in files if name.endswith(".txt")}
        for title in dict.fromkeys(self.titles):
            if title not in shelf:
                raise unknown("book", title, shelf)
            yield title, shelf[title].decode("latin-1").partition("]")[2].split()
