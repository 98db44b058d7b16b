"""`run` and `demo`."""

import sys
import time
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import click

from workbench.cli import completion
from workbench.cli.output import connect, format_option, say
from workbench.cli.placement import placement_options
from workbench.cli.results import show_runs
from workbench.cli.studies import show_plan, show_sheets
from workbench.errors import InputError
from workbench.text import counted

if TYPE_CHECKING:
    from workbench.client import Client
    from workbench.experiment.planning import PlannedStudy
    from workbench.experiment.study import Study
    from workbench.runner.placement import Placement
    from workbench.studies.definition import Advice, Definition


@click.command()
@click.argument("study", required=False, shell_complete=completion.study)
@click.option(
    "-d",
    "--dataset",
    "datasets",
    multiple=True,
    metavar="SPEC",
    shell_complete=completion.dataset,
    help="A data set's name or path.",
)
@click.option(
    "-v",
    "--vectorizer",
    "vectorizers",
    multiple=True,
    metavar="SPEC",
    shell_complete=completion.names("vectorizer"),
    help="A vectorizer.",
)
@click.option(
    "-p",
    "--preprocessor",
    "chains",
    multiple=True,
    metavar="CHAIN",
    shell_complete=completion.names("preprocessor"),
    help="Default: basic.",
)
@click.option(
    "-e",
    "--evaluator",
    "evaluators",
    multiple=True,
    metavar="SPEC",
    shell_complete=completion.names("evaluator"),
    help="Default: mlp.",
)
@click.option(
    "--protocol",
    "protocols",
    multiple=True,
    metavar="SPEC",
    shell_complete=completion.names("protocol"),
    help="auto (default), official, cv or transfer.",
)
@click.option(
    "--metric",
    shell_complete=completion.metric,
    help="accuracy, macro-f1, balanced-accuracy or pr-auc. Default: by class balance.",
)
@click.option("--seed", "seeds", multiple=True, type=int, help="Default: 0.")
@click.option(
    "--max-folds", type=click.IntRange(1), metavar="N", help="Run only the first N folds."
)
@click.option("--sample", type=click.IntRange(10), metavar="N", help="Use only N documents.")
@click.option(
    "--set", "settings", multiple=True, metavar="NAME.OPTION=VALUE", help="Change it in every run."
)
@click.option(
    "-t",
    "--table",
    "tables",
    multiple=True,
    metavar="TEXT",
    help="Only the study's tables so named.",
)
@click.option(
    "--budget", type=click.IntRange(1, 10**6), metavar="SECONDS", help="For recommend. Default: 90."
)
@click.option("--name", default="", help="List these runs as a study of this name.")
@placement_options
@click.option("--debug", is_flag=True, help="Compute in this process, so that breakpoint() works.")
@click.option("--detach", is_flag=True, help="Queue the runs, print their ids and return.")
@click.option("--dry-run", is_flag=True, help="Show what would run, and queue nothing.")
@format_option
def run(
    study: str | None,
    datasets: tuple[str, ...],
    vectorizers: tuple[str, ...],
    chains: tuple[str, ...],
    evaluators: tuple[str, ...],
    protocols: tuple[str, ...],
    tables: tuple[str, ...],
    name: str,
    budget: int | None,
    placement: "Placement",
    debug: bool,
    detach: bool,
    dry_run: bool,
    form: str,
    **changes: Any,
) -> None:
    """Run a study, or every combination of the options, and print the results.

    STUDY is a TOML file or one of `workbench studies`; -d, -v and -t narrow it. A SPEC is `name`
    or `name:option=value,option=value`. Repeat an option to compare. Finished runs are not
    computed again, and runs go on if this command or its terminal ends.

    \b
    Examples:
      workbench run recommend -d reviews.csv
      workbench run -d mr -d trec -v bow:weighting=binary -v doc2vec
      workbench run thesis-accuracy -d cr -v bow --max-folds 3
    """
    from workbench.experiment.study import Study
    from workbench.studies import loading
    from workbench.studies.narrowing import Changes

    started, client, definition = time.monotonic(), connect(), None
    if study:
        if chains or evaluators or protocols:
            raise InputError(
                "A study has its own preprocessors, evaluators and protocols. Change an option "
                "with --set, as in --set cv.folds=3, or copy the study with `workbench studies`."
            )
        definition = loading.read(study, datasets, vectorizers, tables)
        definition = replace(definition, name=name or definition.name)
        asked = loading.runs_of(definition, Changes(**changes))
    elif vectorizers and not tables:
        asked = Study.grid(datasets or ["docstrings"], vectorizers, chains, evaluators, protocols)
        asked = Study(tuple(Changes(**changes).apply(asked.recipes)), name)
    else:
        raise InputError(
            "Name a study (`workbench studies` lists them), or a vectorizer as in -v bow "
            "(`workbench plugins list` shows them)."
        )
    advice = definition.advice if definition else None
    if advice:
        advice = replace(advice, seconds=budget or advice.seconds)
    elif budget:
        raise InputError("--budget is for recommend. Try --dry-run, --max-folds or --sample.")

    planned = plan(client, asked, advice)
    if dry_run:
        show_plan(client, planned, form)
        return
    if debug:
        from workbench.client.debug import run_here

        run_here(client, planned)
    if advice and not detach:
        from workbench.cli.recommend import recommend

        recommend(client, planned, advice, started + advice.seconds, placement, form)
        return
    if not debug:
        client.settle(client.submit(planned, placement))
    if detach:
        click.echo("\n".join(planned.run_ids))
    else:
        finish(client, planned.run_ids, form, definition)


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


def plan(client: "Client", study: "Study", advice: "Advice | None" = None) -> "PlannedStudy":
    from workbench.cli.progress import preparing

    notes: list[str] = []
    with preparing() as progress:
        if advice:
            from workbench.client.advice import candidates

            study, notes = candidates(client, study, advice, progress)
        planned = client.plan(study, progress)
    for line in (*planned.notes, *notes, *(f"Skipped: {reason}" for reason in planned.skipped)):
        say(line)
    done = sum(run.status == "done" for run in client.store.runs(planned.run_ids))
    say(f"{counted(len(planned.run_ids), 'run')}, {done} already done.")
    return planned


def finish(
    client: "Client",
    run_ids: list[str],
    form: str = "table",
    definition: "Definition | None" = None,
) -> None:
    """Follow the runs, print their results, and exit with 1 unless all are done."""
    from workbench.cli.progress import follow

    runs = follow(client, run_ids)
    if definition and form not in ("csv", "json"):
        show_sheets(client, definition, run_ids, form)
    else:
        show_runs(client, runs, form)
    for failed in [run for run in runs if run.status == "failed"][:1]:
        say(f"`workbench logs {failed.run_id}` shows a failed run's output.")
    if any(run.status != "done" for run in runs):
        raise click.exceptions.Exit(1)


COMMANDS = (run, demo)
