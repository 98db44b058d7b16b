"""Running a part of a study, or a cheaper form of it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from workbench.catalog import specs
from workbench.errors import InputError, unknown
from workbench.experiment.study import Recipe
from workbench.studies.definition import Cell, source_of

_CHANGEABLE = ("vectorizer", "evaluator", "protocol")
_NESTING = ("parts", "vectorizer")


@dataclass(frozen=True)
class Changes:
    """What the command line changes in every run. Reports state it in each cell."""

    settings: Sequence[str] = ()
    """Each as `component.option=value`."""
    max_folds: int | None = None
    sample: int | None = None
    seeds: Sequence[int] = ()
    metric: str | None = None

    def apply(self, recipes: Sequence[Recipe]) -> list[Recipe]:
        changed = list(recipes)
        for setting in self.settings:
            target, equals, value = setting.partition("=")
            name, dot, option = target.rpartition(".")
            if not (dot and equals):
                raise InputError(f'Write "{setting}" as component.option=value: doc2vec.epochs=10.')
            if not any(uses(recipe, name) for recipe in recipes):
                used = {specs.parse(getattr(r, axis))[0] for r in recipes for axis in _CHANGEABLE}
                raise unknown("component among the runs", name, used)
            changed = [with_option(recipe, name, option, value) for recipe in changed]
        return [
            replace(
                recipe,
                protocol=self._protocol(recipe),
                seed=seed,
                metric=self.metric or recipe.metric,
            )
            for recipe in changed
            for seed in self.seeds or [recipe.seed]
        ]

    def _protocol(self, recipe: Recipe) -> str:
        name, options = specs.parse(recipe.protocol)
        if self.sample:
            options["sample"] = str(self.sample)
        one_split = name == "official" or (
            name == "transfer" and options.get("classifier") != "target"
        )
        if self.max_folds and not one_split:
            # A limit that cuts nothing would only make the same run under another id.
            limits = (options.get(key, "") for key in ("folds", "max_folds"))
            if all(self.max_folds < int(limit) for limit in limits if limit.isdecimal()):
                options["max_folds"] = str(self.max_folds)
        return specs.write(name, options)


def with_option(recipe: Recipe, component: str, option: str, value: str) -> Recipe:
    """`recipe` with this option set wherever the component occurs, inside another too."""

    def change(spec: str) -> str:
        name, options = specs.parse(spec)
        for key in options.keys() & _NESTING:
            parts = map(specs.unnest, specs.split(options[key], "+"))
            options[key] = "+".join(specs.nest(change(part)) for part in parts)
        return specs.write(name, options | {option: value} if name == component else options)

    changed = {axis: change(getattr(recipe, axis)) for axis in _CHANGEABLE}
    return replace(recipe, **changed)  # type: ignore[arg-type]


def uses(recipe: Recipe, component: str) -> bool:
    return with_option(recipe, component, "", "") != with_option(recipe, "", "", "")


def matches(wanted: str, spec: str) -> bool:
    """Whether `wanted` names the spec's component or file, and only options that the spec has."""
    try:
        (name, options), (theirs, their_options) = specs.parse(wanted), specs.parse(spec)
    except InputError:  # a path with a colon in it
        return wanted == spec
    named = theirs in (name, str(Path(name).resolve())) or name == Path(theirs).name
    return named and options.items() <= their_options.items()


def is_column(wanted: str, cell: Cell) -> bool:
    return wanted == cell.column or matches(wanted, cell.recipe.dataset)


def narrow(
    cells: Sequence[Cell],
    datasets: Sequence[str] = (),
    vectorizers: Sequence[str] = (),
    tables: Sequence[str] = (),
) -> list[Cell]:
    """The cells of these data sets, vectorizers (or rows) and tables (by a part of their name)."""
    tests = (
        ("data set", datasets, is_column, lambda cell: cell.column),
        (
            "vectorizer or row",
            vectorizers,
            lambda name, c: name == c.recipe.label or matches(name, c.recipe.vectorizer),
            lambda cell: cell.recipe.vectorizer.partition(":")[0],
        ),
        (
            "table",
            tables,
            lambda name, cell: name.lower() in cell.recipe.table.lower(),
            lambda cell: cell.recipe.table,
        ),
    )
    kept = list(cells)
    for what, wanted, test, called in tests:
        for name in wanted:
            if not any(test(name, cell) for cell in cells):
                raise unknown(f"{what} of this study", name, {*map(called, cells)})
        kept = [cell for cell in kept if not wanted or any(test(name, cell) for name in wanted)]
    # A data set that is left out is not fitted on either.
    dropped = {
        cell.recipe.dataset
        for cell in cells
        if datasets and not any(is_column(name, cell) for name in datasets)
    }
    return [cell for cell in kept if source_of(cell.recipe) not in dropped]
