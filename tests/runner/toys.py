"""A workspace plugin whose runs cost next to nothing, and do what a test tells them to."""

import json
import os
import re
import signal
import socket
import time
from contextlib import suppress
from pathlib import Path

import numpy as np

from workbench.api import Corpus, Dataset, Evaluator, Vectorizer, hookimpl
from workbench.store import inbox
from workbench.store.messages import Finished


class Toy(Dataset):
    name = "toy"

    def load(self):
        rng = np.random.default_rng(0)
        labels = rng.integers(2, size=120)
        texts = [" ".join(f"w{n}" for n in rng.integers(9 + 3 * k, size=6)) for k in labels]
        return Corpus(texts, [str(label) for label in labels])

    def files(self):
        return []


class Tally(Vectorizer):
    name = "tally"
    variant: int = 0
    threads: int = 1
    seconds: float = 0.0

    def fit(self, docs):
        time.sleep(self.seconds)
        self.weights_ = np.random.default_rng([self.seed, self.variant]).normal(size=(12, 5))

    def transform(self, docs):
        return np.array([self.weights_[[int(word[1:]) for word in doc]].sum(0) for doc in docs])


class Nearest(Evaluator):
    """The nearest class mean. Each start and end of a fit is noted in the workspace's `trace`."""

    name = "nearest"
    tag: str = ""
    act: str = ""
    seconds: float = 0.0
    megabytes: int = 0

    def fit(self, train):
        home = Path(os.environ["WORKBENCH_HOME"])
        self.means_ = np.array([train.features[train.labels == k].mean(0) for k in (0, 1)])
        self.start_ = self._note(home, "start")
        self.report(1, 2, loss=1.0)
        ballast = b"x" * (self.megabytes << 20)
        time.sleep(self.seconds)
        if self.act:
            getattr(self, f"_{self.act}")(home)
        del ballast
        self.report(2, 2, loss=0.5)
        self._note(home, "end")

    def predict_proba(self, features):
        nearness = 1 / (1e-9 + np.linalg.norm(features[:, None] - self.means_, axis=2))
        return nearness / nearness.sum(axis=1, keepdims=True)

    def _note(self, home, what):
        note = {
            "what": what,
            "tag": self.tag,
            "task": f"{self!r} {self.means_.sum():.6f}",
            "pid": os.getpid(),
            "host": socket.gethostname(),
            "node": os.environ.get("SLURMD_NODENAME"),
            "job": os.environ.get("SLURM_JOB_ID"),
        }
        with (home.parent / "trace").open("a") as file:
            file.write(json.dumps(note) + "\n")
        return json.dumps(note)

    def _gate(self, home):
        """While `gate` exists, only the first fits to start pass: as many as it says."""
        earlier = (home.parent / "trace").read_text().rpartition(self.start_)[0].count('"start"')
        with suppress(FileNotFoundError):
            while earlier >= int((home.parent / "gate").read_text() or 0):
                time.sleep(0.05)

    def _linger(self, home):
        """The worker stops at the gate once it has posted its result."""
        post = inbox.post

        def lingering(workspace, message):
            post(workspace, message)
            if isinstance(message, Finished):
                self._gate(home)

        inbox.post = lingering

    def _hang(self, home):
        time.sleep(600)

    def _toil(self, home):
        end = time.monotonic() + 3
        while time.monotonic() < end:
            pass

    def _drowse(self, home):
        for step in range(15):
            time.sleep(0.2)
            self.progress("asking a server", step, 15)

    def _hog(self, home):
        re.match("(a+)+$", "a" * 60 + "b")  # never lets go of the GIL

    def _die(self, home):
        os.kill(os.getpid(), signal.SIGKILL)

    def _blurt(self, home):
        print("x" * 6 * 2**20)

    def _shout(self, home):
        self._blurt(home)
        while os.fstat(1).st_size > 2**21:  # what is printed during a cut can be lost
            time.sleep(0.05)
        print("last words")


@hookimpl
def register_datasets(register):
    register(Toy)


@hookimpl
def register_vectorizers(register):
    register(Tally)


@hookimpl
def register_evaluators(register):
    register(Nearest)
