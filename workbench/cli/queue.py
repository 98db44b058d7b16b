"""Watching and steering the queue."""

from typing import TYPE_CHECKING

import click

from workbench.cli import completion
from workbench.cli.output import connect, format_option, say, show
from workbench.cli.placement import placement_options
from workbench.cli.run import finish
from workbench.errors import InputError
from workbench.text import counted, printable

if TYPE_CHECKING:
    from workbench.client import Client
    from workbench.runner.placement import Placement
    from workbench.store.records import Run

run_ids_argument = click.argument(
    "run_ids", nargs=-1, metavar="[RUN_ID]...", shell_complete=completion.run_id
)


@click.command()
@click.option("--all", "everything", is_flag=True, help="List every run, not only the latest.")
@format_option
def status(everything: bool, form: str) -> None:
    """List the unfinished runs, and those that ended last.

    \b
    Example:
      workbench status
    """
    from workbench.analysis.matrix import short
    from workbench.analysis.tables import Table

    client = connect()
    client.collect()
    client.keep_running()
    runs = [*reversed(client.store.ended(-1 if everything else 20)), *client.store.unfinished()]
    columns = ["run_id", "status", "folds", "dataset", "vectorizer", "evaluator", "error"]
    name = short if form == "table" else str
    rows = [
        [
            r.run_id,
            r.status,
            f"{r.folds_done}/{r.n_folds}",
            name(r.dataset),
            r.vectorizer,
            r.evaluator,
            r.error,
        ]
        for r in runs
    ]
    show(Table(columns, rows), form)
    say(", ".join(f"{n:,} {state}" for state, n in client.store.counts().items()) or "No runs yet.")
    for runner in client.runners():
        if runner.unfinished:
            state = "paused" if runner.paused else "working" if runner.alive else "starting"
            if state == "starting" and runner.site in client.gone():
                state = "its runner is gone; `workbench retry` resumes them"
            say(f"{counted(runner.unfinished, 'run')} on {runner.site}: {state}.")
        if runner.notice:
            say(runner.notice)


@click.command()
@run_ids_argument
@format_option
def wait(run_ids: tuple[str, ...], form: str) -> None:
    """Wait for these runs, or all unfinished ones, and print their results.

    \b
    Example:
      workbench wait
    """
    client = connect()
    client.catch_up()
    runs = _find(client, run_ids) or client.store.unfinished()
    if runs:
        finish(client, _ids(runs), form)
    else:
        say("Nothing is queued.")


@click.command()
@run_ids_argument
@click.option("--all", "everything", is_flag=True, help="Cancel every unfinished run.")
def cancel(run_ids: tuple[str, ...], everything: bool) -> None:
    """Stop runs. Their finished folds are kept for `retry`.

    \b
    Example:
      workbench cancel 3fa9
    """
    if not (run_ids or everything):
        raise InputError("Name the runs to cancel, or pass --all.")
    client = connect()
    client.catch_up()
    runs = [run for run in _find(client, run_ids) or client.store.unfinished() if not run.ended]
    if runs:
        client.settle(client.cancel(_ids(runs)))
    say(f"Cancelled {counted(len(runs), 'run')}.")


@click.command()
@run_ids_argument
@placement_options
@click.option("--detach", is_flag=True, help="Queue the runs and return.")
def retry(run_ids: tuple[str, ...], placement: "Placement", detach: bool) -> None:
    """Queue runs again. With no ids: the failed ones, and those whose runner is gone.

    Runs that were on Slurm go back there; others run here. Finished folds are kept.

    \b
    Example:
      workbench retry 3fa9
    """
    client = connect()
    client.collect()
    runs = _find(client, run_ids) or client.retriable()
    if runs := [run for run in runs if run.status != "done"]:
        client.settle(client.retry(_ids(runs), placement))
    say(f"Queued {counted(len(runs), 'run')} again.")
    if runs and not detach:
        finish(client, _ids(runs))


@click.command()
@click.argument("run_id", shell_complete=completion.run_id)
def logs(run_id: str) -> None:
    """Print what a run's plugins printed, and why it failed.

    \b
    Example:
      workbench logs 3fa9
    """
    client = connect()
    run = client.store.find(run_id)
    text = client.log(run.run_id) + (f"Failed: {run.error}\n" if run.error else "")
    click.echo(printable(text), nl=False)
    if not text:
        say(f"The run is {run.status}, and has printed nothing.")


@click.command()
@run_ids_argument
@click.option("--study", shell_complete=completion.stored_study, help="Delete this study's runs.")
@click.option("-y", "--yes", is_flag=True, help="Do not ask first.")
def delete(run_ids: tuple[str, ...], study: str | None, yes: bool) -> None:
    """Remove runs, with their results and logs.

    \b
    Example:
      workbench delete 3fa9 --yes
    """
    import sys

    client = connect()
    runs = _find(client, run_ids) + (client.study_runs(study) if study else [])
    if not runs:
        raise InputError("Name the runs to delete, or pass --study.")
    # A script that names the runs means it, and has nobody to ask.
    if not yes and (sys.stdin.isatty() or study):
        click.confirm(f"Delete {counted(len(runs), 'run')}?", abort=True, err=True)
    client.settle(client.delete(_ids(runs)))
    say(f"Deleted {counted(len(runs), 'run')}.")


@click.command()
@click.option(
    "--front",
    multiple=True,
    metavar="RUN_ID",
    shell_complete=completion.run_id,
    help="Move this run to the front.",
)
@click.option("--pause/--resume", default=None, help="While paused, no new fold starts.")
@click.option(
    "--workers",
    type=click.IntRange(0, 4096),
    help="Folds at a time here, until the queue is empty; 0 for all cores.",
)
def queue(front: tuple[str, ...], pause: bool | None, workers: int | None) -> None:
    """Reorder, pause or resize the queue.

    \b
    Example:
      workbench queue --front 3fa9 --workers 4
    """
    if not front and pause is None and workers is None:
        raise InputError(
            "Pass --front, --pause, --resume or --workers. `workbench status` shows the queue."
        )
    client = connect()
    if front:
        client.settle(client.move_to_front(_ids(_find(client, front))))
    if workers is not None:
        client.settle(client.configure(client.site, workers=workers or None))
    if pause is not None:
        for runner in client.runners():
            client.settle(client.configure(runner.site, paused=pause))


def _find(client: "Client", prefixes: tuple[str, ...]) -> list["Run"]:
    return [client.store.find(prefix) for prefix in prefixes]


def _ids(runs: list["Run"]) -> list[str]:
    return [run.run_id for run in runs]


COMMANDS = (status, wait, cancel, retry, logs, delete, queue)
