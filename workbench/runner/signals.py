"""Leaving at a moment of the runner's choosing, not in the middle of a step."""

import signal
from collections.abc import Callable

# A runner in an allocation shares its client's terminal. submitit announces a timeout by SIGUSR2.
_IGNORED = signal.SIGINT, signal.SIGHUP, signal.SIGQUIT, signal.SIGTSTP, signal.SIGUSR2


def termination() -> Callable[[], bool]:
    """From now on, tell whether SIGTERM has come. What is meant for a terminal does nothing."""
    received: set[int] = set()
    for number in (signal.SIGTERM, *_IGNORED):
        signal.signal(number, lambda number, _: received.add(number))
    return lambda: signal.SIGTERM in received
