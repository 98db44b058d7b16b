"""The command line: a thin face on `workbench.client`.

Commands import what they need when they run, so that `--help` and completion stay instant.
"""

import io
import sys
from typing import Any

import click

from workbench.cli import (
    compare,
    datasets,
    export,
    plugins,
    queue,
    results,
    run,
    show,
    studies,
    upkeep,
)
from workbench.errors import InputError, PluginError
from workbench.text import printable


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        if isinstance(sys.stdout, io.TextIOWrapper):  # a locale may lack the users' letters
            sys.stdout.reconfigure(encoding="utf-8", errors=sys.stdout.errors)
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except (InputError, PluginError, OSError) as error:
            click.echo(f"Error: {printable(str(error))}", err=True)
            ctx.exit(2)


@click.group(
    "workbench",
    cls=_Commands,
    invoke_without_command=True,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="docvec-workbench", prog_name="workbench")
@upkeep.database_option
@click.pass_context
def main(context: click.Context) -> None:
    """Find which document representation to use on your text, how sure that is, and what it costs.

    With no command, opens the terminal app. Exit status: 0 all done, 1 a run failed, 2 bad input.

    \b
    Example:
      workbench run -d reviews.csv -v bow -v doc2vec

    \b
    Tab completion, for ~/.bashrc (zsh_source for ~/.zshrc):
      eval "$(_WORKBENCH_COMPLETE=bash_source workbench)"
    """
    if context.invoked_subcommand is None:
        if not (sys.stdin.isatty() and sys.stdout.isatty()):
            raise InputError("The app needs a terminal. `workbench --help` lists the commands.")
        run.open_app()


for command in (
    *run.COMMANDS,
    *queue.COMMANDS,
    *results.COMMANDS,
    compare.compare,
    *studies.COMMANDS,
    *export.COMMANDS,
    *upkeep.COMMANDS,
    show.show_run,
    datasets.datasets,
    plugins.plugins,
):
    main.add_command(command)
datasets.datasets.add_command(show.browse)
