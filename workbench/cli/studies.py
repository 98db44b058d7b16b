"""`studies` and `report`, and how `run` shows a study."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from workbench.cli import completion, filters
from workbench.cli.output import connect, format_option, say, show
from workbench.text import counted, duration, one_line

if TYPE_CHECKING:
    from workbench.analysis.tables import Table
    from workbench.client import Client
    from workbench.experiment.planning import PlannedStudy
    from workbench.studies.definition import Definition


@click.command()
@click.argument("name", required=False, shell_complete=completion.study)
@format_option
def studies(name: str | None, form: str) -> None:
    """List the built-in studies, or print one to copy and change.

    \b
    Example:
      workbench studies recommend > mine.toml
    """
    from workbench.analysis.tables import Table
    from workbench.studies.loading import built_in, locate

    if name:
        click.echo(locate(name).read_bytes(), nl=False)
    else:
        show(Table(["study", "summary"], list(built_in().items())), form)


@click.command()
@click.argument("study", shell_complete=completion.study)
@click.option(
    "--out", required=True, type=click.Path(file_okay=False, path_type=Path), help="The folder."
)
@filters.datasets
@click.option("--all", "whole", is_flag=True, help="Show the data sets that have no run too.")
@click.option("--quick", is_flag=True, help="Leave out the length, Zipf and PCA plots.")
def report(study: str, out: Path, datasets: tuple[str, ...], whole: bool, quick: bool) -> None:
    """Write a study's report: one HTML page, and tables as Markdown, CSV and LaTeX.

    STUDY is the name or file that was run. A cell with no run reads "not run", with the time that
    it would take. To know that, --all reads every data set of the study.

    \b
    Example:
      workbench report thesis-accuracy --out report
    """
    from workbench.analysis.report.files import write
    from workbench.cli.progress import preparing
    from workbench.client.reports import gather

    with preparing() as progress:
        contents = gather(
            connect(), study, datasets, whole=whole, data_plots=not quick, progress=progress
        )
    for problem in contents.problems:
        say(problem)
    click.echo(write(contents, out))


def show_tables(tables: Sequence[tuple[str, "Table"]], form: str) -> None:
    """One after another, each under its title."""
    for place, (title, table) in enumerate(tables):
        if place:
            click.echo()
        if title:
            click.echo(_heading(title, form))
        show(table, form)


def show_sheets(client: "Client", definition: "Definition", run_ids: list[str], form: str) -> None:
    from workbench.client.sheets import Filler

    sheets = Filler(client, definition, run_ids).sheets()
    show_tables([(sheet.layout.name, sheet.table()) for sheet in sheets], form)


def show_plan(client: "Client", planned: "PlannedStudy", form: str) -> None:
    """The runs in the order in which they would start, and the time that is left to spend."""
    from workbench.analysis.matrix import short
    from workbench.analysis.tables import Table
    from workbench.client.estimates import planned_time

    estimate = planned_time(client, planned)
    stored = {run.run_id: run.status for run in client.store.runs(planned.run_ids)}
    plans = {run.plan.run_id: run.plan for run in planned.runs}
    numeric = form in ("csv", "json")

    def time(run_id: str) -> object:
        seconds = estimate.by_run[run_id]
        guess = " ?" * (run_id in estimate.guessed)
        return round(seconds, 2) if numeric else (duration(seconds) + guess) * bool(seconds)

    rows = [
        [
            *(run_id, stored.get(run_id, "new").replace("done", "cached"), time(run_id)),
            *(len(plan.fits), short(plan.dataset.spec), plan.preprocessor.spec),
            *(plan.evaluator.spec, plan.protocol.spec, plan.seed, plan.vectorizer.spec),
        ]
        for run_id, plan in sorted(plans.items(), key=lambda pair: pair[1].cost)
    ]
    columns = ["run_id", "status", "seconds" if numeric else "estimate", "folds", "dataset"]
    columns += ["preprocessor", "evaluator", "protocol", "seed", "vectorizer"]
    cached = sum(status == "done" for status in stored.values())
    caption = f"{counted(len(plans), 'run')}, {cached} cached. "
    caption += f"Estimated time: {duration(estimate.seconds)} on one core."
    if estimate.guessed:
        caption += " ? marks a rough guess: run once with --max-folds 1 to time those methods."
    show(Table(columns, rows, caption), form)


def _heading(title: str, form: str) -> str:
    from workbench.analysis.tables import markdown_text

    return {"markdown": f"### {markdown_text(title)}\n", "latex": f"% {one_line(title)}"}.get(
        form, one_line(title)
    )


COMMANDS = (studies, report)
