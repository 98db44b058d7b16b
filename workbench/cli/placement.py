"""The options that say where runs are computed."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import click

_SLURM = {
    "partition": ("NAME", "Slurm: the partition."),
    "account": ("NAME", "Slurm: the account to charge."),
    "qos": ("NAME", "Slurm: the quality of service."),
    "constraint": ("LIST", "Slurm: the node features required."),
    "time": ("TIME", "Slurm: each job's time, as 4:00:00. Default: the partition's."),
    "cpus": ("N", "Slurm: each job's cores. Default: 1."),
    "memory": ("SIZE", "Slurm: each job's memory, as 8G. Default: the partition's."),
    "gpus": ("[TYPE:]N", "Slurm: each job's GPUs."),
    "jobs": ("N", "Slurm: the most jobs at a time. Default: 16."),
}


def placement_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add the options, and pass them to the command as `placement`."""

    @wraps(command)
    def gather(workers: int | None, backend: Any, time_limit: str | None, **others: Any) -> None:
        from workbench.runner.placement import Placement, Slurm

        slurm = Slurm(**{name: others.pop(name) for name in _SLURM})
        command(placement=Placement(workers, backend, time_limit, slurm), **others)

    options = [
        click.option(
            "--workers",
            type=click.IntRange(1, 4096),
            metavar="N",
            help="Folds at a time. Default: the cores that you may use.",
        ),
        click.option("--time-limit", metavar="TIME", help="For each fold, as 90s, 20m or 2h."),
        click.option(
            "--backend",
            type=click.Choice(["local", "slurm"]),
            help="Default: local. The workspace's settings.toml can change these defaults.",
        ),
        *(
            click.option(f"--{name}", type=int if form == "N" else str, metavar=form, help=text)
            for name, (form, text) in _SLURM.items()
        ),
    ]
    decorated: Callable[..., None] = gather
    for option in reversed(options):
        decorated = option(decorated)
    return decorated
