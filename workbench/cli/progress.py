"""Progress on standard error: live bars in a terminal, and a line for each ended run elsewhere."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import click
from rich.console import Console
from rich.progress import BarColumn, Progress, TaskID, TextColumn

from workbench import isolated
from workbench.analysis.matrix import short
from workbench.cli.output import say
from workbench.client import Client
from workbench.store.records import Run
from workbench.text import counted, one_line

_BARS = 8


def name(run: Run) -> str:
    return f"{short(run.dataset)}  {run.vectorizer}  {run.evaluator}"


@contextmanager
def preparing() -> Iterator[isolated.Progress]:
    """Show downloads, and the reading of data sets."""
    with _bars() as bars:
        tasks: dict[str, TaskID] = {}

        def show(what: str, done: float, total: float) -> None:
            if what not in tasks:
                for finished in tasks.values():
                    bars.update(finished, visible=False)
                tasks[what] = bars.add_task(one_line(what), note="")
                if bars.disable:
                    say(what)
            note = f"{done / total:.0%}" if total else ""
            bars.update(tasks[what], completed=done, total=total or None, note=note)

        yield show


def follow(client: Client, run_ids: Sequence[str]) -> list[Run]:
    """Wait for the runs to end. Ctrl+C leaves them running."""
    runs = client.store.runs(run_ids)
    told = {run.run_id for run in runs if run.status == "done"}
    try:
        with _bars() as bars:
            overall = bars.add_task("", note="")
            slots = [bars.add_task("", visible=False, note="") for _ in range(_BARS)]
            for runs in client.watch(run_ids):
                for run in runs:
                    if run.ended and run.run_id not in told:
                        told.add(run.run_id)
                        bars.console.print(one_line(_ending(run)), markup=False, soft_wrap=True)
                if not bars.disable:
                    _draw(bars, overall, slots, runs, client)
    except KeyboardInterrupt:
        say("The runs go on. `workbench wait` follows them; `workbench cancel --all` stops them.")
        raise click.exceptions.Exit(130) from None
    return runs


def _draw(
    bars: Progress, overall: TaskID, slots: list[TaskID], runs: list[Run], client: Client
) -> None:
    total = sum(run.n_folds for run in runs)
    done = sum(run.n_folds if run.ended else run.folds_done for run in runs)
    bars.update(
        overall,
        description=counted(len(runs), "run"),
        completed=done,
        total=total,
        note=f"{done}/{total} folds",
    )
    by_id = {run.run_id: run for run in runs}
    folds = (fold for fold in client.store.running_folds() if fold.run_id in by_id)
    for slot in slots:
        if (fold := next(folds, None)) is None:
            bars.update(slot, visible=False)
            continue
        label, note = (
            one_line(name(by_id[fold.run_id]))[:40],
            one_line(f"fold {fold.fold} {fold.stage}"),
        )
        bars.update(
            slot, description=label, completed=fold.progress or 0, total=1, note=note, visible=True
        )


def _ending(run: Run) -> str:
    if run.score is not None:
        outcome = f"{run.metric} {100 * run.score:.1f}{' (leaky)' * run.leaky}"
    else:
        outcome = f"failed: {run.error}" if run.error else run.status
    return f"{run.run_id}  {name(run)}  {outcome}"


def _bars() -> Progress:
    return Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(bar_width=None),
        TextColumn("{task.fields[note]}", markup=False),
        console=Console(stderr=True, highlight=False, emoji=False),
        transient=True,
        refresh_per_second=4,
        disable=not sys.stderr.isatty(),
    )
