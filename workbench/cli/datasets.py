"""The `datasets` commands."""

import shutil
from typing import Any

import click

from workbench.cli import completion
from workbench.cli.output import connect, format_option, say, show
from workbench.errors import InputError
from workbench.text import printable


@click.group()
def datasets() -> None:
    """List, inspect, download and add data sets.

    \b
    Example:
      workbench datasets show mr
    """


@datasets.command("list")
@format_option
def list_datasets(form: str) -> None:
    """List the data sets, then the word vectors and word lists that can be fetched.

    \b
    Example:
      workbench datasets list
    """
    from workbench.analysis.tables import Table
    from workbench.client.datasets import entries, resources

    client = connect()
    rows = [[each.name, "data set", each.state, each.about] for each in entries(client)]
    rows += [[each.name, "file", each.state, each.about] for each in resources(client)]
    show(Table(["name", "kind", "state", "about"], rows), form)
    for problem in client.manifest().problems:
        if problem.source.endswith(".toml"):
            say(f"{problem.source}: {problem.error}")


@datasets.command("show")
@click.argument("spec", shell_complete=completion.dataset)
@click.option(
    "-p",
    "--preprocessor",
    "chain",
    default="basic",
    metavar="CHAIN",
    shell_complete=completion.names("preprocessor"),
    help="How tokens are counted. Default: basic.",
)
@click.option(
    "--against",
    multiple=True,
    metavar="SPEC",
    shell_complete=completion.dataset,
    help="Count the texts shared with this data set.",
)
@click.option(
    "--vectors", metavar="NAME|FILE", help="Count the words that these pretrained vectors cover."
)
@click.option(
    "--format", "form", type=click.Choice(["text", "json"]), default="text", help="How to write it."
)
def show_dataset(
    spec: str, chain: str, against: tuple[str, ...], vectors: str | None, form: str
) -> None:
    """Show a data set's figures, classes, lengths and examples, and audit it for leaks.

    SPEC is a name or a path, as for `run -d`.

    \b
    Example:
      workbench datasets show mr --against sst2
    """
    import json
    from dataclasses import asdict

    from workbench.cli.progress import preparing
    from workbench.client.datasets import overview

    with preparing() as progress:
        found = overview(
            connect(), spec, chain=chain, against=against, vectors=vectors, progress=progress
        )
    width = min(max(shutil.get_terminal_size().columns, 60), 120)
    click.echo(json.dumps(asdict(found), indent=1) if form == "json" else found.text(width))


@datasets.command()
@click.argument("names", nargs=-1, metavar="NAME...", shell_complete=completion.dataset)
@click.option(
    "--all", "everything", is_flag=True, help="Every data set, the stop words and WordNet."
)
@click.option(
    "-d",
    "--dataset",
    "only",
    multiple=True,
    metavar="SPEC",
    shell_complete=completion.dataset,
    help="Narrow a study to this data set.",
)
def fetch(names: tuple[str, ...], everything: bool, only: tuple[str, ...]) -> None:
    """Download and verify now, for runs on a machine with no network.

    A NAME is a data set, a file from `datasets list`, or a study's name or file. For a study,
    all its data sets, word lists, vectors and models are fetched.

    \b
    Example:
      workbench datasets fetch mr trec glove-6b
    """
    from workbench.cli.progress import preparing
    from workbench.client import datasets

    client = connect()
    if everything:
        found = (each.name for each in datasets.entries(client) if each.state != "missing")
        names = (*found, "stopwords", "wordnet", *names)
    if not names:
        raise InputError("Name a data set, a file or a study, or give --all.")
    for name in dict.fromkeys(names):
        with preparing() as progress:
            outcome = datasets.fetch(client, name, progress, only=only)
        click.echo(printable(f"{name} is ready: {outcome}"))


@datasets.command()
@click.argument("name")
@click.argument("path", type=click.Path())
@click.option("--text", multiple=True, metavar="COL", help="The column of texts. Repeat to join.")
@click.option("--label", metavar="COL", help="The column of labels.")
@click.option("--group", metavar="COL", help="A column, such as the author, to keep in one fold.")
@click.option("--split", metavar="COL", help="A column that says train, dev or test.")
@click.option("--test", type=click.Path(), help="The rows to score on.")
@click.option("--dev", type=click.Path(), help="The rows to stop training and choose settings on.")
@click.option("--unlabelled", type=click.Path(), help="Further texts, without labels.")
@click.option(
    "--format",
    metavar="NAME",
    help="csv, tsv, xlsx, json, jsonl, parquet, fasttext, labelled or lines.",
)
@click.option(
    "--delimiter", metavar="CHAR", help="One character, or tab, comma, semicolon or pipe."
)
@click.option("--quoting", metavar="NAME", help="standard, backslash or off.")
@click.option("--encoding", metavar="NAME", help="Such as utf-8 or cp1252.")
@click.option("--skip", type=int, help="Lines or rows to pass over at the top.")
@click.option("--header/--no-header", default=None, help="Whether the first row names the columns.")
@click.option("--sheet", metavar="NAME", help="The sheet of a workbook.")
def add(name: str, path: str, **options: Any) -> None:
    """Give a name to your own file or folder. What you do not set is detected.

    The file stays where it is; its entry goes in the workspace's datasets.toml.

    \b
    Example:
      workbench datasets add reviews reviews.csv --text body --label stars --group author
    """
    from workbench.cli.progress import preparing
    from workbench.client import datasets

    given = {key: value for key, value in options.items() if value not in (None, ())}
    with preparing() as progress:
        card = datasets.add(connect(), name, path, given, progress)
    for line in (*card.notes, *(f"Left out {n:,}: {why}." for why, n in card.dropped.items())):
        say(line)
    click.echo(f"Added {name}: {datasets.size(card)}. Try `workbench run -d {name} -v bow`.")
