"""Where, and within what limits, a user wants runs to be computed."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Placement:
    workers: int | None = None
    backend: Literal["local", "slurm"] | None = None
    """None leaves it to the workspace's settings."""
