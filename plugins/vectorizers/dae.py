"""The denoising autoencoder that Doc2VecC is compared with."""

import numpy as np
from numpy.typing import NDArray

from workbench.api import option

from ..neural.autoencoder import Autoencoder


class DenoisingAutoencoder(Autoencoder):
    """The code of an autoencoder that restores a bag-of-words from a part of its words.

    Each one of the binary bag x becomes 0 with probability q, and 1 / (1 - q) otherwise. The
    code h = W x̃ + b is trained so that σ(V h + c) is x. A document's vector is the code of its
    whole bag.
    """

    name = "dae"
    citation = "Chen (2017), Efficient Vector Representation for Documents through Corruption"
    cost = 10.0

    corruption: float = option(0.5, "Chance q that a word is hidden in training.", ge=0, lt=1)
    vector_size = 100

    def corrupt(self, values: NDArray[np.float32], rng: np.random.Generator) -> NDArray[np.float32]:
        kept = rng.random(len(values)) >= self.corruption
        return values * kept / np.float32(1 - self.corruption)
