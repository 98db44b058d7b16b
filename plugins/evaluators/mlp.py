"""The thesis's classifier: a network with one hidden layer."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from workbench.api import Features, InputError, Rows, Training, option

from .classifier import SCALE_HELP, Classifier, Scaler, Scores, for_kernel, softmax

# On little data an epoch is a handful of steps, too few to judge progress by.
_PATIENCE_STEPS = 100
_STEPS_WITHOUT_VALIDATION = 300


@dataclass(frozen=True)
class Network:
    """Weights. A single output scores the second of two classes against a fixed 0."""

    first: NDArray[np.float32]
    """Features by hidden units."""
    first_bias: NDArray[np.float32]
    second: NDArray[np.float32]
    """Hidden units by outputs."""
    second_bias: NDArray[np.float32]

    @classmethod
    def glorot(cls, inputs: int, hidden: int, classes: int, rng: np.random.Generator) -> "Network":
        def uniform(*shape: int) -> NDArray[np.float32]:
            return (rng.random(shape, np.float32) - 0.5) * math.sqrt(24 / sum(shape))

        outputs = 1 if classes == 2 else classes
        first, second = uniform(inputs, hidden), uniform(hidden, outputs)
        return cls(first, np.zeros(hidden, np.float32), second, np.zeros(outputs, np.float32))

    def scores(self, features: Features) -> Scores:
        hidden = np.maximum(features @ self.first + self.first_bias, 0)
        scores = hidden @ self.second + self.second_bias
        return np.hstack([np.zeros_like(scores), scores]) if scores.shape[1] == 1 else scores


class Descent:
    """Adam at work on a network, in the layout of `kernels.mlp`."""

    def __init__(
        self, start: Network, rows: Rows, weights: NDArray[Any], batch_size: int, rate: float
    ) -> None:
        self.batch_size, self.rate, self.steps = batch_size, rate, 0
        self.hidden, outputs = start.second.shape
        # One more unit carries the output biases. Dead ones fill up the last SIMD register.
        width = (self.hidden + 8) // 8 * 8
        self.first = np.zeros((len(start.first), 3, width), np.float32)
        self.rest = np.zeros((1 + outputs, 3, width), np.float32)
        self.first[:, 0, : self.hidden] = start.first
        self.rest[:, 0, : self.hidden] = np.vstack([start.first_bias, start.second.T])
        self.rest[1:, 0, -1] = start.second_bias
        x = rows.features
        self.dense = isinstance(x, np.ndarray)
        arrays: list[tuple[Any, type]] = (
            [(x, np.float32)]
            if self.dense
            else [(x.data, np.float32), (x.indices, np.int32), (x.indptr, np.int64)]
        )
        arrays += [(rows.labels, np.int32), (weights, np.float32)]
        self.data = [for_kernel(*array) for array in arrays]

    def epoch(self, order: NDArray[np.int64]) -> float:
        """Train on these rows, in this order, and return their mean loss."""
        from ..kernels import mlp

        steps = math.ceil(len(order) / self.batch_size)
        table = mlp.schedule(self.rate, self.steps, steps)
        self.steps += steps
        train = mlp.dense_epoch if self.dense else mlp.sparse_epoch
        size = min(self.batch_size, len(order))
        return train(*self.data, order, size, self.first, self.rest, table) / len(order)

    def network(self) -> Network:
        """A copy of the weights as they stand."""
        first, rest = self.first[:, 0, : self.hidden].copy(), self.rest[:, 0].copy()
        return Network(first, rest[0, : self.hidden], rest[1:, : self.hidden].T, rest[1:, -1])


class Mlp(Classifier):
    """A neural network with one hidden layer, scored after every epoch.

    ReLU units feed a sigmoid for two classes and a softmax for more. Training follows Keras's
    defaults step for step: Glorot-uniform weights, cross-entropy and Adam. By default it stops
    early on a tenth of the training rows and keeps its best epoch. The thesis's classifier is
    `mlp:epochs=5,scale=none`.
    """

    name = "mlp"
    citation = "Stohler (2018), section 4.5, after Le and Mikolov (2014); Kingma and Ba (2015)"

    hidden: int = option(50, "Hidden units.", ge=1, le=4096)
    epochs: int | None = option(
        None, "Train for exactly this many epochs, on all training rows. If none, stop early.", ge=1
    )
    max_epochs: int = option(100, "The most epochs when stopping early.", ge=1)
    patience: int = option(5, "Stop after this many epochs with no gain on validation rows.", ge=1)
    batch_size: int = option(32, "Rows in each step.", ge=1)
    learning_rate: float = option(0.001, "Adam's step size.", ge=1e-8, le=10)
    scale: Literal["standard", "none"] = option("standard", SCALE_HELP)

    network_: Network

    def guess_seconds(self, n_documents: int, n_tokens: int) -> float:
        an_epoch = self.hidden / 1000 * super().guess_seconds(n_documents, n_tokens)
        return (self.epochs or 3 * self.patience) * an_epoch

    def fit(self, train: Training) -> None:
        weights = self.class_weights(train)
        steps = math.ceil(len(train.labels) / self.batch_size)
        epochs = self.epochs or min(self.max_epochs, math.ceil(_STEPS_WITHOUT_VALIDATION / steps))
        can_spare = train.validation.any() and len(np.unique(train.labels[~train.validation])) > 1
        if self.epochs is None and can_spare:
            epochs = self._stop_early(train, weights, steps)
            if not train.refit:
                return
        for epoch, loss in enumerate(islice(self._train(train, weights), epochs), 1):
            self.report(epoch, epochs, loss=loss)

    def predict_proba(self, features: Features) -> Scores:
        return softmax(self.network_.scores(self.scaler_(features)))

    def _stop_early(self, train: Training, weights: NDArray[Any], steps: int) -> int:
        """Leave the best epoch's network in place, and return that epoch.

        After a supervised vectorizer this network has a feature space of its own. It cannot
        score test rows, so its epochs are not reported, and only their number is of use.
        """
        kept, held = next(train.holdouts())
        patience = max(self.patience, math.ceil(_PATIENCE_STEPS / steps))
        best, least_loss, last_gain = (-math.inf, -math.inf), math.inf, 0
        for epoch, loss in enumerate(islice(self._train(kept, weights), self.max_epochs), 1):
            proba = self.predict_proba(held.features)
            score = train.score(held.labels, proba)
            likelihood = proba[np.arange(len(proba)), held.labels].clip(1e-12)
            held_loss = -np.average(np.log(likelihood), weights=weights[held.labels])
            # A score on few rows moves in jumps, so a falling loss counts as a gain too.
            if score > best[0] or held_loss < least_loss - 1e-3:
                least_loss, last_gain = min(least_loss, held_loss), epoch
            if (score, -held_loss) > best:
                best, best_epoch, best_network = (score, -held_loss), epoch, self.network_
            if train.refit:
                self.progress("choosing the number of epochs", epoch, self.max_epochs)
            else:
                self.report(epoch, self.max_epochs, loss=loss, validation_score=score)
            if epoch - last_gain >= patience:
                break
        self.network_ = best_network
        self.record(best_epoch=best_epoch, validation_score=best[0])
        return best_epoch

    def _train(self, rows: Rows, weights: NDArray[Any]) -> Iterator[float]:
        """Train from scratch without end, and yield each epoch's loss when ready to predict."""
        rng = np.random.default_rng(self.seed)
        self.scaler_ = Scaler.fit(rows.features, self.scale)
        self.network_ = Network.glorot(rows.features.shape[1], self.hidden, len(weights), rng)
        descent = Descent(
            self.network_, self.scaler_.rows(rows), weights, self.batch_size, self.learning_rate
        )
        while True:
            loss = descent.epoch(rng.permutation(len(rows.labels)))
            if not math.isfinite(loss):
                raise InputError(
                    "mlp's loss overflowed. Lower learning_rate, or scale the features down."
                )
            self.network_ = descent.network()
            yield loss
