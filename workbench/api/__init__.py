"""All that a plugin imports."""

from workbench.api.component import Component, Location, declared_options, option
from workbench.api.dataset import Corpus, Dataset, Part
from workbench.api.documents import Documents
from workbench.api.evaluator import Evaluator, Rows, Training, WordFeatures
from workbench.api.files import cached, fetch
from workbench.api.hooks import Register, hookimpl
from workbench.api.preprocessor import Preprocessor, Tokenizer, preprocess
from workbench.api.scikit import SklearnEvaluator, SklearnVectorizer
from workbench.api.texts import Texts
from workbench.api.vectorizer import Combination, Features, Vectorizer, is_supervised
from workbench.api.vocabulary import Vocabulary, WordVectors
from workbench.errors import InputError, unknown

__all__ = [
    "Combination",
    "Component",
    "Corpus",
    "Dataset",
    "Documents",
    "Evaluator",
    "Features",
    "InputError",
    "Location",
    "Part",
    "Preprocessor",
    "Register",
    "Rows",
    "SklearnEvaluator",
    "SklearnVectorizer",
    "Texts",
    "Tokenizer",
    "Training",
    "Vectorizer",
    "Vocabulary",
    "WordFeatures",
    "WordVectors",
    "cached",
    "declared_options",
    "fetch",
    "hookimpl",
    "is_supervised",
    "option",
    "preprocess",
    "unknown",
]
