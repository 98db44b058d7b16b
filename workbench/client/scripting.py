"""The Python API's functions. Work runs in the runner's processes, so no script needs a guard."""

import sys
import warnings
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any, overload

from workbench.analysis.matrix import Matrix
from workbench.analysis.tables import Table, to_markdown
from workbench.client import export
from workbench.client.client import Client
from workbench.errors import InputError
from workbench.experiment.study import Study
from workbench.export.card import ModelCard
from workbench.runner.placement import Placement
from workbench.store import console
from workbench.store.records import Run
from workbench.text import printable

Specs = str | Iterable[str]


class Results(Sequence[Run]):
    """Runs with their scores and costs. Printed, it is the result matrix."""

    def __init__(self, runs: Iterable[Run]) -> None:
        self._runs = list(runs)

    def records(self) -> list[dict[str, Any]]:
        return [asdict(run) for run in self]

    def to_pandas(self) -> Any:
        """A `DataFrame` with a row for each run. Needs pandas."""
        import pandas as pd

        return pd.DataFrame(self.records(), columns=[field.name for field in fields(Run)])

    def best(self) -> Run:
        """The highest-scoring run that is not leaky. It may lead by no more than chance."""
        scored = [run for run in self if run.score is not None and not run.leaky]
        if not scored:
            raise InputError("None of these runs has finished without a leak.")
        if len({(run.data_key, run.metric) for run in scored}) > 1:
            raise InputError(
                "Scores on different data sets or by different metrics cannot be ranked. "
                "Narrow them first, as in workbench.results(datasets=...)."
            )
        return max(scored, key=lambda run: run.score or 0)

    @overload
    def __getitem__(self, place: int) -> Run: ...
    @overload
    def __getitem__(self, place: slice) -> "Results": ...
    def __getitem__(self, place: int | slice) -> "Run | Results":
        return Results(self._runs[place]) if isinstance(place, slice) else self._runs[place]

    def __iter__(self) -> Iterator[Run]:
        return iter(self._runs)

    def __len__(self) -> int:
        return len(self._runs)

    def __repr__(self) -> str:
        return to_markdown(Table.of(Matrix.of(self._runs))) if self._runs else "No runs."


def run(
    study: str | Path | None = None,
    *,
    datasets: str | Path | Iterable[str | Path] = (),
    vectorizers: Specs = (),
    preprocessors: Specs = (),
    evaluators: Specs = (),
    protocols: Specs = (),
    metric: str | None = None,
    seeds: int | Iterable[int] = (),
    name: str = "",
    workers: int | None = None,
) -> Results:
    """Run a study, or every combination of these specs, and wait. Finished runs are free.

    What was detected or left out goes to standard error. A failed run gives a warning, and is
    among the results with its `error`. If this is interrupted the runs go on, and the same call
    picks them up again.
    """
    data = [str(each) for each in _several(datasets)]
    axes = [_several(axis) for axis in (vectorizers, preprocessors, evaluators, protocols)]
    numbers = [int(seed) for seed in _several(seeds)]
    if study is not None:
        from workbench import studies

        if any(axes) or metric or numbers or name:
            raise InputError("A study sets its own methods. Only datasets and workers go with it.")
        wanted = studies.load(study, data)
    elif data and axes[0]:
        wanted = Study.grid(data, axes[0], axes[1], axes[2], axes[3], metric, numbers, name)
    else:
        raise InputError('Name a study, or both datasets and vectorizers, as in vectorizers="bow".')
    if workers is not None and workers < 1:
        raise InputError(f"workers must be at least 1, not {workers}.")
    with Client() as client:
        client.on_notice = _say
        planned = client.plan(wanted)
        for note in planned.notes:
            _say(note)
        client.settle(client.submit(planned, Placement(workers=workers)))
        for _ in client.watch(planned.run_ids):
            pass
        found = {each.run_id: each for each in client.store.runs(planned.run_ids)}
    runs = Results(found[run_id] for run_id in planned.run_ids if run_id in found)
    failures = [f"{r.vectorizer} on {r.dataset} failed: {r.error}" for r in runs if r.error]
    for message in (*(f"Skipped: {reason}" for reason in planned.skipped), *failures):
        warnings.warn(message, stacklevel=2)
    return runs


def results(study: str | None = None, *, datasets: Specs = (), vectorizers: Specs = ()) -> Results:
    """The workspace's finished runs, or only those of a study, data sets or vectorizers."""
    from workbench.client.selection import narrowed

    with Client() as client:
        client.collect()
        runs = client.study_runs(study) if study else client.store.runs()
    done = [each for each in runs if each.status == "done"]
    return Results(narrowed(done, [str(d) for d in _several(datasets)], _several(vectorizers)))


def sql(query: str) -> list[dict[str, Any]]:
    """The rows of a read-only query."""
    with Client() as client:
        client.collect()
        answer = console.query(client.store.path, query)
    return [dict(zip(answer.columns, row, strict=True)) for row in answer.rows]


def export_model(run: Run | str, path: str | Path) -> ModelCard:
    """Refit a finished run on all labelled rows, and save it for `load_model`."""
    with Client() as client:
        return export.export_model(client, run if isinstance(run, str) else run.run_id, Path(path))


def _say(message: str) -> None:
    print(printable(message), file=sys.stderr)


def _several(values: Any) -> list[Any]:
    one = isinstance(values, str) or not isinstance(values, Iterable)
    return [values] if one else list(values)
