"""`show` and `datasets browse`: one run in full, and documents."""

import click

from workbench.cli import completion
from workbench.cli.output import connect, format_option, say, show


@click.command("show")
@click.argument("run_id", shell_complete=completion.run_id)
@click.option("--mistakes", is_flag=True, help="List the misclassified documents instead.")
@format_option
def show_run(run_id: str, mistakes: bool, form: str) -> None:
    """Show a run: its scores, options, folds, classes, warnings and provenance.

    \b
    Example:
      workbench show 3fa9 --mistakes --format csv
    """
    import json
    from dataclasses import asdict

    from workbench.analysis.tables import Table
    from workbench.client import inspection
    from workbench.errors import InputError

    client = connect()
    if mistakes:
        run = client.store.find(run_id)
        if run.status != "done":
            say(f"The run is {run.status}: these are of {run.folds_done} of {run.n_folds} folds.")
        show(inspection.mistakes(client, run), form)
        return
    if form == "csv":
        raise InputError("A run is several tables, and CSV holds one. Use json, or --mistakes.")
    found = inspection.Inspection.of(client, run_id)
    if form == "json":
        cells = [[*classes, count] for classes, count in found.confusion.items()]
        click.echo(json.dumps({**asdict(found), "confusion": cells}, indent=1))
        return

    def listed(title: str, facts: inspection.Facts) -> Table:
        lines = [(name, value.split("\n")) for name, value in facts]
        rows = [[name * (not n), line] for name, each in lines for n, line in enumerate(each)]
        return Table([title, ""], rows)

    tables = [
        listed(f"Run {found.run.run_id}", found.summary()),
        listed("Options", found.options()),
        found.fold_table(),
        found.class_table(),
        found.confusion_table(),
        Table(["Warnings"], [[warning] for warning in found.warnings()]),
        listed("Provenance", found.provenance()),
    ]
    for place, table in enumerate(table for table in tables if table.rows):
        click.echo("\n" * bool(place), nl=False)
        show(table, form)


@click.command()
@click.argument("spec", shell_complete=completion.dataset)
@click.option("--find", default="", metavar="WORDS", help="In the label or text; -word leaves out.")
@click.option("--limit", type=click.IntRange(0), default=20, help="Default: 20. With 0, all.")
@format_option
def browse(spec: str, find: str, limit: int, form: str) -> None:
    """List a data set's documents.

    \b
    Example:
      workbench datasets browse cr --find "battery negative"
    """
    from workbench.cli.progress import preparing
    from workbench.client import documents

    with preparing() as progress:
        found = documents.search(connect(), spec, find, limit or None, progress=progress)
    show(found, form)
