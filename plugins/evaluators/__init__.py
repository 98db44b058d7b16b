"""The built-in evaluators."""

from workbench.api import Register, hookimpl

from .knn import Knn
from .logreg import Logreg
from .mlp import Mlp
from .naive_bayes import NaiveBayes
from .svm import Svm
from .wmd import Wmd


@hookimpl
def register_evaluators(register: Register) -> None:
    register(Mlp)
    register(Logreg)
    register(Svm)
    register(NaiveBayes)
    register(Knn)
    register(Wmd)
