"""The thesis's deep autoencoder."""

from collections.abc import Sequence

from workbench.api import option

from ..neural.autoencoder import Autoencoder

FULL_VOCABULARY = 60_000


class Bow2Bow(Autoencoder):
    """The code of a deep autoencoder that reconstructs the binary bag-of-words.

    The layers are 60,000-1,200-600-300 and back. With V < 60,000 words, the hidden layers shrink
    by V / 60,000, but not below the code's size.
    """

    name = "bow2bow"
    citation = "Stohler (2018), Document Embedding Models - A Comparison with Bag-of-Words"
    cost = 60.0

    hidden: Sequence[int] = option(
        (1200, 600), "Sizes of the layers before the code, at 60,000 words.", ge=1, le=8192
    )

    def widths(self, words: int) -> list[int]:
        scale = min(words / FULL_VOCABULARY, 1)
        hidden = [max(round(size * scale), self.vector_size) for size in self.hidden]
        return [*hidden, self.vector_size]
