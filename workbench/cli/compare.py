"""`compare`."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import click

from workbench.cli import completion, filters
from workbench.cli.output import connect, format_option, say, show
from workbench.cli.studies import show_tables
from workbench.errors import InputError
from workbench.text import counted

if TYPE_CHECKING:
    from workbench.analysis.comparison import Comparison
    from workbench.client import Client
    from workbench.store.records import Run


@click.command()
@click.argument("run_ids", nargs=-1, metavar="[RUN_ID]...", shell_complete=completion.run_id)
@filters.study
@filters.datasets
@filters.vectorizers
@click.option(
    "--metric",
    shell_complete=completion.metric,
    help="accuracy, macro-f1, balanced-accuracy or pr-auc. Default: the runs'.",
)
@click.option("--documents", is_flag=True, help="List the documents on which two runs disagree.")
@format_option
def compare(
    run_ids: tuple[str, ...],
    study: str | None,
    datasets: tuple[str, ...],
    vectorizers: tuple[str, ...],
    metric: str | None,
    documents: bool,
    form: str,
) -> None:
    """Test which differences are real, among these runs or all finished ones.

    Only runs that scored the same rows are tested against each other.

    \b
    Example:
      workbench compare -d mr --metric macro-f1
    """
    from workbench.analysis import comparison
    from workbench.client.selection import narrowed
    from workbench.experiment.planning import metric_name

    client, metric = connect(), metric and metric_name(metric)
    client.collect()
    if run_ids:
        runs = list(dict.fromkeys(map(client.store.find, run_ids)))
        for run in (run for run in runs if run.status != "done"):
            raise InputError(f"{run.run_id} has no result to compare: it is {run.status}.")
    else:
        runs = client.study_runs(study) if study else client.store.runs()
    runs = narrowed([run for run in runs if run.status == "done"], datasets, vectorizers)
    if documents:
        _show_documents(client, runs, form)
        return
    found = comparison.compare(client.store, runs, metric)
    if not found.groups:
        scored = f" with {metric}, which is for two classes" * bool(runs)
        raise InputError(f"There are no finished runs{scored}. Start some with `workbench run`.")
    if len(found.groups) > len({group.dataset for group in found.groups}):
        say("Runs on different splits stand in separate tables, and are not tested as pairs.")
    show_comparison(found, form)


def show_comparison(found: "Comparison", form: str) -> None:
    from workbench.analysis import verdicts

    if form in ("csv", "json"):
        show(verdicts.records(found), form)
        return
    tables = [(verdicts.title(group), verdicts.group_table(group)) for group in found.groups]
    if found.ranking:
        tables.append(("Across data sets", verdicts.ranking_table(found.ranking)))
    show_tables(tables, form)


def _show_documents(client: "Client", runs: Sequence["Run"], form: str) -> None:
    from workbench.analysis.tables import Table
    from workbench.client.documents import disputed

    if len(runs) != 2:
        raise InputError("--documents takes two runs. `workbench results --ids` lists their ids.")
    first, second = runs
    found = disputed(client, first, second, characters=None if form in ("csv", "json") else 200)
    columns = ["document", "label", first.run_id, second.run_id, "text"]
    caption = f"They disagree on {counted(len(found.rows), 'document')}. {found.caption}."
    show(Table(columns, found.rows, caption), form)
