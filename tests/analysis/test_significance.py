"""False alarms and power, in a seeded simulation."""

from dataclasses import replace

import pytest

from benchmarks.significance import CASES, rates


@pytest.mark.parametrize(
    "name",
    [
        "10 folds",
        pytest.param("10 folds, macro-F1", marks=pytest.mark.slow),
        pytest.param("McNemar, equal models", marks=pytest.mark.slow),
        pytest.param("bootstrap, equal models", marks=pytest.mark.slow),
    ],
)
def test_equal_methods_are_rarely_told_apart_and_a_real_gap_usually_is(name):
    case = CASES[name]
    # Two standard errors above 5%, for this many trials.
    assert rates(replace(case, gap=0), 400)[0] <= 0.072
    assert rates(case, 100)[2] >= 0.8
