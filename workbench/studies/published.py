"""Published figures, in their papers' units: per cent, points, seconds or counts."""

import csv
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from workbench.errors import unknown

PAPERS = {
    "stohler-2018": "Stohler (2018), Document Embedding Models - A Comparison with Bag-of-Words",
    "chen-2017": "Chen (2017), Efficient Vector Representation for Documents through Corruption, "
    "as presented in slides by Sarah Kim (2018)",
}


@dataclass(frozen=True)
class Published:
    figures: Mapping[tuple[str, str], float]
    """By row and column."""
    credits: tuple[str, ...]


def published(tables: Sequence[str]) -> Published:
    known = {line["table"] for line in _lines()}
    for table in {*tables} - known:
        raise unknown("published table", table, known)
    lines = [line for line in _lines() if line["table"] in tables]
    return Published(
        {(line["row"], line["column"]): float(line["value"]) for line in lines},
        tuple(dict.fromkeys(PAPERS[line["paper"]] for line in lines)),
    )


@cache
def _lines() -> list[dict[str, str]]:
    with Path(__file__).with_suffix(".csv").open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))
