"""An epoch of Adam for a network with one ReLU layer, over dense or sparse rows.

Every layer is an array of shape (rows, 3, width): weights, and Adam's two moments. `first` has
a row for each feature. `rest` has the hidden biases, then a row for each output, whose bias is
the weight of the last hidden unit, which is always 1. A single output is a sigmoid.

Adam is Keras's: with rate a(t) = learning_rate * sqrt(1 - B2^t) / (1 - B1^t),

    m = B1 m + (1 - B1) g      v = B2 v + (1 - B2) g^2      w -= a(t) m / (sqrt(v) + EPSILON)

A sparse batch gives most rows g = 0, but their momentum still moves them. So a row's steps are
applied late, all at once, when it is next needed. After k steps m is B1^k m and v is B2^k v, and

    sum a(k) B1^k m / (B2^(k/2) sqrt(v) + EPSILON)  =  m / (sqrt(v) / R + EPSILON / S)

with R = sum a(k) (B1 / sqrt(B2))^k and S = sum a(k) B1^k. That is exact for one step, and when
either term of the divisor dominates; in between it is off by under 1e-5 of the move.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .jit import inlined, kernel

Array = NDArray[Any]

B1, B2, EPSILON = 0.9, 0.999, 1e-7
WEIGHT, MEAN, SQUARE = 0, 1, 2
RATE, TAIL_R, TAIL_S, POWER_R, POWER_B1, POWER_B2 = range(6)
F = np.float32


def schedule(learning_rate: float, done: int, steps: int) -> Array:
    """For each of an epoch's steps: its rate, R and S from it to the end, and the decays."""
    t = np.arange(done + 1, done + steps + 2)
    ratio = B1 / np.sqrt(B2)
    table = np.zeros((steps + 1, 6))
    table[:, RATE] = learning_rate * np.sqrt(1 - B2**t) / (1 - B1**t)
    table[:, POWER_R:] = np.array([ratio, B1, B2]) ** np.arange(steps + 1)[:, None]
    for tail, power in ((TAIL_R, POWER_R), (TAIL_S, POWER_B1)):
        felt = table[:400, power]  # beyond these, the powers are below float64's precision
        table[:steps, tail] = np.convolve(table[:steps, RATE][::-1], felt)[:steps][::-1]
    table[table < 1e-30] = 0
    return table


@inlined
def _absorb(layer: Array, row: int, gradient: Array, at: int) -> None:
    """Add row `at` of `gradient` to a row's moments, which have decayed for this step already."""
    for h in range(layer.shape[2]):
        g = gradient[at, h]
        layer[row, MEAN, h] += F(1 - B1) * g
        layer[row, SQUARE, h] += F(1 - B2) * g * g


@inlined
def _catch_up(layer: Array, row: int, table: Array, start: int, end: int) -> None:
    """Apply steps `start` to `end - 1` to a row that had no gradient after `start`."""
    n = end - start
    r = table[start, TAIL_R] - table[n, POWER_R] * table[end, TAIL_R]
    s = table[start, TAIL_S] - table[n, POWER_B1] * table[end, TAIL_S]
    rate, epsilon = F(r), F(EPSILON * r / s)
    decay_mean, decay_square = F(table[n, POWER_B1]), F(table[n, POWER_B2])
    for h in range(layer.shape[2]):
        m, v = layer[row, MEAN, h], layer[row, SQUARE, h]
        layer[row, WEIGHT, h] -= rate * m / (np.sqrt(v) + epsilon)
        # A dead unit's moments would sink to subnormal numbers, which many CPUs handle slowly.
        layer[row, MEAN, h] = decay_mean * m if abs(m) > F(1e-25) else F(0)
        layer[row, SQUARE, h] = decay_square * v if v > F(1e-30) else F(0)


@kernel
def _step(layer: Array, gradient: Array, table: Array, step: int) -> None:
    for row in range(len(layer)):
        _absorb(layer, row, gradient, row)
        _catch_up(layer, row, table, step, step + 1)


