"""Exporting a finished run, for the command line, the app and the Python API."""

from pathlib import Path

from workbench.client.client import Client
from workbench.errors import InputError
from workbench.experiment.planning import Choices
from workbench.export.card import ModelCard
from workbench.isolated import Progress
from workbench.store.records import Run
from workbench.workspace import expanded


def export_model(
    client: Client, run_id: str, path: Path, progress: Progress | None = None
) -> ModelCard:
    """Refit the run's pipeline on all labelled rows, and save it at `path`."""
    path = destination(path)
    run, choices = _unchanged(client, run_id, progress)
    return client.isolated.call(
        "workbench.export.fitting:save_model", run, choices, path, progress=progress
    )


def export_vectors(
    client: Client, run_id: str, path: Path, progress: Progress | None = None
) -> tuple[int, int]:
    """Refit the run's vectorizer, and save its word vectors. Returns their number and size."""
    path = destination(path)
    run, choices = _unchanged(client, run_id, progress)
    if "gives-words" not in choices.vectorizer.description.traits:
        raise InputError(f"{run.vectorizer} has no word vectors. Export it without --vectors.")
    return client.isolated.call(
        "workbench.export.fitting:save_vectors", run, choices, path, progress=progress
    )


def destination(path: Path) -> Path:
    """`path`, if a file can be put there."""
    place = expanded(path).resolve()
    if place.exists() and not place.is_file():
        raise InputError(f"{path} is not a plain file. Name a file to write.")
    if not place.parent.is_dir():
        raise InputError(f"There is no folder {place.parent} to write {place.name} in.")
    return place


def _unchanged(client: Client, run_id: str, progress: Progress | None) -> tuple[Run, Choices]:
    """A model made from other code or data would not be the one that earned the run's score."""
    run = client.store.find(run_id)
    if run.status != "done":
        raise InputError(f"Only a finished run can be exported, and {run.run_id} is {run.status}.")
    plan = client.store.detail(run.run_id).plan
    manifest, keys = client.manifest(), client.keys(progress)
    choices = Choices(
        manifest.choose("dataset", run.dataset),
        manifest.chain(run.preprocessor),
        manifest.choose("vectorizer", run.vectorizer),
        manifest.choose("evaluator", run.evaluator),
        manifest.choose("protocol", run.protocol),
    )
    for step, key in (
        (plan.preprocessor, keys.of_chain(choices.chain)),
        (plan.vectorizer, keys.of(choices.vectorizer)),
        (plan.evaluator, keys.of(choices.evaluator)),
        (plan.protocol, keys.of(choices.protocol)),
        (plan.dataset, keys.of(choices.dataset)),
    ):
        if step.key != key:
            raise InputError(
                f"{step.spec} has changed since run {run.run_id}, so its score would not describe "
                "the model. Run it again, and export the new run."
            )
    return run, choices
