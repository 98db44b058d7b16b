"""`run` and `demo`."""

import sys
from typing import TYPE_CHECKING

import click

from workbench.cli.output import connect, format_option, say
from workbench.cli.placement import placement_options
from workbench.cli.results import show_runs
from workbench.errors import InputError
from workbench.text import counted

if TYPE_CHECKING:
    from workbench.client import Client
    from workbench.experiment.planning import PlannedStudy
    from workbench.experiment.study import Study
    from workbench.runner.placement import Placement


@click.command()
@click.option(
    "-d", "--dataset", "datasets", multiple=True, metavar="SPEC", help="A data set's name or path."
)
@click.option(
    "-v", "--vectorizer", "vectorizers", multiple=True, metavar="SPEC", help="A vectorizer."
)
@click.option(
    "-p", "--preprocessor", "chains", multiple=True, metavar="CHAIN", help="Default: basic."
)
@click.option(
    "-e", "--evaluator", "evaluators", multiple=True, metavar="SPEC", help="Default: mlp."
)
@click.option(
    "--protocol",
    "protocols",
    multiple=True,
    metavar="SPEC",
    help="auto (default), official, cv or transfer.",
)
@click.option(
    "--metric", help="accuracy, macro-f1, balanced-accuracy or pr-auc. Default: by class balance."
)
@click.option("--seed", "seeds", multiple=True, type=int, help="Default: 0.")
@click.option("--name", default="", help="List these runs as a study of this name.")
@placement_options
@click.option("--debug", is_flag=True, help="Compute in this process, so that breakpoint() works.")
@click.option("--detach", is_flag=True, help="Queue the runs, print their ids and return.")
@click.option("--dry-run", is_flag=True, help="Show what would run, and queue nothing.")
@format_option
def run(
    datasets: tuple[str, ...],
    vectorizers: tuple[str, ...],
    chains: tuple[str, ...],
    evaluators: tuple[str, ...],
    protocols: tuple[str, ...],
    metric: str | None,
    seeds: tuple[int, ...],
    name: str,
    placement: "Placement",
    debug: bool,
    detach: bool,
    dry_run: bool,
    form: str,
) -> None:
    """Run every combination, and print the result matrix.

    A SPEC is `name` or `name:option=value,option=value`. Repeat an option to compare. Finished
    runs are not computed again, and runs go on if this command or its terminal ends.

    \b
    Example:
      workbench run -d mr -d trec -v bow:weighting=binary -v doc2vec
    """
    from workbench.experiment.study import Study

    if not vectorizers:
        raise InputError("Name a vectorizer, as in -v bow. `workbench plugins list` shows them.")
    study = Study.grid(
        datasets or ["docstrings"], vectorizers, chains, evaluators, protocols, metric, seeds, name
    )
    client = connect()
    planned = plan(client, study)
    if dry_run:
        for each in planned.runs:
            click.echo(f"{each.plan.run_id}  {each.plan.dataset.spec}  {each.plan.vectorizer.spec}")
        return
    if debug:
        from workbench.client.debug import run_here

        run_here(client, planned)
    else:
        client.settle(client.submit(planned, placement))
    if detach:
        click.echo("\n".join(planned.run_ids))
    else:
        finish(client, planned.run_ids, form)


@click.command()
def demo() -> None:
    """Compare three methods on the docstrings of installed libraries. Needs no download.

    \b
    Example:
      workbench demo
    """
    from workbench.experiment.study import Study

    study = Study.grid(
        ["docstrings"], ["bow", "word2vec", "doc2vec"], protocols=["cv:folds=3"], name="demo"
    )
    if sys.stdin.isatty() and sys.stdout.isatty():
        open_app(study)
        return
    client = connect()
    planned = plan(client, study)
    client.settle(client.submit(planned))
    finish(client, planned.run_ids)


def open_app(study: "Study | None" = None) -> None:
    from workbench.tui import launch

    launch(connect(), study)


def plan(client: "Client", study: "Study") -> "PlannedStudy":
    from workbench.cli.progress import preparing

    with preparing() as progress:
        planned = client.plan(study, progress)
    for line in (*planned.notes, *(f"Skipped: {reason}" for reason in planned.skipped)):
        say(line)
    done = sum(run.status == "done" for run in client.store.runs(planned.run_ids))
    say(f"{counted(len(planned.run_ids), 'run')}, {done} already done.")
    return planned


def finish(client: "Client", run_ids: list[str], form: str = "table") -> None:
    """Follow the runs, print their results, and exit with 1 unless all are done."""
    from workbench.cli.progress import follow

    runs = follow(client, run_ids)
    show_runs(client, runs, form)
    for failed in [run for run in runs if run.status == "failed"][:1]:
        say(f"`workbench logs {failed.run_id}` shows a failed run's output.")
    if any(run.status != "done" for run in runs):
        raise click.exceptions.Exit(1)


COMMANDS = (run, demo)
