"""`results` and `sql`."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import click

from workbench.cli import filters
from workbench.cli.output import connect, format_option, say, show

if TYPE_CHECKING:
    from workbench.client import Client
    from workbench.store.records import Run


@click.command()
@filters.study
@filters.datasets
@filters.vectorizers
@click.option(
    "--rows", default="vectorizer", help="dataset, preprocessor, vectorizer, evaluator or protocol."
)
@click.option("--columns", default="dataset", help="Another of those.")
@click.option(
    "--value",
    "--metric",
    default="score",
    help="A metric, seconds, fit_seconds, peak_mb, and so on.",
)
@click.option("--ids", is_flag=True, help="List the runs with their ids, the best first.")
@format_option
def results(
    study: str | None,
    datasets: tuple[str, ...],
    vectorizers: tuple[str, ...],
    rows: str,
    columns: str,
    value: str,
    ids: bool,
    form: str,
) -> None:
    """Print the result matrix; as CSV or JSON, a row for each finished run.

    \b
    Example:
      workbench results -d mr --rows vectorizer --columns evaluator
    """
    from workbench.analysis.tables import Table
    from workbench.client.selection import narrowed

    client = connect()
    client.collect()
    runs = client.study_runs(study) if study else client.store.runs()
    runs = narrowed([run for run in runs if run.status == "done"], datasets, vectorizers)
    if ids and form not in ("csv", "json"):
        names = ["run_id", "dataset", "vectorizer", "evaluator", "metric", "score", "leaky"]
        others = "preprocessor", "protocol", "seed"
        names[4:4] = [name for name in others if len({getattr(run, name) for run in runs}) > 1]
        names.append("finished_at")  # tells the runs of an edited plugin apart
        runs.sort(key=lambda run: (run.dataset, -(run.score or 0)))
        show(Table(names, [[getattr(run, name) for name in names] for run in runs]), form)
    else:
        show_runs(client, runs, form, rows, columns, value.lower().replace("-", "_"))


def show_runs(
    client: "Client",
    runs: Sequence["Run"],
    form: str,
    rows: str = "vectorizer",
    columns: str = "dataset",
    value: str = "score",
) -> None:
    from workbench.analysis.matrix import Matrix
    from workbench.analysis.pairing import marks
    from workbench.analysis.tables import Table
    from workbench.store import console

    if form in ("csv", "json"):
        names = console.views(client.store.path)["results"]
        done = (run for run in runs if run.status == "done")
        show(Table(names, [[getattr(run, name) for name in names] for run in done]), form)
    elif runs:
        matrix = Matrix.of(runs, rows, columns, value)
        show(Table.of(matrix, marks(client.store, matrix)), form)
    else:
        say("No finished runs. Try `workbench demo`, or `workbench run -d FILE -v bow`.")


@click.command()
@click.argument("query")
@format_option
def sql(query: str, form: str) -> None:
    """Query the results, read-only. The main views are runs, results and epochs.

    \b
    Example:
      workbench sql "SELECT vectorizer, avg(accuracy) FROM results GROUP BY 1"
    """
    from workbench.analysis.tables import Table
    from workbench.store import console

    client = connect()
    client.collect()
    answer = console.query(client.store.path, query)
    show(Table(answer.columns, answer.rows), form)


COMMANDS = (results, sql)
