"""The right to write the database, which one runner holds at a time.

Taking it means creating the file of the next generation. Only one process can, on NFS too, and
no file is ever broken or reused: a holder that was only paused finds a later one, and stops.
"""

import json
import os
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

from workbench.runner.site import SILENT_SECONDS, Site
from workbench.workspace import Workspace, replacing


class Lease:
    def __init__(self, workspace: Workspace, site: Site) -> None:
        self._workspace, self._site = workspace, site
        self.generation = 0

    def acquire(self, after: int) -> bool:
        """Take the lease if it is free or its holder is dead, with a generation above `after`."""
        latest = self._latest()
        if latest and self._is_alive(self._file(latest)):
            return False
        generation = max(latest, after) + 1
        with replacing(self._workspace.runners / f"{self._site.id}.claim") as draft:
            draft.write_text(json.dumps(asdict(self._site)))
            try:
                os.link(draft, self._file(generation))
            except FileExistsError:
                return False
        self.generation = generation
        if self.is_held():
            self._file(latest).unlink(missing_ok=True)
        return self.is_held()

    def is_held(self) -> bool:
        return 0 < self.generation == self._latest()

    def release(self) -> None:
        if self.is_held():
            os.truncate(self._file(self.generation), 0)
        self.generation = 0

    def _is_alive(self, file: Path) -> bool:
        with suppress(FileNotFoundError):
            if not (text := file.read_text()):
                return False
            holder = Site(**json.loads(text))
            # Both times are the file server's, so the hosts' clocks need not agree.
            ours, theirs = (
                site.pulse(self._workspace).stat().st_mtime for site in (self._site, holder)
            )
            return (
                holder != self._site
                and ours - theirs < SILENT_SECONDS
                and holder.has_runner(self._workspace)
            )
        return False

    def _latest(self) -> int:
        return max((int(file.stem) for file in self._workspace.runners.glob("*.lease")), default=0)

    def _file(self, generation: int) -> Path:
        return self._workspace.runners / f"{generation}.lease"
