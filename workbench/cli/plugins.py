"""The `plugins` commands."""

import shlex
import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from workbench.cli import completion
from workbench.cli.output import connect, format_option, say, show
from workbench.errors import PluginError
from workbench.text import printable

if TYPE_CHECKING:
    from workbench.catalog.options import Kind

_FLAGS: dict["Kind", str] = {
    "vectorizer": "-v",
    "preprocessor": "-p",
    "evaluator": "-e",
    "dataset": "-d",
}


@click.group()
def plugins() -> None:
    """List, inspect, create and check plugins.

    \b
    Example:
      workbench plugins show bow
    """


@plugins.command("list")
@format_option
def list_plugins(form: str) -> None:
    """List every plugin, and those that failed to load.

    \b
    Example:
      workbench plugins list
    """
    from workbench.analysis.tables import Table

    manifest = connect().manifest()
    found = sorted(manifest.descriptions.values(), key=lambda each: each.kind)
    rows = [[d.kind, d.name, d.source.label, d.missing or d.summary] for d in found]
    rows += [["error", p.name, p.source, p.error] for p in manifest.problems]
    show(Table(["kind", "name", "source", "about"], rows), form)


@plugins.command("show")
@click.argument("name", shell_complete=completion.names(*_FLAGS, "protocol"))
@click.option("--kind", type=click.Choice([*_FLAGS, "protocol"]), help="If the name is not unique.")
def show_plugin(name: str, kind: "Kind | None") -> None:
    """Describe a plugin and its options.

    \b
    Example:
      workbench plugins show doc2vec
    """
    from workbench.analysis.tables import Table
    from workbench.catalog.reference import COLUMNS, option_rows

    found = connect().manifest().find(name, kind)
    title = f"{found.name}: {found.kind}, {found.source.label}, version {found.version}"
    citation = found.citation and f"Source: {found.citation}"
    paragraphs = (f"{title}\n{found.origin}", found.help, citation, found.missing)
    click.echo(printable("\n\n".join(filter(None, paragraphs))))
    if found.options:
        click.echo()
        show(Table(COLUMNS, option_rows(found)))


@plugins.command()
@click.argument("name")
@click.option("--kind", type=click.Choice(list(_FLAGS)), default="vectorizer", show_default=True)
@click.option("--package", is_flag=True, help="Write an installable package in this folder.")
def new(name: str, kind: "Kind", package: bool) -> None:
    """Write a working plugin into the workspace, and print its path.

    \b
    Example:
      workbench plugins new mine
    """
    from workbench import scaffold

    client = connect()
    if package:
        path = scaffold.new_package(name, kind, Path.cwd(), client.manifest())
    else:
        path = scaffold.new_file(name, kind, client.workspace, client.manifest())
    click.echo(printable(str(path)))
    install = f"  pip install -e {shlex.quote(str(path))}\n" * package
    beside = "-p basic " * (kind == "preprocessor") + "-e mlp " * (kind == "evaluator")
    say(
        f"Edit it, then:\n{install}  workbench plugins check {name}\n"
        f"  workbench run -v bow {beside}{_FLAGS[kind]} {name}"
    )


@plugins.command()
@click.argument("spec", shell_complete=completion.names(*_FLAGS))
@click.option("--kind", type=click.Choice(list(_FLAGS)), help="If the name is not unique.")
def check(spec: str, kind: "Kind | None") -> None:
    """Test that a plugin keeps the contract, and time it. Exits with 1 if it does not.

    \b
    Example:
      workbench plugins check mine:size=50
    """
    from workbench.cli.progress import preparing
    from workbench.errors import Crashed

    client, rules = connect(), ["it can be made"]
    kind = client.manifest().find(spec.partition(":")[0].strip(), kind).kind
    try:
        with preparing() as progress:

            def follow(rule: str, done: float, total: float) -> None:
                rules.append(rule)
                if sys.stderr.isatty():
                    progress(rule, done, total)

            found = client.isolated.call("workbench.testing:examine", spec, kind, progress=follow)
    except PluginError as error:
        log = f" See {client.workspace.plugin_log}." * isinstance(error, Crashed)
        click.echo(printable(f"FAIL  {rules[-1]}\n      {error}{log}"))
        raise click.exceptions.Exit(1) from None
    click.echo(printable(str(found)))
    if found.failures:
        raise click.exceptions.Exit(1)
