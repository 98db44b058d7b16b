"""A site is where work runs: a host, an allocation and an interpreter. Each has one runner."""

import fcntl
import json
import os
import socket
import subprocess
import sys
import time
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import IO

from workbench.catalog.stamps import digest
from workbench.isolated import python
from workbench.store.messages import Row
from workbench.workspace import Workspace

SILENT_SECONDS = 20.0
"""A runner on another host that has not touched its file for this long is taken for dead."""


@dataclass(frozen=True)
class Site:
    host: str
    allocation: str
    interpreter: str
    cache: str

    @classmethod
    def here(cls, workspace: Workspace) -> "Site":
        allocation = os.environ.get("SLURM_JOB_ID", "")
        return cls(socket.gethostname(), allocation, sys.prefix, str(workspace.cache))

    @cached_property
    def id(self) -> str:
        return digest(asdict(self))[:12]

    def __str__(self) -> str:
        return f"{self.host} (job {self.allocation})" if self.allocation else self.host

    def row(self, **settings: object) -> Row:
        return {"site_id": self.id, "description": asdict(self), **settings}

    def pulse(self, workspace: Workspace) -> Path:
        """The file that the site's runner keeps locked, and touches to show that it lives."""
        return workspace.runners / f"{self.id}.runner"

    def occupy(self, workspace: Workspace) -> IO[str] | None:
        """Become this site's runner until the file is closed. None if there is one."""
        file = self.pulse(workspace).open("a+")
        for _ in range(5):  # a client that is looking holds the lock for an instant
            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                time.sleep(0.02)
            else:
                file.truncate(0)
                print(os.getpid(), file=file, flush=True)
                return file
        file.close()
        return None

    def has_runner(self, workspace: Workspace) -> bool:
        try:
            with self.pulse(workspace).open() as file:
                if self.host != socket.gethostname():
                    stat = os.fstat(file.fileno())
                    return stat.st_size > 0 and time.time() - stat.st_mtime < SILENT_SECONDS
                fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
        except FileNotFoundError:
            pass
        return False

    def start_runner(self, workspace: Workspace) -> subprocess.Popen[bytes]:
        """In a session of its own, so that it outlives the terminal."""
        workspace.create()
        with (workspace.logs / "runner.log").open("ab") as log:
            return subprocess.Popen(
                python("workbench.runner", json.dumps(asdict(self))),
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                cwd=workspace.runners,
                env={**os.environ, **workspace.environment()},
                start_new_session=True,
            )
