"""Intervals and paired tests, in plain Python so that a matrix can mark its ties at once.

Importing `scipy.stats` takes longer than printing any matrix. Tests hold these equal to it.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from statistics import NormalDist

ALPHA = 0.05
_Z = NormalDist().inv_cdf(1 - ALPHA / 2)

Interval = tuple[float, float]


@dataclass(frozen=True)
class Difference:
    """The first method's score less the second's, its 95% interval, and a two-sided p-value."""

    value: float
    interval: Interval
    p: float


def corrected_error(values: Sequence[float], overlap: float) -> float:
    """The standard error of a mean over folds that share training rows (Nadeau and Bengio 2003).

    `overlap` is the number of test rows over the number of training rows.
    """
    count = len(values)
    mean = math.fsum(values) / count
    variance = math.fsum((value - mean) ** 2 for value in values) / (count - 1)
    return math.sqrt(variance * (1 / count + overlap))


def corrected_t(differences: Sequence[float], overlap: float, step: float = 0) -> Difference:
    """The corrected resampled t-test.

    Scores move in steps of one document, so a few folds can differ by just the same amount. That
    is no certainty: the error is at least that of rounding to `step`.
    """
    count = len(differences)
    mean = math.fsum(differences) / count
    rounding = step * math.sqrt((1 / count + overlap) / 12)
    error = max(corrected_error(differences, overlap), rounding)
    reach = t_critical(count - 1) * error
    p = t_tails(mean / error, count - 1) if error else float(mean == 0)
    return Difference(mean, (mean - reach, mean + reach), p)


def mcnemar(only_first: int, only_second: int, total: int) -> Difference:
    """McNemar's exact test, from the documents that only one of two methods gets right.

    The interval is Bonett and Price's (2012) adjusted Wald interval.
    """
    count = only_first + only_second
    ways = math.lgamma(count + 1) - count * math.log(2)
    tail = math.fsum(
        math.exp(ways - math.lgamma(k + 1) - math.lgamma(count - k + 1))
        for k in range(min(only_first, only_second) + 1)
    )
    first, second = (only_first + 1) / (total + 2), (only_second + 1) / (total + 2)
    reach = _Z * math.sqrt((first + second - (first - second) ** 2) / (total + 2))
    interval = first - second - reach, first - second + reach
    return Difference((only_first - only_second) / total, interval, min(2 * tail, 1))


def wilson(share: float, total: int) -> Interval:
    extra = _Z**2 / total
    centre = (share + extra / 2) / (1 + extra)
    reach = math.sqrt(extra * share * (1 - share) + extra**2 / 4) / (1 + extra)
    return centre - reach, centre + reach


def holm(p_values: Sequence[float]) -> list[float]:
    """Each p-value, adjusted for all of them having been tried."""
    adjusted, highest = [0.0] * len(p_values), 0.0
    for done, place in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        adjusted[place] = highest = max(highest, min((len(p_values) - done) * p_values[place], 1))
    return adjusted


def t_tails(t: float, freedom: int) -> float:
    """P(|T| > |t|) under Student's distribution: Abramowitz and Stegun, 26.7.3 and 26.7.4."""
    angle, odd = math.atan(abs(t) / math.sqrt(freedom)), freedom % 2
    cosine = math.cos(angle)
    series, term = 0.0, cosine**odd
    for power in range(odd, freedom - 1, 2):
        series += term
        term *= cosine**2 * (power + 1) / (power + 2)
    inside = math.sin(angle) * series
    return max(1 - (2 / math.pi * (angle + inside) if odd else inside), 0)


@cache
def t_critical(freedom: int) -> float:
    """The t whose two tails hold `ALPHA`."""
    low, high = _Z, 16.0
    while high - low > 1e-10:
        middle = (low + high) / 2
        low, high = (middle, high) if t_tails(middle, freedom) > ALPHA else (low, middle)
    return high
