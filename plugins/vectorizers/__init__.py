"""The built-in vectorizers."""

from workbench.api import Register, hookimpl

from .bow import Bow
from .doc2vec import Doc2Vec
from .doc2vecc import Doc2VecC
from .word2vec import Word2Vec


@hookimpl
def register_vectorizers(register: Register) -> None:
    register(Bow)
    register(Word2Vec)
    register(Doc2Vec)
    register(Doc2VecC)
