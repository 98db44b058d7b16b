"""Data goes to standard output, and everything else to standard error."""

import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click

from workbench.text import printable

if TYPE_CHECKING:
    from workbench.analysis.tables import Table
    from workbench.client import Client

format_option: Callable[[Any], Any] = click.option(
    "--format",
    "form",
    type=click.Choice(["table", "csv", "json", "markdown", "latex"]),
    default="table",
    help="How to write the table.",
)


def connect() -> "Client":
    """A client that is closed when the command ends."""
    from workbench.client import Client

    client = click.get_current_context().with_resource(Client())
    client.on_notice = say
    return client


def say(message: str) -> None:
    click.echo(printable(message), err=True)


def show(table: "Table", form: str = "table") -> None:
    from workbench.analysis.tables import WRITERS

    text = _aligned(table) if form == "table" else WRITERS[form](table)
    sys.stdout.write(printable(text) if sys.stdout.isatty() else text)
    sys.stdout.flush()


def _aligned(table: "Table") -> str:
    """Columns of plain text: a line for each row, so that it can be searched and is never cut."""
    from rich.cells import cell_len

    from workbench.analysis.tables import shown

    columns = []
    for place, values in enumerate(zip(table.columns, *table.rows, strict=True), 1):
        cells = list(map(shown, values))
        sizes = list(map(len if all(map(str.isascii, cells)) else cell_len, cells))
        width = max(sizes)
        if place == len(table.columns):
            width = min(width, 30)
        padded = [cell + " " * (width - size) for cell, size in zip(cells, sizes, strict=True)]
        columns.append([padded[0], "─" * width, *padded[1:]])
    lines = ["  ".join(row).rstrip() for row in zip(*columns, strict=True)]
    return "\n".join([*lines, *(["", shown(table.caption)] if table.caption else [])]) + "\n"
