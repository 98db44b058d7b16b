"""The recurrent cells and output layers of the language models."""

from .batches import PADDING, WINDOW
from .network import Tensor, Tensors
from .runtime import tf


def embed(table: Tensor, words: Tensor) -> Tensor:
    """Each word's row. Row 0 is for padding, which also stands before the start of a text."""
    return tf.gather(table, words - PADDING)


def elman(inputs: Tensor, recurrent: Tensor, state: Tensor) -> tuple[Tensor, Tensor]:
    """h_t = σ(inputs_t + h_{t-1} H) over one window: every state, and the last."""
    # Unrolled, because a graph loop's bookkeeping costs more than a cell this small.
    recurrent, states = tf.convert_to_tensor(recurrent), []
    for step in tf.unstack(inputs, WINDOW, axis=1):
        state = tf.sigmoid(step + state @ recurrent)
        states.append(state)
    return tf.stack(states, axis=1), state


def gru(inputs: Tensor, recurrent: Tensor) -> Tensor:
    """Every state of Keras's GRU, given the inputs' terms for its update, reset and new values.

    Keras's layer multiplies the inputs inside its loop, which is slower to trace and to run.
    Padding comes last, so it cannot reach a state that is used.
    """
    recurrent = tf.convert_to_tensor(recurrent)

    def step(state: Tensor, terms: Tensor) -> Tensor:
        update, reset, new = tf.split(terms, 3, axis=1)
        past_update, past_reset, past_new = tf.split(state @ recurrent, 3, axis=1)
        new = tf.tanh(new + tf.sigmoid(reset + past_reset) * past_new)
        return new + tf.sigmoid(update + past_update) * (state - new)

    start = tf.zeros([tf.shape(inputs)[0], recurrent.shape[0]])
    return tf.transpose(tf.scan(step, tf.transpose(inputs, [1, 0, 2]), start), [1, 0, 2])


def predicted(states: Tensor, targets: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """The states and targets that are not padding, as flat lists, and the row that each is from."""
    places = tf.where(targets != PADDING)
    return tf.gather_nd(states, places), tf.gather_nd(targets, places), places[:, 0]


def sampled_softmax(
    weights: Tensors, states: Tensor, targets: Tensor, noise: Tensor, log_expected: Tensor
) -> Tensor:
    """-log softmax(`output` h + `output_bias`)[target] for each state h.

    The normaliser is the target's own term plus an importance-sampled estimate of the others'.
    """
    words, sizes = tf.concat([targets, noise], 0), [tf.size(targets), tf.size(noise)]
    own, others = tf.split(tf.gather(weights["output"], words), sizes)
    own_bias, other_bias = tf.split(tf.gather(weights["output_bias"], words), sizes)
    true = tf.reduce_sum(states * own, axis=1) + own_bias
    false = tf.nn.bias_add(tf.matmul(states, others, transpose_b=True), other_bias - log_expected)
    false = tf.where(targets[:, None] == noise, -1e4, false)
    logits = tf.concat([true[:, None], false], axis=1)
    return tf.nn.sparse_softmax_cross_entropy_with_logits(tf.zeros_like(targets), logits)


def tree_softmax(weights: Tensors, states: Tensor, targets: Tensor) -> Tensor:
    """-log P(target | h), exactly, as the product of the choices on a path down a binary tree.

    With V words, word w is leaf V + w, node n has the children 2n and 2n + 1, and the odd one is
    taken with probability σ(`output`[n] h + `output_bias`[n]). Node 0 stands above the root.
    """
    size = weights["output"].shape[0]
    levels = tf.range(max((2 * size - 1).bit_length() - 1, 1))
    children = tf.bitwise.right_shift(targets[:, None] + size, levels)
    nodes = children // 2
    logits = tf.linalg.matvec(tf.gather(weights["output"], nodes), states)
    logits += tf.gather(weights["output_bias"], nodes)
    losses = tf.nn.softplus(tf.cast(1 - 2 * (children % 2), tf.float32) * logits)
    return tf.reduce_sum(tf.where(nodes > 0, losses, 0.0), axis=1)
