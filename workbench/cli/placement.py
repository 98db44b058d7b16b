"""The options that say where runs are computed."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import click


def placement_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add the options, and pass them to the command as `placement`."""

    @click.option(
        "--workers", type=click.IntRange(1, 4096), help="Default: the cores that you may use."
    )
    @wraps(command)
    def gather(workers: int | None, **others: Any) -> None:
        from workbench.runner.placement import Placement

        command(placement=Placement(workers), **others)

    return gather
