"""Leaving at a moment of the runner's choosing, not in the middle of a step."""

import signal
from collections.abc import Callable


def termination() -> Callable[[], bool]:
    """From now on, tell whether SIGTERM has come. What is meant for a terminal does nothing."""
    received: set[int] = set()
    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP, signal.SIGUSR2):
        signal.signal(number, lambda number, _: received.add(number))
    return lambda: signal.SIGTERM in received
