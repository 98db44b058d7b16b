"""The Large Movie Review Dataset."""

import gzip
import io
import re
from collections.abc import Iterator
from pathlib import Path

from workbench.api import Corpus, Dataset, Part, fetch, option

_REVIEW = re.compile(r"aclImdb/(train|test)/(neg|pos|unsup)/\d+_\d+\.txt")
_LABELS = {"neg": "negative", "pos": "positive"}


class Reviews(Dataset):
    """Reads the IMDB archive, with its unlabelled reviews. `<br />` becomes a line break."""

    name = "imdb-reviews"
    archive: str = option(help="The catalogue file of the archive.")

    def files(self) -> list[Path]:
        return [fetch(self.archive)]

    def load(self) -> Corpus:
        texts, labels, unlabelled = [], [], []
        parts: list[Part] = []
        # Sorted, as the order of members differs between packings.
        for name, content in sorted(_members(fetch(self.archive))):
            if not (place := _REVIEW.fullmatch(name)):
                continue
            text = content.decode().replace("<br />", "\n")
            if place[2] in _LABELS:
                texts.append(text)
                labels.append(_LABELS[place[2]])
                parts.append("train" if place[1] == "train" else "test")
            else:
                unlabelled.append(text)
        return Corpus(texts, labels, parts, unlabelled=unlabelled)


def _members(path: Path) -> Iterator[tuple[str, bytes]]:
    """The entries of a verified tar.gz with short names.

    `tarfile` decodes and checks every field of 100,000 headers, which takes most of the time.
    """
    with io.BufferedReader(gzip.GzipFile(path), 2**20) as file:
        while (header := file.read(512)).strip(b"\0"):
            size = int(header[124:136].strip(b" \0"), 8)
            yield header[:100].rstrip(b"\0").decode(), file.read(size)
            file.read(-size % 512)
