import numpy as np
import pytest
from scipy.sparse import csr_array

from workbench.api import Training
from workbench.api.component import Context


class Listener(Context):
    def __init__(self):
        super().__init__(seed=1)
        self.epochs, self.recorded = [], {}

    def epoch(self, sender, epoch, epochs, values):
        self.epochs.append(values)

    def record(self, values):
        self.recorded |= values


@pytest.fixture
def run():
    listener = Listener()
    with listener.active():
        yield listener


@pytest.fixture
def problem():
    """Noisy counts whose rates depend on the class: a `Training`, test rows and their labels."""

    def make(classes=2, sparse=True, rows=400, width=30, signal=0.5, shares=None, **details):
        rng = np.random.default_rng(0)
        rates = 0.3 * np.exp(signal * rng.normal(size=(classes, width)))
        labels = rng.choice(classes, rows + 1000, p=shares).astype(np.int32)
        x = rng.poisson(rates[labels]).astype(np.float32)
        x = csr_array(x) if sparse else x
        details = {"n_classes": classes, "folds": (np.arange(rows) % 10).astype(np.int8)} | details
        return Training(x[:rows], labels[:rows], **details), x[rows:], labels[rows:]

    return make
