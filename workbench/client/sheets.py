"""Filling a study's tables from the runs that are stored under its name."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from statistics import fmean, stdev

from workbench.analysis.matrix import Matrix
from workbench.analysis.pairing import marks
from workbench.analysis.report import epochs
from workbench.analysis.report.sheets import Entry, Sheet
from workbench.client import datasets
from workbench.client.client import Client
from workbench.client.departures import Departures
from workbench.client.estimates import planned_time
from workbench.errors import InputError, PluginError
from workbench.experiment.study import Recipe
from workbench.isolated import Progress
from workbench.store.records import Run
from workbench.studies.definition import BY_EPOCH, OF_TEXT, Cell, Definition, Layout
from workbench.studies.loading import runs_of, uses_vectors, vectors_at_hand
from workbench.studies.published import published
from workbench.text import counted

Place = tuple[str, str]


class Filler:
    def __init__(
        self, client: Client, definition: Definition, among: Collection[str] | None = None
    ) -> None:
        """`among` limits it to these run ids."""
        self._client, self._definition, self._store = client, definition, client.store
        self._choose = cache(client.manifest().choose)
        self._departures = Departures(client).of
        self._profile = cache(
            lambda spec, chain: datasets.overview(client, spec, chain=chain).profile
        )
        runs = {run.run_id: run for run in self._store.runs(study=definition.name)}
        self._filed: dict[tuple[str, str, str], list[Run]] = defaultdict(list)
        for member in self._store.members(definition.name):
            if (run := runs.get(member.run_id)) and (among is None or run.run_id in among):
                self._filed[member.part, member.label, run.dataset].append(run)
        self._shown_in: dict[Recipe, dict[Place, None]] = defaultdict(dict)
        for recipe in (cell.recipe for cell in definition.cells):
            self._shown_in[_work(recipe)][recipe.table, recipe.label] = None
        self._estimates: dict[Recipe, float] = {}
        self._guessed: set[Recipe] = set()

    def runs(self, cell: Cell) -> list[Run]:
        """Its own, and those of the other tables' cells that ask for the same work."""
        dataset = cell.recipe.dataset
        with suppress(InputError):  # the file may be gone, and its results are still ours
            dataset = self._choose("dataset", dataset).spec
        places = self._shown_in[_work(cell.recipe)]
        return list({run: None for at in places for run in self._filed.get((*at, dataset), [])})

    def estimate(self, progress: Progress | None = None) -> Iterator[str]:
        """Plan the cells that have no finished run, and say why any could not be."""
        missing: dict[str, list[Cell]] = defaultdict(list)
        problems: dict[str, None] = {}
        unfetched = self._definition.vectors and not vectors_at_hand(self._definition)
        for cell in self._definition.cells:
            if any(run.status == "done" for run in self.runs(cell)):
                continue
            try:
                self._choose("vectorizer", cell.recipe.vectorizer)
                if unfetched and uses_vectors(cell.recipe):
                    raise InputError("A report does not download word vectors.")
                missing[cell.recipe.dataset].append(cell)
            except InputError as error:
                problems[f"No estimates for {cell.recipe.label}: {error}"] = None
        yield from problems
        for dataset, cells in missing.items():
            study = runs_of(replace(self._definition, cells=tuple(cells)))
            try:
                planned = self._client.plan(study, progress)
            except (InputError, PluginError) as error:
                yield f"No estimates for {dataset}: {error}"
                continue
            estimate = planned_time(self._client, planned, shared=False)
            slots = {_slot(run.recipe): run.plan.run_id for run in planned.runs}
            self._estimates |= {slot: estimate.by_run[run_id] for slot, run_id in slots.items()}
            self._guessed |= {slot for slot, run_id in slots.items() if run_id in estimate.guessed}

    def sheets(self) -> list[Sheet]:
        by_place: dict[str, dict[Place, list[Cell]]] = defaultdict(lambda: defaultdict(list))
        for cell in self._definition.cells:
            by_place[cell.recipe.table][cell.recipe.label, cell.column].append(cell)
        return [
            self._sheet(layout, {at: self._entry(layout, each) for at, each in places.items()})
            for layout in self._definition.layouts
            if (places := by_place.get(layout.name))
        ]

    def unlisted(self) -> list[Sheet]:
        """The runs that belong to no table of the definition, as those of a named grid do."""
        listed = {layout.name for layout in self._definition.layouts}
        parts: dict[str, dict[Run, str]] = defaultdict(dict)
        for (part, label, _), runs in self._filed.items():
            if part not in listed:
                parts[part] |= {run: label for run in runs if run.status == "done"}
        sheets = []
        for part, labels in parts.items():
            entries = {
                (labels[run] or row, column): self._measured(Layout(), [run])
                for (row, column), run in reversed([*Matrix.of(list(labels)).cells.items()])
            }
            sheets += [self._sheet(Layout(part), entries)] * bool(entries)
        return sheets

    def _sheet(self, layout: Layout, entries: dict[Place, Entry]) -> Sheet:
        if layout.value in ("score", "error") and not layout.baseline:
            alone = _fullest({at: entry.runs[0] for at, entry in entries.items() if entry.runs})
            rows, columns = (tuple({at[side]: None for at in alone}) for side in (0, 1))
            several_seeds = any(len(entry.runs) > 1 for entry in entries.values())
            found = (
                {} if several_seeds else marks(self._store, Matrix(rows, columns, alone, "score"))
            )
            for at, run in alone.items():
                entries[at] = replace(entries[at], mark=found.get(run.run_id))
        return Sheet.of(layout, entries, published(layout.published))

    def _entry(self, layout: Layout, cells: Sequence[Cell]) -> Entry:
        """`cells` differ only in their seed."""
        recipe = cells[0].recipe
        runs = sorted(self.runs(cells[0]), key=lambda run: run.queued_at, reverse=True)
        done = [run for run in runs if run.status == "done"]
        if not done:
            known = [self._estimates.get(_slot(cell.recipe)) for cell in cells]
            status = runs[0].status if runs and runs[0].status != "cancelled" else "not run"
            seconds = sum(filter(None, known)) or None
            return Entry(status=status, estimate=seconds, guessed=_slot(recipe) in self._guessed)
        # Of the runs on the latest data, the one that is nearest to what the study asks for.
        best = max(
            (run for run in done if run.data_key == done[0].data_key),
            key=lambda run: (run.n_documents, run.n_folds, -len(self._departures(recipe, run))),
        )
        seeds = {run.seed: run for run in reversed(done) if _method(run) == _method(best)}
        entry = self._measured(layout, list(seeds.values()))
        departures = [] if layout.value in OF_TEXT else self._departures(recipe, best)
        if len(seeds) != len(cells):
            departures.append(counted(len(seeds), "seed"))
        return replace(entry, departures=tuple(departures))

    def _measured(self, layout: Layout, runs: Sequence[Run]) -> Entry:
        values = [value for run in runs if (value := self._value(layout.value, run)) is not None]
        spread = None
        if layout.value in ("score", "error") and values:
            spread = (
                stdev(values) if len(values) > 1 else runs[0].score_std and 100 * runs[0].score_std
            )
        n_train = self._store.folds(runs[0].run_id)[0].n_train if layout.curve else None
        mean, leaky = fmean(values) if values else None, any(run.leaky for run in runs)
        return Entry(tuple(runs), mean, spread, n_train=n_train, leaky=leaky)

    def _value(self, value: str, run: Run) -> float | None:
        if value in BY_EPOCH:
            return epochs.summary(epochs.curve(self._store, run), value)
        if value in OF_TEXT:
            with suppress(InputError):  # the data may be gone
                return getattr(self._profile(run.dataset, run.preprocessor), value)
            return None
        if value in ("score", "error"):
            return (
                None
                if run.score is None
                else 100 * (run.score if value == "score" else 1 - run.score)
            )
        return getattr(run, value)


def _fullest(runs: dict[Place, Run]) -> dict[Place, Run]:
    """Those with their column's most documents and folds. The best of the rest is no winner."""
    sizes = {at: (run.n_documents, run.n_folds) for at, run in runs.items()}
    most = {at[1]: size for at, size in sorted(sizes.items(), key=lambda pair: pair[1])}
    return {at: run for at, run in runs.items() if sizes[at] == most[at[1]]}


def _work(recipe: Recipe) -> Recipe:
    return replace(recipe, table="", label="", seed=0)


def _method(run: Run) -> tuple[str, ...]:
    return run.data_key, run.version, run.metric


def _slot(recipe: Recipe) -> Recipe:
    """What identifies a cell's run, whichever vectors stand in."""
    return Recipe(recipe.dataset, "", seed=recipe.seed, label=recipe.label, table=recipe.table)
