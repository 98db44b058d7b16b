"""A workspace plugin whose runs take no time and give the same scores everywhere."""

import os
import random
import time
import zlib
from pathlib import Path
from typing import Literal

import numpy as np

from workbench.api import Corpus, Dataset, Evaluator, Vectorizer, hookimpl, option

TOPICS = {
    "billing": "invoice refund charge card price account",
    "login": "password reset locked email code account",
    "shipping": "parcel late courier address lost refund",
}
FILLER = "please my the is help again today with not a why still thanks it was urgent"


class Tickets(Dataset):
    """Made-up support tickets, by topic."""

    name = "tickets"
    seed_of_texts: int = 0

    def load(self):
        rng = random.Random(self.seed_of_texts)
        labels = [*TOPICS] * 60

        def pick(words):
            return words.split()[int(rng.random() * len(words.split()))]

        texts = [
            " ".join(pick(TOPICS[label] if rng.random() < 0.3 else FILLER) for _ in range(7))
            for label in labels
        ]
        return Corpus(texts, labels)

    def files(self):
        return []


class Hashed(Vectorizer):
    """Words, hashed into columns."""

    name = "hashed"
    size: int = option(64, "How many columns.", ge=1)
    count: Literal["once", "each"] = option("once", "How a repeated word counts.")

    def fit(self, docs):
        pass

    def transform(self, docs):
        rows = np.zeros((len(docs), self.size))
        for row, tokens in zip(rows, docs, strict=True):
            for token in set(tokens) if self.count == "once" else tokens:
                row[zlib.crc32(token.encode()) % self.size] += 1
        return rows


class Letters(Vectorizer):
    """How often each letter occurs."""

    name = "letters"

    def fit(self, docs):
        pass

    def transform(self, docs):
        letters = "abcdefghijklmnopqrstuvwxyz"
        return np.array([[text.count(each) / 3 for each in letters] for text in docs.texts])


class Length(Vectorizer):
    """How long a document is."""

    name = "length"

    def fit(self, docs):
        pass

    def transform(self, docs):
        return np.array([[len(text) / 40] for text in docs.texts])


class Softmax(Evaluator):
    """Softmax regression, by gradient descent."""

    name = "softmax"
    gated: bool = option(False, "Wait after epoch 2 while the workspace has a file called gate.")
    fail: bool = False

    def fit(self, train):
        self.centre_ = train.features.mean(axis=0)
        self.weights_ = np.zeros((train.features.shape[1], train.n_classes))
        wanted = np.eye(train.n_classes)[train.labels]
        for epoch in range(1, 7):
            error = self.predict_proba(train.features) - wanted
            self.weights_ -= 4 * (train.features - self.centre_).T @ error / len(error)
            self.report(epoch, 6, loss=np.mean(error**2))
            while self.gated and epoch == 2 and Path(os.environ["WORKBENCH_HOME"], "gate").exists():
                time.sleep(0.02)
        if self.fail:
            print("[/log] \x1b]0;owned\x07")
            raise ValueError("[/oops] \x1b[2J 💥 שלום")

    def predict_proba(self, features):
        odds = np.exp((features - self.centre_) @ self.weights_)
        return odds / odds.sum(axis=1, keepdims=True)


@hookimpl
def register_datasets(register):
    register(Tickets)


@hookimpl
def register_vectorizers(register):
    for each in (Hashed, Letters, Length):
        register(each)


@hookimpl
def register_evaluators(register):
    register(Softmax)
