"""The steps before queueing: a dry run, and choosing a study that is already written."""

import shlex
from collections.abc import Sequence
from typing import ClassVar

from rich.console import RenderableType

from workbench.analysis.matrix import short
from workbench.client import Client
from workbench.client.estimates import planned_time
from workbench.experiment.planning import PlannedStudy
from workbench.experiment.study import Study
from workbench.studies import loading
from workbench.studies.definition import Advice
from workbench.text import counted, duration
from workbench.tui.dialogs.dialog import Notice
from workbench.tui.dialogs.files import Paths
from workbench.tui.dialogs.form import Field, Form, Values
from workbench.tui.keys import key
from workbench.tui.study.draft import outlook
from workbench.tui.theme import BOLD, DIM, GOOD, WARN
from workbench.tui.widgets.cells import Cell, text
from workbench.tui.widgets.panel import facts

Written = tuple[Study, Advice | None]

_LISTED = 200


class DryRun(Notice):
    """Its result says whether to queue the runs."""

    BINDINGS: ClassVar = [key("r", "run", "Run")]

    def action_run(self) -> None:
        self.dismiss(True)


def preview(client: Client, planned: PlannedStudy) -> Sequence[RenderableType]:
    """What would run, for how long, and what was noticed in the data."""
    estimate = planned_time(client, planned)
    rows: list[tuple[Cell, Cell]] = []
    for run in planned.runs[:_LISTED]:
        plan, seconds = run.plan, estimate.by_run[run.plan.run_id]
        guessed = "?" * (plan.run_id in estimate.guessed)
        took = (f"{duration(seconds)}{guessed}", "") if seconds else ("done", GOOD)
        name = f"{short(plan.dataset.spec)}  {plan.vectorizer.spec}  {plan.evaluator.spec}"
        rows.append((took, [(name, ""), (f"  {counted(len(plan.fits), 'fold')}", DIM)]))
    total = (
        f"{counted(len(planned.run_ids), 'run')}: about {duration(estimate.seconds)} on one core."
    )
    guesses = " ? marks a method that has not been timed here." * bool(estimate.guessed)
    notes = [*planned.notes, *(f"Skipped: {reason}" for reason in planned.skipped)]
    return [
        text((total, BOLD), (guesses, DIM), *((f"\n{n}", WARN) for n in notes), "\n"),
        facts(rows),
    ]


def study_form(client: Client, name: str, summary: str, datasets: Sequence[str]) -> Form[Written]:
    def check(values: Values) -> tuple[Written, str]:
        try:
            chosen = shlex.split(values["data sets"])
        except ValueError:
            chosen = [values["data sets"]]
        definition = loading.read(values["study"], chosen)
        study, terms = loading.runs_of(definition), definition.advice
        found = outlook(client, client.manifest(), study)
        command = shlex.join(
            ["workbench", "run", values["study"], *(w for d in chosen for w in ("-d", d))]
        )
        limit = f" It ends in advice, with a budget of {duration(terms.seconds)}." if terms else ""
        return (study, terms), f"{found}{limit}\n$ {command}"

    fields = [
        Field("study", name, summary, placeholder="study.toml", suggester=Paths()),
        Field(
            "data sets",
            shlex.join(datasets),
            "Run it on these only: names or paths, with spaces between.",
            placeholder="the study's own",
        ),
    ]
    return Form("Run a study", fields, check)
