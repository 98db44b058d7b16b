"""What a reader needs to repeat and to credit a report's runs."""

from collections.abc import Mapping
from importlib.metadata import version

from workbench.analysis.matrix import short
from workbench.analysis.report.contents import Contents
from workbench.analysis.tables import Table
from workbench.catalog.specs import spelled
from workbench.store.records import Run

_KINDS = ("vectorizer", "evaluator", "protocol")


def tables(contents: Contents) -> dict[str, Table]:
    """By heading."""
    details = contents.details
    options = {
        (kind, getattr(run, kind)): detail.options[kind]
        for kind in _KINDS
        for run, detail in details.items()
    }
    notes = {(_data(run), note): None for run, detail in details.items() for note in detail.notes}
    versions = {("docvec-workbench (this report)", version("docvec-workbench")): None}
    citations = {("published figures", c): None for s in contents.sections for c in s.sheet.credits}
    for detail in details.values():
        versions["python", detail.provenance["python"]] = None
        versions |= dict.fromkeys(detail.provenance["libraries"].items())
        citations |= dict.fromkeys(detail.provenance["citations"].items())
    found = {
        "Notes on the data and splits": Table(["data set", "note"], list(notes)),
        "Settings": Table(
            ["kind", "spec", "every option"],
            [[*at, _written(each)] for at, each in options.items()],
        ),
        "Versions": Table(["package", "version"], list(versions)),
        "Citations": Table(["for", "source"], list(citations)),
    }
    return {heading: table for heading, table in found.items() if table.rows}


def runs(contents: Contents) -> Table:
    columns = ["run_id", "dataset", "preprocessor", "vectorizer", "evaluator", "protocol", "seed"]
    columns += ["metric", "score", "leaky", "n_documents", "n_folds", "seconds", "version"]
    return Table(columns, [[getattr(run, name) for name in columns] for run in contents.details])


def _data(run: Run) -> str:
    return " to ".join(map(short, filter(None, (run.source_dataset, run.dataset))))


def _written(options: Mapping[str, object]) -> str:
    return ", ".join(f"{key}={spelled(value)}" for key, value in options.items())
