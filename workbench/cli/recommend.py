"""How `run` carries out a study that ends in advice."""

import textwrap
import time

import click

from workbench.analysis.comparison import Comparison
from workbench.cli.compare import show_comparison
from workbench.cli.output import say
from workbench.cli.progress import follow
from workbench.client import Client, advice
from workbench.experiment.planning import PlannedStudy
from workbench.runner.placement import Placement
from workbench.studies.definition import Advice
from workbench.text import one_line


def recommend(
    client: Client,
    planned: PlannedStudy,
    terms: Advice,
    deadline: float,
    placement: Placement,
    form: str,
) -> None:
    """`deadline` is on the clock of `time.monotonic`."""
    with advice.queued(client, planned, terms, placement, deadline - time.monotonic()):
        runs = follow(client, planned.run_ids)
    choices, late = advice.choose(client, planned, terms), advice.out_of_time(planned, runs)
    if tested := advice.queue_final_test(client, planned, choices, placement):
        runs += follow(client, tested.run_ids)
    if late:
        say(late)
    for choice in choices:
        if form not in ("csv", "json"):
            show_comparison(Comparison((choice.group,), None), form)
        *verdict, command = map(one_line, advice.sentences(client, choice, tested))
        click.echo(f"\n{textwrap.fill(' '.join(verdict), 100)}\n{command}\n", err=form != "table")
    if form in ("csv", "json"):
        show_comparison(Comparison(tuple(choice.group for choice in choices), None), form)
    if not choices or any(run.status == "failed" for run in runs):
        raise click.exceptions.Exit(1)
