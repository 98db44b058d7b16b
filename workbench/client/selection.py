"""Picking stored runs by what a user would call them."""

from collections.abc import Sequence
from pathlib import Path

from workbench.analysis.matrix import short
from workbench.errors import unknown
from workbench.store.records import Run


def narrowed(
    runs: Sequence[Run], datasets: Sequence[str] = (), vectorizers: Sequence[str] = ()
) -> list[Run]:
    """The runs of these data sets and vectorizers, each given as a name, spec or path."""
    kept = list(runs)
    for field, what, wanted in (
        ("dataset", "data set", datasets),
        ("vectorizer", "vectorizer", vectorizers),
    ):
        if not wanted:
            continue
        names = {spec: _names(spec) for spec in {getattr(run, field) for run in runs}}
        chosen: set[str] = set()
        for name in wanted:
            asked = {name, str(Path(name).resolve())}
            found = {spec for spec in names if names[spec] & asked}
            if not found:
                raise unknown(f"{what} among the runs", name, map(short, names))
            chosen |= found
        kept = [run for run in kept if getattr(run, field) in chosen]
    return kept


def _names(spec: str) -> set[str]:
    return {form for whole in (spec, short(spec)) for form in (whole, whole.partition(":")[0])}
