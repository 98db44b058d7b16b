"""Looking after a workspace: `doctor`, `cache` and `merge`."""

import os
from pathlib import Path

import click

from workbench.cli.output import connect, format_option, say, show
from workbench.text import counted, size

_DATABASE = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.command()
@format_option
def doctor(form: str) -> None:
    """Check this host and the workspace, and say what to do. Exits with 1 if there is a problem.

    \b
    Example:
      workbench doctor
    """
    from workbench.analysis.tables import Table
    from workbench.client.doctor import examine

    findings = list(examine(connect()))
    show(
        Table(["check", "state", "finding"], [[f.subject, f.state, f.text] for f in findings]), form
    )
    if any(finding.state == "problem" for finding in findings):
        raise click.exceptions.Exit(1)


@click.command()
@click.option(
    "--prune",
    type=click.FloatRange(0),
    metavar="GB",
    is_flag=False,
    flag_value=0.0,
    help="Keep only this much, of what was used last; with no figure, nothing. Downloads stay.",
)
@format_option
def cache(prune: float | None, form: str) -> None:
    """Show what the cache holds, or prune it. Whatever goes is made again when it is needed.

    \b
    Example:
      workbench cache --prune 2
    """
    from workbench.analysis.tables import Table
    from workbench.experiment.cache import Cache
    from workbench.runner.tidying import cache_limit, tidy
    from workbench.workspace import Workspace

    workspace = Workspace.locate()
    if prune is not None:
        say(f"Freed {size(Cache(workspace).prune(prune * 2**30))}.")
        tidy(workspace)
    sizes: dict[str, list[int]] = {}
    for path, stat in Cache(workspace).entries():
        sizes.setdefault(path.name.rpartition("-")[0], []).append(stat.st_size)
    for path in workspace.cache.glob("downloads/[!.]*/*"):
        sizes.setdefault("downloads", []).append(path.lstat().st_size)
    kinds = sorted(sizes.items(), key=lambda kind: -sum(kind[1]))
    shown = size if form == "table" else int
    columns = ["kind", "files", "size" if form == "table" else "bytes"]
    show(Table(columns, [[kind, len(each), shown(sum(each))] for kind, each in kinds]), form)
    say(
        f"{size(sum(map(sum, sizes.values())))} in {workspace.cache}. Downloads apart, it is held "
        f"to {size(cache_limit())}; WORKBENCH_CACHE_GB changes that."
    )


@click.command()
@click.argument("path", type=_DATABASE)
def merge(path: Path) -> None:
    """Copy the finished runs of another results.db into yours. That file is only read.

    \b
    Example:
      workbench merge ~ada/results.db
    """
    from workbench.client import merging

    merged = merging.merge(connect(), path)
    say(
        f"Added {counted(merged.added, 'run')}; {merged.known:,} already here, "
        f"{merged.unfinished:,} not finished there."
    )


def _borrow(context: click.Context, _: click.Parameter, path: Path | None) -> None:
    if path:
        os.environ["WORKBENCH_DATABASE"] = str(path)
        context.call_on_close(lambda: os.environ.pop("WORKBENCH_DATABASE"))


database_option = click.option(
    "--database",
    type=_DATABASE,
    envvar="WORKBENCH_DATABASE",
    expose_value=False,
    callback=_borrow,
    help="Open this results.db, a colleague's say, read-only in place of your own.",
)

COMMANDS = (doctor, cache, merge)
