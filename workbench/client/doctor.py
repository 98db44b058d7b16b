"""What this host and workspace offer, what is wrong with them, and what to do about it."""

import fcntl
import os
import shlex
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import psutil

from workbench import space
from workbench.client import datasets
from workbench.client.client import Client
from workbench.errors import InputError, PluginError
from workbench.runner import allocation
from workbench.runner.placement import Placement
from workbench.runner.slurm import commands
from workbench.text import counted, size

State = Literal["ok", "note", "problem"]
Findings = Iterator[tuple[State, str]]

_SHARED = ("nfs", "lustre", "gpfs", "beegfs", "ceph", "panfs", "wekafs", "cifs", "smb", "fuse")
_LITTLE = 2 * 2**30


@dataclass(frozen=True)
class Finding:
    subject: str
    state: State
    text: str


def examine(client: Client) -> Iterator[Finding]:
    """A check that cannot be made is a finding too, and stops no other."""
    for subject, check in _CHECKS.items():
        try:
            yield from (Finding(subject, *found) for found in check(client))
        except (InputError, PluginError, OSError) as error:
            yield Finding(subject, "problem", str(error))


def _cores(client: Client) -> Findings:
    job = allocation.job_id()
    yield "ok", f"{allocation.cores()} of {os.cpu_count()}{f', in job {job}' if job else ''}."
    if job and not allocation.on_node():
        yield "note", "This shell is not on the job's node. Start workbench with srun."


def _memory(client: Client) -> Findings:
    free = min(allocation.memory(), psutil.virtual_memory().available)
    facts = f"{size(free)} free of {size(allocation.memory())}."
    if free < _LITTLE:
        yield "note", f"{facts} Large data sets need more: ask for it with srun --mem."
    else:
        yield "ok", facts


def _workspace(client: Client) -> Findings:
    client.workspace.create()
    home, database = client.workspace.home, client.workspace.database
    yield from _folder(home, "WORKBENCH_HOME")
    with tempfile.TemporaryFile(dir=home) as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX)
        except OSError:
            yield "problem", "Its file system has no locks. Set WORKBENCH_HOME to another."
    if database.exists() and home.stat().st_mode & 0o011 and database.stat().st_mode & 0o044:
        yield (
            "note",
            f"Others can read the results. To stop that: chmod 700 {shlex.quote(str(home))}",
        )


def _cache(client: Client) -> Findings:
    yield from _folder(client.workspace.cache, "WORKBENCH_CACHE")


def _folder(folder: Path, variable: str) -> Findings:
    stat, free = folder.stat(), shutil.disk_usage(folder).free
    facts = f"{folder}, on {_file_system(folder)}, with {size(free)} free."
    if space.lacking(folder):
        yield "problem", space.problem(folder)
    elif free < _LITTLE:
        yield "note", f"{facts} Set {variable} to a place with more room."
    else:
        yield "ok", facts
    if stat.st_uid != os.getuid() or stat.st_mode & 0o002:
        yield "problem", f"Others can put code in it. Set {variable} to a folder of your own."


def _database(client: Client) -> Findings:
    client.store.check()
    yield "ok", f"{counted(sum(client.store.counts().values()), 'run')}, and no damage."
    for site in client.gone():
        yield "note", f"The runner on {site} is gone. `workbench retry` resumes its runs."
    yield from (("note", notice) for notice in client.notices())


def _data(client: Client) -> Findings:
    entries = datasets.entries(client)
    ready, absent, missing = (
        [entry.name for entry in entries if entry.state == state]
        for state in ("ready", "to fetch", "missing")
    )
    yield "ok", f"At hand: {', '.join(ready) or 'none'}."
    if absent:
        command = f"workbench datasets fetch {' '.join(absent)}"
        yield "note", f"Some are not downloaded. Where there is a network, run: {command}"
    if missing:
        catalogue = client.workspace.catalogue
        yield "problem", f"The files of {', '.join(missing)} are gone. Correct {catalogue}."


def _gpu(client: Client) -> Findings:
    listing = ""
    if shutil.which("nvidia-smi") and os.environ.get("CUDA_VISIBLE_DEVICES") not in ("", "-1"):
        try:
            command = ["nvidia-smi", "--query-gpu=name", "--format=csv,noheader"]
            listing = subprocess.check_output(command, text=True, timeout=20)
        except subprocess.SubprocessError:
            yield "note", "nvidia-smi finds no GPU that works. In Slurm, ask for one with --gpus."
            return
    yield "ok", ", ".join(listing.splitlines()) or "None here. No method needs one."


def _slurm(client: Client) -> Findings:
    workspace = client.workspace
    wanted = Placement().settled(workspace).backend == "slurm"
    if not (wanted or commands.installed()):
        yield "ok", "Not on this host. Runs are computed here."
        return
    try:
        commands.check(Placement(backend="slurm").settled(workspace).slurm)
        yield "ok", f"{commands.cluster()}, with partitions {', '.join(commands.partitions())}."
    except InputError as error:
        yield "problem" if wanted else "note", f"{error} Defaults go in {workspace.settings}."
        return
    if not (wanted or allocation.job_id()):
        yield "note", "Runs are computed on this host. On a login node, pass --backend slurm."
    for folder in (workspace.home, workspace.cache):
        if not _file_system(folder).startswith(_SHARED):
            yield "note", f"{folder} seems to be on this host alone. Jobs need to see it too."


def _plugins(client: Client) -> Findings:
    manifest = client.manifest()
    yield "ok", f"{len(manifest.descriptions)} found."
    yield from (("note", each.missing) for each in manifest.descriptions.values() if each.missing)
    yield from (("problem", f"{each.source}: {each.error}") for each in manifest.problems)


def _file_system(folder: Path) -> str:
    mounts = {Path(each.mountpoint): each.fstype for each in psutil.disk_partitions(all=True)}
    folder = folder.resolve()
    return next((mounts[each] for each in (folder, *folder.parents) if each in mounts), "unknown")


_CHECKS: dict[str, Callable[[Client], Findings]] = {
    "cores": _cores,
    "memory": _memory,
    "workspace": _workspace,
    "cache": _cache,
    "database": _database,
    "data": _data,
    "GPU": _gpu,
    "Slurm": _slurm,
    "plugins": _plugins,
}
