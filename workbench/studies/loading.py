"""From a study's name or file to the runs that it asks for."""

import tomllib
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from workbench.catalog import catalogue, downloads
from workbench.catalog.manifest import Manifest
from workbench.errors import InputError, unknown
from workbench.experiment.study import Recipe, Study
from workbench.studies.definition import Definition
from workbench.studies.fields import at
from workbench.studies.narrowing import Changes, is_column, narrow, uses, with_option
from workbench.workspace import Workspace, expanded

_FILES = {path.stem: path for path in sorted(Path(__file__).parent.glob("*.toml"))}
_MAX_BYTES = 1_000_000
_MISTAKES_SHOWN = 10


def built_in() -> dict[str, str]:
    """Each built-in study's summary, by its name."""
    return {
        name: tomllib.loads(path.read_text("utf-8"))["summary"] for name, path in _FILES.items()
    }


def load(name_or_path: str | Path, datasets: Sequence[str] = ()) -> Study:
    """A built-in study or a study file, on these data sets if any are given."""
    return runs_of(read(name_or_path, datasets))


def locate(name_or_path: str | Path) -> Path:
    path = _FILES.get(str(name_or_path)) or expanded(name_or_path)
    if path.is_file():
        return path
    if path.suffix or len(path.parts) > 1:
        raise InputError(f"There is no study file {name_or_path}.")
    raise unknown("study", str(name_or_path), _FILES)


def text_of(path: Path) -> str:
    if path.stat().st_size > _MAX_BYTES:
        raise InputError("This is too large for a study file. Give a data file with -d.")
    return path.read_text("utf-8-sig", errors="replace")


def read(
    name_or_path: str | Path,
    datasets: Sequence[str] = (),
    vectorizers: Sequence[str] = (),
    tables: Sequence[str] = (),
) -> Definition:
    """A study's definition, narrowed, with every spec that is left checked against the plugins."""
    path = locate(name_or_path)
    with at(str(name_or_path)):
        definition = with_datasets(text_of(path), path.stem, path.parent, datasets)
        if not definition.cells:
            raise InputError("It has no data set. Give one with -d, or list some in `datasets`.")
        cells = narrow(definition.cells, datasets, vectorizers, tables)
        if not cells:
            raise InputError("None of its runs is left. Narrow it less.")
        definition = replace(definition, cells=tuple(cells))
        _check(definition, Manifest.load(Workspace.locate()))
    return definition


def with_datasets(text: str, name: str, folder: Path, datasets: Sequence[str]) -> Definition:
    """The whole study, and those of `datasets` that it lacks."""
    listed = Definition.parse(text, name, folder)
    new = [each for each in datasets if not any(is_column(each, cell) for cell in listed.cells)]
    return Definition.parse(text, name, folder, new) if new else listed


def runs_of(definition: Definition, changes: Changes | None = None) -> Study:
    recipes = [cell.recipe for cell in definition.cells]
    if vectors := vectors_at_hand(definition):
        recipes = [with_option(recipe, "pretrained", "vectors", vectors) for recipe in recipes]
    elif definition.advice:  # advice never waits for a download
        recipes = [recipe for recipe in recipes if not uses_vectors(recipe)]
    recipes = (changes or Changes()).apply(recipes)
    return Study(tuple(dict.fromkeys(recipes)), definition.name, definition.text)


def uses_vectors(recipe: Recipe) -> bool:
    return uses(recipe, "pretrained")


def grid_file(
    datasets: Sequence[str],
    vectorizers: Sequence[str],
    preprocessors: Sequence[str] = (),
    evaluators: Sequence[str] = (),
    protocols: Sequence[str] = (),
    metric: str | None = None,
    seeds: Sequence[int] = (),
    name: str = "",
) -> str:
    """The text of a study file that asks for what `Study.grid` does with these arguments."""
    import tomli_w

    def anywhere(spec: str) -> str:
        path, colon, options = spec.partition(":")
        is_path = "/" in path or "." in path
        return f"{expanded(path).resolve()}{colon}{options}" if is_path else spec

    keys = {
        "name": name,
        "datasets": [*map(anywhere, datasets)],
        "vectorizers": [*vectorizers],
        "preprocessors": [*preprocessors],
        "evaluators": [*evaluators],
        "protocols": [*protocols],
        "metric": metric,
        "seeds": [*seeds],
    }
    return tomli_w.dumps({key: value for key, value in keys.items() if value})


def vectors_at_hand(definition: Definition) -> str | None:
    """The first of the study's word vectors that needs no download."""
    workspace = Workspace.locate()
    files = catalogue.downloads(workspace) if definition.vectors else {}
    for file, called in definition.vectors.items():
        if file not in files:
            with at(f"{definition.name}: vectors"):
                raise unknown("catalogue file", file, files)
        if downloads.present(workspace, files[file]):
            return called
    return None


def _check(definition: Definition, manifest: Manifest) -> None:
    used = {
        (kind, getattr(cell.recipe, kind)): place
        for cell in definition.cells
        for kind, place in cell.places.items()
    }
    mistakes: dict[str, None] = {}
    for (kind, spec), place in used.items():
        try:
            if kind == "preprocessor":
                manifest.chain(spec)
            else:
                manifest.choose(kind, spec)  # type: ignore[arg-type]
        except InputError as error:
            mistakes[f"{place}: {error}" if place else str(error)] = None
    if mistakes:
        raise InputError("\n  ".join(list(mistakes)[:_MISTAKES_SHOWN]))
