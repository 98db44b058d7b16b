"""What the shell offers after Tab. Names come from the cached manifest: no plugin is imported."""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

import click
from click.shell_completion import CompletionItem

if TYPE_CHECKING:
    from workbench.catalog.options import Kind

Completer = Callable[[click.Context, click.Parameter, str], list[CompletionItem]]


def names(*kinds: "Kind") -> Completer:
    """The plugins of these kinds. A data set can also be a file."""

    def known() -> Iterable[str]:
        from workbench.catalog.manifest import Manifest
        from workbench.workspace import Workspace

        manifest = Manifest.load(Workspace.locate())
        return (each.name for kind in kinds for each in manifest.of_kind(kind))

    return _completer(known, or_file=kinds == ("dataset",))


def _completer(known: Callable[[], Iterable[str]], *, or_file: bool = False) -> Completer:
    def complete(_: click.Context, __: click.Parameter, typed: str) -> list[CompletionItem]:
        found = [CompletionItem(name) for name in sorted({*known()}) if name.startswith(typed)]
        # Shells offer either words or files, and not both at once.
        return found or [CompletionItem(typed, type="file")] * or_file

    return complete


def _studies() -> Iterable[str]:
    from workbench.studies import built_in

    return built_in()


def _stored_studies() -> Iterable[str]:
    from workbench.client import Client

    with Client() as client:
        return client.store.studies()


def _run_ids() -> Iterable[str]:
    from workbench.client import Client

    with Client() as client:
        return [run.run_id for run in client.store.runs()]


def _metrics() -> Iterable[str]:
    from workbench.experiment.plan import METRICS

    return (metric.replace("_", "-") for metric in METRICS)


dataset = names("dataset")
study = _completer(_studies, or_file=True)
stored_study = _completer(_stored_studies)
run_id = _completer(_run_ids)
metric = _completer(_metrics)
