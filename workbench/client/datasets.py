"""Listing, inspecting, fetching and adding data sets, for the command line and the app."""

import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from workbench.analysis.overview import Overview
from workbench.catalog import catalogue, downloads, specs
from workbench.catalog.descriptions import FILE_READER, Choice, Description
from workbench.catalog.manifest import NAME
from workbench.client.client import Client
from workbench.errors import InputError, unknown
from workbench.experiment.plan import Card
from workbench.isolated import Progress
from workbench.text import counted
from workbench.workspace import expanded, replacing

State = Literal["ready", "to fetch", "missing"]


@dataclass(frozen=True)
class Entry:
    name: str
    state: State
    """Whether its files are at hand, need a network, or are gone from where they were added."""
    about: str
    citation: str


def entries(client: Client) -> list[Entry]:
    """Every data set that has a name. Reads none of them."""
    files = catalogue.downloads(client.workspace)

    def entry(dataset: Description) -> Entry:
        options = dataset.options.values()
        paths = [Path(o.default) for o in options if o.type == "path" and o.default and not o.many]
        needed = [files[o.default] for o in options if o.type == "str" and str(o.default) in files]
        state: State = "ready" if all(path.exists() for path in paths) else "missing"
        if not all(downloads.present(client.workspace, file) for file in needed):
            state = "to fetch"
        about = dataset.summary or (str(paths[0]) if paths else "")
        return Entry(dataset.name, state, about, dataset.citation)

    return sorted(map(entry, client.manifest().of_kind("dataset")), key=lambda each: each.name)


def resources(client: Client) -> list[Entry]:
    """The catalogue's described files: word vectors and word lists."""
    return [
        Entry(name, "ready" if present else "to fetch", file.help, file.citation)
        for name, file in catalogue.downloads(client.workspace).items()
        for present in [downloads.present(client.workspace, file)]
        if file.help
    ]


def overview(
    client: Client,
    spec: str,
    *,
    chain: str = "basic",
    against: Sequence[str] = (),
    vectors: str | None = None,
    progress: Progress | None = None,
) -> Overview:
    """Profile and audit a data set. `vectors` is a name or file that `pretrained` takes."""
    manifest, keys = client.manifest(), client.keys(progress)
    dataset, steps = manifest.choose("dataset", spec), manifest.chain(chain)
    others = [manifest.choose("dataset", other) for other in against]
    table = (
        manifest.choose("vectorizer", f"pretrained:vectors={specs.quote(vectors)}")
        if vectors
        else None
    )
    for choice in (*steps, *([table] if table else []), *others):
        keys.inputs(choice)
    card = keys.card(dataset)
    profile, findings = client.isolated.call(
        "workbench.analysis.survey:survey", dataset, steps, others, table, progress=progress
    )
    description = dataset.description
    about = "" if description.is_reader else description.summary
    compared = tuple(other.spec for other in others)
    return Overview(dataset.spec, about, description.citation, card, profile, findings, compared)


def preview(client: Client, spec: str, rows: int = 5) -> tuple[list[str], list[list[str]]]:
    """A file's column names and first rows, even when its label column is not evident."""
    dataset = _choose_path(client, spec)
    return client.isolated.call("workbench.analysis.survey:preview", dataset, rows)


def fetch(
    client: Client, name: str, progress: Progress | None = None, *, only: Sequence[str] = ()
) -> str:
    """Prepare a data set, catalogue file or study for a machine with no network, and say so.

    `only` narrows a study to those data sets.
    """
    from workbench import studies

    manifest, files = client.manifest(), catalogue.downloads(client.workspace)
    known = {each.name for each in manifest.of_kind("dataset")}
    if name not in known and name in files:
        return str(downloads.fetch(client.workspace, name, progress))
    if name not in known and (name.endswith(".toml") or name in studies.built_in()):
        planned = client.plan(studies.load(name, only), progress)
        return f"the files of {counted(len(planned.run_ids), 'run')}"
    if name not in known and NAME.fullmatch(name) and not Path(name).exists():
        raise unknown("data set, file or study", name, {*known, *files, *studies.built_in()})
    return size(client.keys(progress).card(manifest.choose("dataset", name)))


def add(
    client: Client,
    name: str,
    spec: str,
    options: Mapping[str, Any] | None = None,
    progress: Progress | None = None,
) -> Card:
    """Name a file in the workspace's `datasets.toml`, once it has been read without error.

    `spec` is a path, with any options after a colon; `options` sets more.
    """
    import tomli_w

    path = client.workspace.catalogue
    if not NAME.fullmatch(name):
        raise InputError(f'"{name}" cannot be a name: use letters, digits, dots and dashes.')
    if name in catalogue.section(path, "datasets"):
        raise InputError(f'"{name}" is already in {path}. Edit it there, or choose another name.')
    if ("dataset", name) in client.manifest().descriptions:
        raise InputError(f'There is already a data set called "{name}". Choose another name.')
    dataset = _with_options(_choose_path(client, spec), options or {})
    card = client.keys(progress).card(dataset)
    declared = dataset.description.options
    entry = {key: value for key, value in dataset.values.items() if value != declared[key].default}
    if dataset.description.name != FILE_READER:
        entry["reader"] = dataset.description.name
    # Appended as text, so that the user's comments and order survive.
    before = path.read_text("utf-8-sig").rstrip() + "\n\n" if path.exists() else ""
    after = before + tomli_w.dumps({"datasets": {name: entry}})
    try:
        tomllib.loads(after)
    except tomllib.TOMLDecodeError:
        raise InputError(f"{path}: write each entry as a table, [datasets.NAME].") from None
    with replacing(path.resolve()) as draft:
        draft.write_text(after, "utf-8")
    return card


def size(card: Card) -> str:
    return f"{counted(card.n_documents, 'document')} in {len(card.classes):,} classes"


def _choose_path(client: Client, spec: str) -> Choice:
    """Here a folder called `imdb` is that folder, and not the catalogue's data set."""
    if NAME.fullmatch(spec) and Path(spec).exists():
        spec = f"./{spec}"
    return client.manifest().choose("dataset", spec)


def _with_options(dataset: Choice, options: Mapping[str, Any]) -> Choice:
    declared, values = dataset.description.options, dict(dataset.values)
    for key, value in options.items():
        if key not in declared:
            raise unknown(f"option of {dataset.description.name}", key, declared)
        is_path = declared[key].type == "path"
        values[key] = declared[key].check(expanded(value).resolve() if is_path else value)
    return Choice(dataset.description, values)
