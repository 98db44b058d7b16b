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
    choices, tested = advice.choose(client, planned, terms), None
    if final := advice.final_test(planned, choices):
        tested = client.plan(final)
        client.settle(client.submit(tested, placement))
        client.move_to_front(tested.run_ids)
        runs += follow(client, tested.run_ids)
    labels = {run.plan.run_id: run.recipe.label for run in planned.runs}
    if late := {labels.get(run.run_id, ""): None for run in runs if run.status == "cancelled"}:
        say(f"Out of time for: {'; '.join(late)}. The same command goes on with them.")
    for choice in choices:
        if form not in ("csv", "json"):
            show_comparison(Comparison((choice.group,), None), form)
        *verdict, command = map(one_line, advice.sentences(client, choice, tested))
        click.echo(f"\n{textwrap.fill(' '.join(verdict), 100)}\n{command}\n", err=form != "table")
    if form in ("csv", "json"):
        show_comparison(Comparison(tuple(choice.group for choice in choices), None), form)
    if not choices or any(run.status == "failed" for run in runs):
        raise click.exceptions.Exit(1)
