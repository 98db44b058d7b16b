"""A study file, expanded into the cells of its tables.

A grid's keys may stand at the top, in a table or in a row, and the innermost counts.
"""

import tomllib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from math import prod
from pathlib import Path

from workbench.analysis.matrix import TIMES, short
from workbench.catalog import specs
from workbench.errors import InputError, unknown
from workbench.experiment.planning import check_seed, metric_name
from workbench.experiment.study import Recipe
from workbench.studies.fields import AXES, Section, Term, at, fill, refuse_above_limit
from workbench.studies.published import published as figures

BY_EPOCH = ("best_epoch", "seconds_to_best", "epoch_seconds")
OF_TEXT = ("mean_length", "n_words")
VALUES = ("score", "error", *TIMES, "peak_mb", *BY_EPOCH, *OF_TEXT)

_GRID = (*AXES, "seed", "metric", "label")
_LAYOUT = ("value", "published", "baseline", "margins", "curve")
_TABLE = (*_GRID, *_LAYOUT, "name", "notes", "rows")
_TOP = (*_TABLE, "summary", "tables", "when", "vectors", "advice", "folder")


@dataclass(frozen=True)
class Layout:
    """How one of a study's tables is shown. Its columns are data sets."""

    name: str = ""
    notes: str = ""
    value: str = "score"
    published: tuple[str, ...] = ()
    """The published tables whose figures stand beside ours."""
    baseline: str = ""
    """The row that the others are shown as differences from."""
    margins: bool = False
    """Whether to add the mean of each row and column."""
    curve: str = ""
    """An option of the data set or protocol to plot the value against."""
    rows: tuple[str, ...] = ()
    """All of them, however the study is narrowed."""


@dataclass(frozen=True)
class Cell:
    recipe: Recipe
    column: str
    places: Mapping[str, str]
    """Where the file sets each axis."""


@dataclass(frozen=True)
class Advice:
    """Makes a study end in a recommendation."""

    seconds: int
    always: tuple[str, ...]
    """The rows that finish whatever the time. The first is the one to beat."""


@dataclass(frozen=True)
class Definition:
    name: str
    text: str
    summary: str
    notes: str
    layouts: tuple[Layout, ...]
    cells: tuple[Cell, ...]
    vectors: Mapping[str, str]
    """Catalogue files in order of preference, each with the name that `pretrained` gives it."""
    advice: Advice | None

    @classmethod
    def parse(
        cls, text: str, name: str, folder: Path = Path(), datasets: Sequence[str] = ()
    ) -> "Definition":
        """`datasets` are added to those at the top of the file."""
        try:
            top = Section(tomllib.loads(text), _TOP)
        except tomllib.TOMLDecodeError as error:
            raise InputError(f"This is not valid TOML: {error}.") from None
        grid = _Grid(top, folder / top.one("folder", ""), datasets)
        layouts: dict[str, Layout] = {}
        cells: list[Cell] = []
        for table in top.sections("tables", _TABLE) or [top]:
            layout = _layout(table, top)
            if layout.name in layouts:
                raise InputError(f"{table.where('name')}: Give each table a name of its own.")
            own = grid.cells(table, layout)
            layouts[layout.name] = replace(layout, rows=tuple({c.recipe.label: 0 for c in own}))
            # A transfer matrix has no diagonal.
            cells += (cell for cell in own if source_of(cell.recipe) != cell.recipe.dataset)
        grid.check_when(cells)
        if grid.used_folder and "folder" not in top:  # so that the stored text still finds them
            import tomli_w

            text = tomli_w.dumps({"folder": str(folder.resolve())}) + text
        vectors = {
            file: str(called) for file, called in top.one("vectors", dict[str, str]()).items()
        }
        about = top.one("summary", ""), top.one("notes", "")
        return cls(
            top.one("name", name), text, *about, tuple(layouts.values()), tuple(cells), vectors,
            _advice(top, cells),
        )  # fmt: skip


def source_of(recipe: Recipe) -> str | None:
    """The data set that a transfer run is fitted on."""
    source = specs.parse(recipe.protocol)[1].get("source")
    return source and specs.unnest(source)


