"""20 Newsgroups."""

from pathlib import Path

from workbench.api import Corpus, Dataset, Part, fetch, option

from .archives import members


class Newsgroups(Dataset):
    """Reads the 20 Newsgroups archive, without headers, footers and quotes.

    Those name the group or the author, or repeat other posts. They are removed by scikit-learn's
    rules; posts that this leaves empty are kept.
    """

    name = "newsgroups"
    archive: str = option(help="The catalogue file of the archive.")

    def files(self) -> list[Path]:
        return [fetch(self.archive)]

    def load(self) -> Corpus:
        from sklearn.datasets import _twenty_newsgroups as rules

        texts, labels = [], []
        parts: list[Part] = []
        for name, content in sorted(members(fetch(self.archive))):
            *_, folder, group, _ = name.split("/")
            body = rules.strip_newsgroup_header(content.decode("latin-1"))
            texts.append(rules.strip_newsgroup_quoting(rules.strip_newsgroup_footer(body)))
            labels.append(group)
            parts.append("train" if folder.endswith("train") else "test")
        return Corpus(texts, labels, parts)
