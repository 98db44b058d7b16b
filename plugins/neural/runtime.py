"""TensorFlow, imported quietly and set up to share a machine with other workers."""

import os
from contextlib import suppress

# These are read once, on import. oneDNN announces itself whatever the log level, and keeps
# a primitive for every shape it has met.
os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "0")

import tensorflow as tf

__all__ = ["tf"]

tf.get_logger().setLevel("ERROR")
# TensorFlow refuses these once it has started, as it has if the caller is already using it.
with suppress(RuntimeError):
    tf.config.threading.set_intra_op_parallelism_threads(1)
    tf.config.threading.set_inter_op_parallelism_threads(1)
    for gpu in tf.config.list_physical_devices("GPU"):
        tf.config.experimental.set_memory_growth(gpu, True)
