"""Compiled steps. Batch dimensions are left open, so a new batch shape never causes a new trace.

A model is a function `f(weights, *batch)` of a mapping of tensors and some arrays.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from typing import Any

from .network import ADAGRAD_EPSILON, Tensor, Weights
from .runtime import tf

_ADAM = {"beta1": 0.9, "beta2": 0.999, "epsilon": 1e-7}


class Trainer:
    """Minimises the first value that `loss(weights, *batch)` returns.

    `tables` gives Adagrad's rate for each weight that the loss reads through `tf.gather`. Only the
    rows that were read are updated, so a step's cost does not grow with the vocabulary. (Keras's
    Adam and Adagrad both pass over the whole table.) The other weights get Adam, at `rate`.
    """

    def __init__(
        self, loss: Callable[..., Any], weights: Weights, tables: Mapping[str, float], rate: float
    ) -> None:
        self._loss, self._tables, self._rate = loss, tables, rate
        self._weights = {name: tf.Variable(value) for name, value in weights.items()}
        self._squares = {name: _zeros(weights[name]) for name in weights}
        self._means = {name: _zeros(weights[name]) for name in weights if name not in tables}
        self._steps = tf.Variable(0.0)
        self._step: Callable[..., Any] | None = None

    def __call__(self, *batch: Any) -> list[Any]:
        """Take one step, and return the loss function's values from before it."""
        if self._step is None:
            graph = tf.function(self._descend, autograph=False)
            self._step = graph.get_concrete_function(*_open_shapes(batch))
        return [value.numpy() for value in self._step(*map(tf.constant, batch))]

    def restart(self, weights: Weights) -> None:
        """Begin another model of the same shapes, with the step that is already compiled."""
        for name, value in weights.items():
            self._weights[name].assign(value)
        for slot in (self._steps, *self._squares.values(), *self._means.values()):
            slot.assign(tf.zeros_like(slot))

    def weights(self, *names: str) -> Weights:
        """A copy of these weights, or of all."""
        return {name: self._weights[name].numpy() for name in names or self._weights}

    def _descend(self, *batch: Tensor) -> list[Tensor]:
        with tf.GradientTape() as tape:
            values = tf.nest.flatten(self._loss(self._weights, *batch))
        steps = self._steps.assign_add(1.0)
        for name, gradient in tape.gradient(values[0], self._weights).items():
            if name in self._tables:
                self._adagrad(name, gradient)
            else:
                self._adam(name, gradient, steps)
        return values

    def _adagrad(self, name: str, gradient: Tensor) -> None:
        rows, positions = tf.unique(gradient.indices)
        tf.raw_ops.ResourceSparseApplyAdagradV2(
            var=self._weights[name].handle,
            accum=self._squares[name].handle,
            lr=self._tables[name],
            epsilon=ADAGRAD_EPSILON,
            grad=tf.math.unsorted_segment_sum(gradient.values, positions, tf.size(rows)),
            indices=rows,
        )

    def _adam(self, name: str, gradient: Tensor, steps: Tensor) -> None:
        tf.raw_ops.ResourceApplyAdam(
            var=self._weights[name].handle,
            m=self._means[name].handle,
            v=self._squares[name].handle,
            beta1_power=_ADAM["beta1"] ** steps,
            beta2_power=_ADAM["beta2"] ** steps,
            lr=self._rate,
            grad=gradient,
            **_ADAM,
        )


class Frozen:
    """Calls `function(weights, *batch)`. Models of the same shapes share one trace."""

    def __init__(self, function: Callable[..., Any], weights: Weights) -> None:
        self._function = function
        self._weights = {name: tf.constant(value) for name, value in weights.items()}
        self._shapes = tuple((name, value.shape) for name, value in weights.items())

    def __call__(self, *batch: Any) -> list[Any]:
        graph = _trace(self._function, self._shapes, _open_shapes(batch))
        values = graph(self._weights, *map(tf.constant, batch))
        return [value.numpy() for value in tf.nest.flatten(values)]


@lru_cache(maxsize=8)
def _trace(
    function: Callable[..., Any],
    shapes: Sequence[tuple[str, tuple[int, ...]]],
    batch: Sequence[Any],
) -> Callable[..., Any]:
    weights = {name: tf.TensorSpec(shape) for name, shape in shapes}
    return tf.function(function, autograph=False).get_concrete_function(weights, *batch)


def _open_shapes(batch: Sequence[Any]) -> tuple[Any, ...]:
    return tuple(tf.TensorSpec([None] * array.ndim, array.dtype) for array in batch)


def _zeros(like: Any) -> Tensor:
    return tf.Variable(tf.zeros(like.shape))