class _Grid:
    def __init__(self, top: Section, folder: Path, datasets: Sequence[str]) -> None:
        self._top, self._folder, self._count = top, folder, 0
        distinct = len({*map(short, datasets)}) == len({*datasets})
        self._added = [Term(spec, short(spec) if distinct else spec) for spec in datasets]
        when = top.one("when", dict[str, object]())
        listed = Section(when, when, "when")
        self._when = {name: listed.sections(name, AXES[2:])[0] for name in when}
        self.used_folder = False

    def cells(self, table: Section, layout: Layout) -> list[Cell]:
        top = self._top
        rows = (table if "rows" in table else top).sections("rows", _GRID) or [table]
        runs = [(row, *run) for row in rows for run in self._runs((row, table, top))]
        varying = [
            axis
            for axis in AXES[2:]
            if len({(terms["dataset"].spec, terms[axis].spec) for _, terms, _, _ in runs})
            > len({terms["dataset"].spec for _, terms, _, _ in runs})
        ]
        plain = "  ".join(f"{{{axis}}}" for axis in ("vectorizer", *varying))
        cells: dict[tuple[str, str, int], Cell] = {}
        for row, terms, metric, seed in runs:
            labelling = _innermost("label", (row, table, top))
            with at(labelling.where("label")):
                label = fill(labelling.one("label", plain), {a: t.shown for a, t in terms.items()})
            named = {axis: term.spec for axis, term in terms.items()}
            recipe = Recipe(**named, metric=metric, seed=seed, label=label, table=layout.name)
            cell = Cell(recipe, terms["dataset"].shown, {a: t.place for a, t in terms.items()})
            if cells.setdefault((label, cell.column, seed), cell).recipe != recipe:
                raise InputError(
                    f'{row.place or "label"}: Two runs share the row "{label}" and the column '
                    f'"{cell.column}". Put what varies in the name, as in "{{evaluator}}".'
                )
        labels = {label for label, _, _ in cells}
        if layout.baseline and labels and layout.baseline not in labels:
            with at(table.where("baseline")):
                raise unknown("row", layout.baseline, labels)
        return list(cells.values())

    def check_when(self, cells: Sequence[Cell]) -> None:
        names = {cell.recipe.dataset.partition(":")[0] for cell in cells}
        for name, section in self._when.items():
            if names and name not in names:
                with at(section.place):
                    raise unknown("data set of this study", name, names)

    def _runs(self, chain: Sequence[Section]) -> Iterator[tuple[dict[str, Term], str | None, int]]:
        seeds = [_seed(*each) for each in _innermost("seed", chain).each("seed", int)]
        seeds = seeds or [Recipe.seed]
        measuring = _innermost("metric", chain)
        metric = measuring.one("metric", "")
        with at(measuring.where("metric")):
            metric = metric and metric_name(metric)
        if "vectorizer" not in _innermost("vectorizer", chain):
            raise InputError(f'{chain[0].where("vectorizers")}: Name at least one, as in ["bow"].')
        listing = _innermost("dataset", chain)
        datasets = [self._located(term) for term in listing.terms("dataset")]
        for dataset in datasets + self._added * (listing is self._top):
            special = self._when.get(dataset.spec.partition(":")[0])
            scopes = (special, *chain) if special else chain
            axes = [_innermost(axis, scopes).terms(axis) or [_default(axis)] for axis in AXES[1:]]
            axes[-1] = [self._with_source_located(protocol) for protocol in axes[-1]]
            self._count += prod(map(len, axes)) * len(seeds)
            refuse_above_limit(self._count)
            for terms, seed in product(product(*axes), seeds):
                yield dict(zip(AXES, (dataset, *terms), strict=True)), metric or None, seed

    def _located(self, term: Term) -> Term:
        """A data set's relative paths start at the study file, wherever the command is run."""

        def locate(path: str) -> str:
            if ("/" in path or "." in path) and not path.startswith(("/", "~")):
                self.used_folder = True
                return str((self._folder / path).resolve())
            return path

        with at(term.place):
            name, options = specs.parse(term.spec)
        for key in options.keys() & {"path", "test", "dev", "unlabelled"}:
            options[key] = specs.quote(locate(specs.unquote(options[key])))
        return replace(term, spec=specs.write(locate(name), options))

    def _with_source_located(self, protocol: Term) -> Term:
        with at(protocol.place):
            name, options = specs.parse(protocol.spec)
        if "source" not in options:
            return protocol
        source = self._located(replace(protocol, spec=specs.unnest(options["source"])))
        return replace(
            protocol, spec=specs.write(name, options | {"source": specs.nest(source.spec)})
        )


def _innermost(key: str, chain: Sequence[Section]) -> Section:
    return next((section for section in chain if key in section), chain[-1])


def _seed(place: str, seed: int) -> int:
    with at(place):
        check_seed(seed)
    return seed


def _default(axis: str) -> Term:
    return Term(getattr(Recipe, axis), getattr(Recipe, axis))


def _layout(table: Section, top: Section) -> Layout:
    value, published, baseline, margins, curve = (_innermost(key, (table, top)) for key in _LAYOUT)
    layout = Layout(
        *(("", "") if table is top else (table.one("name", ""), table.one("notes", ""))),
        value.one("value", Layout.value),
        tuple(name for _, name in published.each("published", str)),
        baseline.one("baseline", ""),
        margins.one("margins", False),
        curve.one("curve", ""),
    )
    if layout.value not in VALUES:
        with at(value.where("value")):
            raise unknown("value", layout.value, VALUES)
    with at(published.where("published")):
        figures(layout.published)
    return layout


def _advice(top: Section, cells: Sequence[Cell]) -> Advice | None:
    for advice in top.sections("advice", ("seconds", "always")):
        labels = {cell.recipe.label for cell in cells}
        always = advice.each("always", str)
        if not always:
            raise InputError(f"{advice.where('always')}: Name at least the row to beat.")
        for place, label in always:
            if labels and label not in labels:
                with at(place):
                    raise unknown("row", label, labels)
        return Advice(advice.one("seconds", 90), tuple(label for _, label in always))
    return None
