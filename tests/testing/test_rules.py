"""Each class here has one fault, which the check must catch under the right rule."""

import os
import sys
import threading
from dataclasses import replace

import numpy as np
import pytest

from tests.authoring import command, write_plugin
from workbench.api import Corpus, Dataset, Evaluator, Preprocessor, Vectorizer, option
from workbench.testing import check_plugin, examine

FAULTS = []


def breaks(rule, advice):
    def note(cls):
        FAULTS.append(pytest.param(cls, rule, advice, id=cls.__name__))
        return cls

    return note


class Lengths(Vectorizer):
    name = "lengths"

    def transform(self, docs):
        return self.values(docs)[:, None]

    def values(self, docs):
        return docs.lengths


@breaks("valid result", "one row a document")
class Flat(Lengths):
    def transform(self, docs):
        return docs.lengths


@breaks("valid result", "test_rules.py, line")
class Exits(Lengths):
    def fit(self, docs):
        sys.exit(1)


@breaks("same width", "Settle the width in fit")
class Widens(Lengths):
    def transform(self, docs):
        return np.ones((len(docs), 1 + (len(docs) == 1)))


@breaks("empty document", "NaN or infinity")
class Divides(Lengths):
    def values(self, docs):
        return np.where(docs.lengths, 1, np.nan)


@breaks("unknown words", "KeyError")
class Forgets(Lengths):
    def values(self, docs):
        return np.array([{True: 1}["qzxv" not in tokens] for tokens in docs])


@breaks("any batch", "Learn statistics in fit")
class Centres(Lengths):
    def values(self, docs):
        return docs.lengths - docs.lengths.mean()


@breaks("repeats for a seed", "self.seed")
class Unseeded(Lengths):
    def fit(self, docs):
        self.weights_ = np.random.default_rng().normal(size=8)

    def transform(self, docs):
        return np.outer(docs.lengths, self.weights_)


@breaks("saving", "cannot be saved")
class Locks(Lengths):
    def fit(self, docs):
        self.lock_ = threading.Lock()


@breaks("saving", "attributes of self")
class LosesState(Lengths):
    scale_ = 1

    def fit(self, docs):
        self.scale_ = 2

    def values(self, docs):
        return self.scale_ * docs.lengths

    def __getstate__(self):
        return {"seed_": self.seed}


@breaks("input unchanged", "Copy it")
class Scribbles(Lengths):
    def fit(self, docs):
        docs.words.reverse()


@breaks("transform_only", "depends on scale")
class Peeks(Lengths):
    scale: int = option(1, transform_only=True)

    def fit(self, docs):
        self.scale_ = self.scale

    def values(self, docs):
        return self.scale_ * docs.lengths


class Same(Preprocessor):
    name = "same"

    def word(self, word):
        return word


@breaks("valid result", "one for each")
class DropsRows(Same):
    def process(self, docs):
        return docs.take([0])


@breaks("any batch", "its neighbours")
class DropsRare(Same):
    def process(self, docs):
        counts = dict(zip(docs.words, docs.word_counts(), strict=True))
        return docs.map_words(lambda word: [word] if counts[word] > 1 else [])


@breaks("repeats for a seed", r"hash()")
class Hashes(Same):
    def word(self, word):
        return str(hash((word, os.getpid())))


class Votes(Evaluator):
    name = "votes"
    takes = "dense"

    def fit(self, train):
        self.means_ = train.features.T @ np.eye(train.n_classes)[train.labels]
        self.means_ -= self.means_.mean(axis=1, keepdims=True)

    def predict_proba(self, features):
        return np.eye(self.means_.shape[1])[(features @ self.means_).argmax(axis=1)]


@breaks("valid result", "sum to 1")
class Scores(Votes):
    def predict_proba(self, features):
        return 2 * super().predict_proba(features)


@breaks("learns", "Column c must be class c")
class Shuffles(Votes):
    def predict_proba(self, features):
        return np.roll(super().predict_proba(features), 1, axis=1)


@breaks("class missing", "train.n_classes")
class CountsClasses(Votes):
    def fit(self, train):
        seen, labels = np.unique(train.labels, return_inverse=True)
        super().fit(replace(train, labels=labels, n_classes=len(seen)))


@breaks("input unchanged", "Copy it")
class Scales(Votes):
    def fit(self, train):
        train.features[:] *= 2
        super().fit(train)


class Fixed(Dataset):
    name = "fixed"

    def load(self):
        return Corpus([f"text {self.mark()} {n}" for n in range(20)], ["a", "b"] * 10)

    def mark(self):
        return ""


@breaks("valid corpus", "labels")
class Ragged(Fixed):
    def load(self):
        return replace(super().load(), labels=["a", "b"])


@breaks("repeats for a seed", "differed")
class Drifts(Fixed):
    def mark(self):
        return os.getpid()


@pytest.mark.parametrize("cls", [Lengths, Same, Votes, Fixed])
def test_without_the_fault_all_is_well(cls, child):
    found = examine(cls, child=child)
    assert not found.failures, found
    assert min(found.speeds.values()) > 0


@pytest.mark.parametrize(("cls", "rule", "advice"), FAULTS)
def test_a_fault_is_caught_and_explained(cls, rule, advice, child):
    first = examine(cls, child=child).failures[0]
    assert rule in first.rule
    assert advice in first.problem


def test_from_pytest_a_fault_is_an_assertion_error():
    with pytest.raises(AssertionError, match=r"(?s)lengths breaks.*FAIL.*depends on scale"):
        check_plugin(Peeks, scale=3)


def test_the_command_survives_a_crash_and_names_the_rule(workspace):
    body = """
    class Mine(Vectorizer):
        name = "mine"
        def transform(self, docs):
            return docs.lengths[:, None] if docs.lengths.all() else os.kill(os.getpid(), 9)
    """
    write_plugin(workspace, "mine", body, vectorizers="Mine")
    report = command("plugins", "check", "mine", status=1).stdout
    assert "FAIL  takes an empty document" in report
    assert "SIGKILL" in report
