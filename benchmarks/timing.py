"""What the benchmarks share: a clock, and a table of ours beside the peer."""

import time
from collections.abc import Callable, Sequence
from typing import TypeVar

T = TypeVar("T")


def timed(work: Callable[[], T], repeat: int = 1) -> tuple[float, T]:
    """The least CPU seconds that `work` took in this process, and its last result."""
    seconds = []
    for _ in range(repeat):
        started = time.process_time()
        result = work()
        seconds.append(time.process_time() - started)
    return min(seconds), result


def table(header: Sequence[str]) -> Callable[..., None]:
    """Print a Markdown header now, and return a function that prints each row as it is known."""

    def row(*cells: object) -> None:
        shown = (f"{cell:.2f}" if isinstance(cell, float) else str(cell) for cell in cells)
        print(f"| {' | '.join(shown)} |", flush=True)

    row(*header)
    row(*["---"] * len(header))
    return row
