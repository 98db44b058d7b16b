"""Several vectorizers side by side."""

from collections.abc import Sequence

import numpy as np

from workbench.api import Combination, Features, InputError, option


class Concat(Combination):
    """The features of several vectorizers, side by side.

    So that no part drowns the others, each is scaled to a root-mean-square row length of 1 (or of
    its weight) on the training rows, and dense parts are centred first. The result is sparse if
    any part is: `concat:parts=(bow:weighting=tfidf,norm=l2)+encoder`.
    """

    name = "concat"
    citation = "Le and Mikolov (2014), who join PV-DM and PV-DBOW vectors"
    cost = 0.05

    weights: Sequence[float] | None = option(None, "A weight for each part, joined by +.", gt=0)

    def validate(self) -> None:
        if len(self.parts) < 2:
            raise InputError("concat needs two or more parts, as in concat:parts=bow+doc2vec.")
        if self.weights and len(self.weights) != len(self.parts):
            raise InputError(
                f"concat has {len(self.parts)} parts and {len(self.weights)} weights. "
                "Give one weight for each part."
            )

    def fit_blocks(self, blocks: Sequence[Features]) -> None:
        from scipy.sparse import issparse

        self.centres_, self.factors_ = [], []
        for block, weight in zip(blocks, self.weights or [1.0] * len(blocks), strict=True):
            centre = None if issparse(block) else np.mean(block, axis=0, dtype=np.float64)
            values = block.data if centre is None else block - centre
            length = np.sqrt(np.square(values, dtype=np.float64).sum() / block.shape[0])
            self.centres_.append(centre)
            self.factors_.append(np.float32(weight / (length or 1)))

    def combine(self, blocks: Sequence[Features]) -> Features:
        from scipy.sparse import csr_array, hstack

        scaled = [
            (block if centre is None else block - centre).astype(np.float32) * factor
            for block, centre, factor in zip(blocks, self.centres_, self.factors_, strict=True)
        ]
        if all(centre is not None for centre in self.centres_):
            return np.hstack(scaled)
        return hstack([csr_array(block) for block in scaled], format="csr")
