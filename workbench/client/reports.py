"""Gathering a study's report from the database and the cache. No run is queued."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from workbench.analysis.comparison import compare
from workbench.analysis.matrix import short
from workbench.analysis.report import epochs
from workbench.analysis.report.contents import Contents, Section
from workbench.analysis.report.sheets import Sheet
from workbench.client import datasets as inspecting
from workbench.client.client import Client
from workbench.client.selection import narrowed
from workbench.client.sheets import Filler
from workbench.errors import InputError, PluginError, unknown
from workbench.isolated import Progress
from workbench.store.records import Run
from workbench.studies import loading
from workbench.studies.definition import Definition, source_of
from workbench.studies.narrowing import narrow

_DATASETS_DRAWN = 12
_PROJECTIONS = 9
_REFIT_SECONDS = 20  # in all: features may have left the cache, and a report should be quick


def gather(
    client: Client,
    study: str,
    datasets: Sequence[str] = (),
    *,
    whole: bool = False,
    data_plots: bool = True,
    progress: Progress | None = None,
) -> Contents:
    """Without `whole` or `datasets`, it covers the data sets on which the study has any run."""
    client.collect()
    definition = _definition(client, study)
    runs = client.store.runs(study=definition.name)
    among = None
    if datasets and definition.cells:
        definition = replace(definition, cells=tuple(narrow(definition.cells, datasets)))
    elif datasets:
        among = [run.run_id for run in narrowed(runs, datasets)]
    elif not whole:
        definition = _begun(client, definition)
    if not (definition.cells or runs):
        raise InputError(f"{definition.name} has no runs yet. Start with `workbench run {study}`.")
    filler = Filler(client, definition, among)
    problems = list(filler.estimate(progress))
    sheets = [*filler.sheets(), *filler.unlisted()]

    @contextmanager
    def optional(what: str) -> Iterator[None]:
        try:
            yield
        except (InputError, PluginError) as error:
            problems.append(f"No {what}: {error}")

    shown = list(dict.fromkeys(run for sheet in sheets for run in sheet.runs))
    details = {run: client.store.detail(run.run_id) for run in shown}
    profiles, projections = {}, {}
    drawn = list(dict.fromkeys(run.dataset for run in shown)) if data_plots else []
    for dataset in drawn[:_DATASETS_DRAWN]:
        with optional(f"plots of {short(dataset)}"):
            profiles[short(dataset)] = inspecting.overview(
                client, dataset, progress=progress
            ).profile
    for title, run in _worth_projecting(sheets if data_plots else ()).items():
        with optional(f"PCA of {title}"):
            function = "workbench.analysis.projection:projection"
            projections[title] = client.isolated.call(function, details[run].plan)
    about = definition.name, definition.summary, definition.notes, definition.text
    sections = [_section(client, sheet) for sheet in sheets]
    return Contents(*about, sections, details, profiles, projections, problems)


def _definition(client: Client, study: str) -> Definition:
    """A name stands for the study as it was last run, and a file for what it now says."""
    stored = client.store.studies()
    if study in stored:
        name, text, folder = study, stored[study], Path()
    elif study in loading.built_in() or Path(study).suffix or Path(study).is_file():
        path = loading.locate(study)
        text, folder = loading.text_of(path), path.parent
        name = Definition.parse(text, path.stem, folder).name
    else:
        raise unknown("study", study, {*stored, *loading.built_in()})
    if not text:
        return Definition(name, "", "", "", (), (), {}, None)
    used = dict.fromkeys(run.dataset for run in client.store.runs(study=name))
    return replace(loading.with_datasets(text, name, folder, list(used)), name=name)


def _begun(client: Client, definition: Definition) -> Definition:
    filler = Filler(client, definition)
    begun = {cell.recipe.dataset for cell in definition.cells if filler.runs(cell)}
    begun |= {source_of(cell.recipe) or "" for cell in definition.cells if filler.runs(cell)}
    cells = (
        c for c in definition.cells if {c.recipe.dataset, source_of(c.recipe)} <= {*begun, None}
    )
    return replace(definition, cells=tuple(cells))


def _section(client: Client, sheet: Sheet) -> Section:
    store, layout, runs = client.store, sheet.layout, sheet.runs
    names = {run.run_id: row for (row, _), entry in sheet.entries.items() for run in entry.runs}
    scored = layout.value in ("score", "error") and not layout.baseline
    folds = {
        run.run_id: [
            100 * score for score, _, _ in store.fold_scores([run.run_id], run.metric)[run.run_id]
        ]
        for run in runs
        if scored
    }
    curves = {run.run_id: epochs.curve(store, run) for run in runs if layout.value == "best_epoch"}
    return Section(sheet, compare(store, runs, names=names) if scored else None, folds, curves)


def _worth_projecting(sheets: Sequence[Sheet]) -> dict[str, Run]:
    """The best run of each vectorizer on each data set, taking the data sets in turn."""
    best: dict[str, dict[str, tuple[str, Run]]] = {}
    cells = [
        (row, run)
        for sheet in sheets
        for (row, _), entry in sheet.entries.items()
        for run in entry.runs
        if not run.source_dataset and _refit_seconds(run) < _REFIT_SECONDS / 2
    ]
    for row, run in sorted(cells, key=lambda cell: -(cell[1].score or 0)):
        title = f"{short(run.dataset)}: {row}"
        best.setdefault(run.dataset, {}).setdefault(run.vectorizer.partition(":")[0], (title, run))
    turns = [(turn, pair) for each in best.values() for turn, pair in enumerate(each.values())]
    chosen: dict[str, Run] = {}
    for _, (title, run) in sorted(turns, key=lambda turn: turn[0]):
        seconds = sum(map(_refit_seconds, (run, *chosen.values())))
        if len(chosen) < _PROJECTIONS and seconds < _REFIT_SECONDS:
            chosen[title] = run
    return {title: chosen[title] for title in sorted(chosen)}


def _refit_seconds(run: Run) -> float:
    return (run.fit_seconds or 0) + (run.transform_seconds or 0)
