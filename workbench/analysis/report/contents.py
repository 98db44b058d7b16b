"""All that a report is made from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from workbench.analysis.comparison import Comparison
from workbench.analysis.report.epochs import Point
from workbench.analysis.report.sheets import Sheet
from workbench.store.records import Detail, Run

if TYPE_CHECKING:
    from workbench.analysis.profile import Profile


@dataclass(frozen=True)
class Projection:
    points: Sequence[Sequence[float]]
    labels: Sequence[str]
    shares: Sequence[float]
    """Of the variance, for each axis."""


@dataclass(frozen=True)
class Section:
    """A table and what its figures need. Mappings are by run id."""

    sheet: Sheet
    comparison: Comparison | None
    fold_scores: Mapping[str, Sequence[float]]
    curves: Mapping[str, Sequence[Point]]


@dataclass(frozen=True)
class Contents:
    name: str
    summary: str
    notes: str
    definition: str
    sections: Sequence[Section]
    details: Mapping[Run, Detail]
    profiles: Mapping[str, "Profile"]
    """By data set."""
    projections: Mapping[str, Projection]
    """By data set and method."""
    problems: Sequence[str]
    """What had to be left out, and why."""
