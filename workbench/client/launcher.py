"""Starting runners from a client, and seeing one off."""

import os
import signal
import subprocess
import threading
import time
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress

from workbench import space
from workbench.errors import InputError
from workbench.runner.site import Site
from workbench.runner.slurm import commands
from workbench.workspace import Workspace

_RESTARTS = 3
_LEAVING_SECONDS = 10.0


class Launcher:
    def __init__(self, workspace: Workspace, here: Site) -> None:
        self._workspace, self._here = workspace, here
        self._lock = threading.Lock()
        self._started: dict[Site, subprocess.Popen[bytes]] = {}
        self._failures = Counter[Site]()

    def reaches(self, site: Site) -> bool:
        """Whether the site's runner can be started from this process."""
        if not site.slurm:
            return site == self._here
        if (site.interpreter, site.cache) != (self._here.interpreter, self._here.cache):
            return False
        with suppress(InputError):
            return commands.installed() and commands.cluster() == site.host
        return False

    def has_scribe(self, sites: Iterable[Site]) -> bool:
        """Whether any runner is awake, or about to be, and so will take in messages."""
        runners = (site.runner(self._workspace) for site in sites)
        return any(runner and not runner.silent for runner in runners) or any(
            process.poll() is None and not site.has_runner(self._workspace)
            for site, process in list(self._started.items())
        )

    def start(self, site: Site) -> None:
        """Start the site's runner, unless it has one or is out of reach."""
        with self._lock:
            if process := self._started.get(site):
                if (status := process.poll()) is None:
                    return
                del self._started[site]
                self._failures[site] = self._failures[site] + 1 if status > 0 else 0
            if self._failures[site] >= _RESTARTS:
                del self._failures[site]
                raise InputError(self._why_it_stops())
            if not site.has_runner(self._workspace) and self.reaches(site):
                self._started[site] = site.start_runner(self._workspace)

    def dismiss(self) -> None:
        """Ask this site's runner to leave, and wait until it has."""
        if runner := self._here.runner(self._workspace):
            with suppress(ProcessLookupError):
                os.kill(runner.pid, signal.SIGTERM)
            deadline = time.monotonic() + _LEAVING_SECONDS
            while self._here.has_runner(self._workspace) and time.monotonic() < deadline:
                time.sleep(0.02)
        if process := self._started.pop(self._here, None):
            process.terminate()
            with suppress(subprocess.TimeoutExpired):
                process.wait(_LEAVING_SECONDS)

    def _why_it_stops(self) -> str:
        if full := space.lacking(self._workspace.home):
            return space.problem(full)
        log = self._workspace.runner_log
        last = log.read_text(errors="replace").strip().rpartition("\n")[2]
        return f"The runner keeps stopping. {log} ends: {last}"
