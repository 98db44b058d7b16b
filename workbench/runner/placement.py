"""Where, and within what limits, a user wants runs to be computed."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Placement:
    workers: int | None = None
