from types import SimpleNamespace

import pytest

from workbench.store.records import Epoch
from workbench.tui.widgets.cells import plain
from workbench.tui.widgets.curves import MEASURES, History


def test_a_stopped_fold_stays_in_the_mean_and_a_slow_one_does_not():
    scores = {0: [0.9], 1: [0.5, 0.6], 2: [0.1]}
    epochs = [
        Epoch("run", fold, "evaluator", "mlp", epoch, 2.0, score, None, None, None, {})
        for fold in scores
        for epoch, score in enumerate(scores[fold], 1)
    ]
    folds = [
        SimpleNamespace(fold=fold, status=status, accuracy=final)
        for fold, status, final in [(0, "done", 0.9), (1, "running", None), (2, "running", None)]
    ]
    history = History(epochs, folds, MEASURES[0])
    assert history.points(by_seconds=True) == [(2, pytest.approx(50)), (4, pytest.approx(75))]
    sheet = history.sheet()
    assert [list(map(plain, row.cells)) for row in (*sheet.rows, *sheet.foot)] == [
        ["1", "50.0", "90.0", "50.0", "10.0"],
        ["2", "75.0", '"', "60.0", ""],
        ["final", "90.0", "90.0", "", ""],
    ]
