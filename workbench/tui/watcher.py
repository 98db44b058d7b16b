"""The thread that notices changes to the database, and keeps this host's runner going."""

import threading
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from textual.message import Message

from workbench.client import Client, RunnerState
from workbench.tui.background import EXPECTED

_POLL_SECONDS = 0.03
_IDLE_POLL_SECONDS = 0.2
_RUNNER_SECONDS = 1.5


@dataclass(frozen=True)
class Pulse:
    """What the header shows."""

    counts: Mapping[str, int] = field(default_factory=dict)
    runners: tuple[RunnerState, ...] = ()
    """This site's comes first."""
    trouble: str = ""

    @property
    def busy(self) -> bool:
        return "queued" in self.counts or "running" in self.counts


@dataclass
class Changed(Message):
    pulse: Pulse


class Watcher(threading.Thread):
    def __init__(self, client: Client, post: Callable[[Changed], object]) -> None:
        super().__init__(daemon=True)
        self._client, self._post = client, post
        self.stopped = threading.Event()

    def run(self) -> None:
        client, pulse, seen, due = self._client, Pulse(), None, 0.0
        while not self.stopped.is_set():
            try:
                changes, checking = client.store.changes(), time.monotonic() > due
                if changes != seen or checking:
                    counts = client.store.counts() if changes != seen else pulse.counts
                    latest = Pulse(counts, tuple(client.runners()))
                    if (changes, latest) != (seen, pulse):
                        self._post(Changed(latest))
                    seen, pulse = changes, latest
                if checking:
                    due = time.monotonic() + _RUNNER_SECONDS
                    client.keep_running()
            except EXPECTED as error:
                pulse = Pulse(pulse.counts, pulse.runners, str(error))
                self._post(Changed(pulse))
                self.stopped.wait(10)
            self.stopped.wait(_POLL_SECONDS if pulse.busy else _IDLE_POLL_SECONDS)
