"""The built-in vectorizers."""

from workbench.api import Register, hookimpl

from .bow import Bow
from .bow2bow import Bow2Bow
from .concat import Concat
from .dae import DenoisingAutoencoder
from .doc2vec import Doc2Vec
from .doc2vecc import Doc2VecC
from .drnnlm import Drnnlm
from .encoder import Encoder
from .fasttext import FastText
from .lda import Lda
from .lsa import Lsa
from .nb_bow import NbBow
from .pretrained import Pretrained
from .rnnlm import Rnnlm
from .search import Search
from .skip_thought import SkipThought
from .word2vec import Word2Vec


@hookimpl
def register_vectorizers(register: Register) -> None:
    register(Bow)
    register(Word2Vec)
    register(Doc2Vec)
    register(Doc2VecC)
    register(NbBow)
    register(Lsa)
    register(Lda)
    register(Concat)
    register(Encoder)
    register(Bow2Bow)
    register(DenoisingAutoencoder)
    register(Drnnlm)
    register(Rnnlm)
    register(SkipThought)
    register(Pretrained)
    register(FastText)
    register(Search)
