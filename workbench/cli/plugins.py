"""The `plugins` commands."""

import click

from workbench.cli.output import connect, format_option, show


@click.group()
def plugins() -> None:
    """List, inspect, create and check plugins."""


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
