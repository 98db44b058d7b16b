"""A site is where work runs: a host, an allocation and an interpreter. Each has one runner."""

import json
import os
import socket
import subprocess
import sys
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from workbench.catalog.stamps import digest
from workbench.isolated import python
from workbench.runner import seat
from workbench.runner.allocation import job_id
from workbench.runner.placement import Slurm
from workbench.runner.slurm import commands
from workbench.store.messages import Row
from workbench.workspace import Workspace


@dataclass(frozen=True)
class Site:
    """With `slurm`, it is a whole cluster: `host` is its name, and its runner can be anywhere."""

    host: str
    allocation: str
    interpreter: str
    cache: str
    slurm: Slurm | None = None

    @classmethod
    def here(cls, workspace: Workspace) -> "Site":
        return cls(socket.gethostname(), job_id(), sys.prefix, str(workspace.cache))

    @classmethod
    def on_slurm(cls, workspace: Workspace, slurm: Slurm) -> "Site":
        """Raises `InputError` if Slurm would refuse such jobs."""
        commands.check(slurm)
        return cls(commands.cluster(), "", sys.prefix, str(workspace.cache), slurm)

    @classmethod
    def from_json(cls, fields: Mapping[str, Any]) -> "Site":
        slurm = Slurm(**fields["slurm"]) if "slurm" in fields else None
        return cls(**{**fields, "slurm": slurm})

    def to_json(self) -> dict[str, Any]:
        return {name: value for name, value in asdict(self).items() if value is not None}

    @cached_property
    def id(self) -> str:
        return digest(self.to_json())[:12]

    def __str__(self) -> str:
        if self.slurm:
            return f"Slurm ({self.slurm.partition or self.host})"
        return f"{self.host} (job {self.allocation})" if self.allocation else self.host

    def row(self, **settings: object) -> Row:
        return {"site_id": self.id, "description": self.to_json(), **settings}

    def pulse(self, workspace: Workspace) -> Path:
        """The file that the site's runner keeps locked, and touches to show that it lives."""
        return workspace.runners / f"{self.id}.runner"

    def occupy(self, workspace: Workspace) -> seat.Seat | None:
        """Become this site's runner. None if there is one."""
        return seat.Seat.take(self.pulse(workspace))

    def runner(self, workspace: Workspace) -> seat.Occupant | None:
        return seat.occupant(self.pulse(workspace))

    def has_runner(self, workspace: Workspace) -> bool:
        return self.runner(workspace) is not None

    def start_runner(self, workspace: Workspace) -> subprocess.Popen[bytes]:
        """In a session of its own, so that it outlives the terminal; but never outside its job."""
        workspace.create()
        environment = commands.environment(self.slurm) if self.slurm else os.environ
        with workspace.runner_log.open("ab") as log:
            return subprocess.Popen(
                python("workbench.runner", json.dumps(self.to_json())),
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                cwd=workspace.runners,
                env={**environment, **workspace.environment()},
                start_new_session=not self.allocation,
            )