@kernel
def _backward(
    hidden: Array, batch: Array, labels: Array, weights: Array, rest: Array, gradient: Array
) -> float:
    """Replace the hidden layer's input by its gradient, and fill in `rest`'s. Gives the loss."""
    outputs, width = len(rest) - 1, rest.shape[2]
    # A sigmoid is a softmax against a first class whose score is always 0.
    fixed = 1 if outputs == 1 else 0
    scores = np.empty(outputs + fixed, F)
    back = np.empty(width, F)
    for k in range(outputs + 1):
        for h in range(width):
            gradient[k, h] = 0
    loss = 0.0
    for i in range(len(batch)):
        label = labels[batch[i]]
        for h in range(width):
            hidden[i, h] = max(hidden[i, h] + rest[0, WEIGHT, h], F(0))
            back[h] = 0
        hidden[i, width - 1] = 1
        scores[0] = 0
        top = F(0) if fixed else F(-np.inf)
        for k in range(outputs):
            score = F(0)
            for h in range(width):
                score += hidden[i, h] * rest[1 + k, WEIGHT, h]
            scores[fixed + k] = score
            top = max(top, score)
        margin, total = top - scores[label], F(0)
        for k in range(len(scores)):
            scores[k] = np.exp(max(scores[k] - top, F(-40)))
            total += scores[k]
        loss += weights[label] * (margin + np.log(total))
        for k in range(outputs):
            error = scores[fixed + k] / total - F(fixed + k == label)
            error *= weights[label] / F(len(batch))
            for h in range(width):
                gradient[1 + k, h] += error * hidden[i, h]
                back[h] += error * rest[1 + k, WEIGHT, h]
        hidden[i, width - 1] = 0
        for h in range(width):
            hidden[i, h] = back[h] if hidden[i, h] > 0 else F(0)
            gradient[0, h] += hidden[i, h]
    return loss


@kernel
def dense_epoch(
    features: Array,
    labels: Array,
    weights: Array,
    order: Array,
    batch_size: int,
    first: Array,
    rest: Array,
    table: Array,
) -> float:
    """Train on the rows in `order`, with a weight for each class. Gives the summed loss."""
    n_features, width = len(first), first.shape[2]
    inputs, hidden = np.empty((batch_size, n_features), F), np.empty((batch_size, width), F)
    packed, gradient = np.empty((n_features, width), F), np.empty((n_features, width), F)
    rest_gradient = np.empty((len(rest), width), F)
    loss = 0.0
    for step in range(len(table) - 1):
        batch = order[step * batch_size : (step + 1) * batch_size]
        for i in range(len(batch)):
            row = batch[i]
            for j in range(n_features):
                inputs[i, j] = features[row, j]
        for j in range(n_features):
            for h in range(width):
                packed[j, h] = first[j, WEIGHT, h]
        x, z = inputs[: len(batch)], hidden[: len(batch)]
        np.dot(x, packed, z)
        loss += _backward(hidden, batch, labels, weights, rest, rest_gradient)
        np.dot(x.T, z, gradient)
        _step(first, gradient, table, step)
        _step(rest, rest_gradient, table, step)
    return loss


@kernel
def sparse_epoch(
    values: Array,
    columns: Array,
    starts: Array,
    labels: Array,
    weights: Array,
    order: Array,
    batch_size: int,
    first: Array,
    rest: Array,
    table: Array,
) -> float:
    """As `dense_epoch`, for CSR rows, in time that follows their non-zero entries."""
    n_features, width, steps = len(first), first.shape[2], len(table) - 1
    hidden, rest_gradient = np.empty((batch_size, width), F), np.empty((len(rest), width), F)
    # The features that a batch touches take the first slots of `gradient`, which stay in cache.
    gradient = np.empty((n_features, width), F)
    touched, slots = np.empty(n_features, np.int32), np.empty(n_features, np.int32)
    since = np.empty(n_features, np.int32)  # the first step that a row has yet to take
    for j in range(n_features):
        since[j], slots[j] = 0, -1
    loss = 0.0
    for step in range(steps):
        batch = order[step * batch_size : (step + 1) * batch_size]
        used = 0
        for i in range(len(batch)):
            for h in range(width):
                hidden[i, h] = 0
            for entry in range(starts[batch[i]], starts[batch[i] + 1]):
                j, x = columns[entry], values[entry]
                if slots[j] < 0:
                    if step:
                        _catch_up(first, j, table, since[j], step)
                    since[j], slots[j], touched[used] = step, used, j
                    for h in range(width):
                        gradient[used, h] = 0
                    used += 1
                for h in range(width):
                    hidden[i, h] += x * first[j, WEIGHT, h]
        loss += _backward(hidden, batch, labels, weights, rest, rest_gradient)
        for i in range(len(batch)):
            for entry in range(starts[batch[i]], starts[batch[i] + 1]):
                slot, x = slots[columns[entry]], values[entry]
                for h in range(width):
                    gradient[slot, h] += x * hidden[i, h]
        for slot in range(used):
            _absorb(first, touched[slot], gradient, slot)
            slots[touched[slot]] = -1
        _step(rest, rest_gradient, table, step)
    for j in range(n_features):
        _catch_up(first, j, table, since[j], steps)
    return loss
