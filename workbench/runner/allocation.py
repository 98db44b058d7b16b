"""The cores and memory that this process may use, which on a cluster are not the machine's."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

_MEMBERSHIP, _CGROUPS = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")


def job_id() -> str:
    """The Slurm job that this process is part of, if any."""
    return os.environ.get("SLURM_JOB_ID", "")


def on_node() -> bool:
    """Whether this process is on a job's node. The shell of `salloc` stays on the login node."""
    return bool(job_id()) and "SLURMD_NODENAME" in os.environ


def cores() -> int:
    """The least of the CPU affinity, the control groups' quotas and Slurm's allocation."""
    affinity = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    limits = [affinity or 1, _slurm_cores()]
    for group in _groups("cpu"):
        match _numbers(group, "cpu.max", "cpu.cfs_quota_us", "cpu.cfs_period_us"):
            case [quota, period]:  # no quota reads as "max" or -1
                limits.append(max(1, quota // period))
    return min(filter(None, limits))


def memory() -> int:
    """Bytes: the least of the machine's memory, the control groups' limits and Slurm's."""
    limits = [
        os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE"),
        _slurm("SLURM_MEM_PER_NODE") * 2**20,
        _slurm("SLURM_MEM_PER_CPU") * 2**20 * _slurm_cores(),
    ]
    for group in _groups("memory"):
        limits += _numbers(group, "memory.max", "memory.high", "memory.limit_in_bytes")
    return min(filter(None, limits))


def memory_kills() -> int:
    """How many processes the kernel has killed for memory, in any control group."""
    with suppress(OSError):
        if found := re.search(r"^oom_kill (\d+)", Path("/proc/vmstat").read_text(), re.MULTILINE):
            return int(found[1])
    return 0


def _slurm_cores() -> int:
    # One of several tasks has only its share of the node, but a batch script has it all.
    names = ["SLURM_CPUS_ON_NODE", "SLURM_JOB_CPUS_PER_NODE", "SLURM_CPUS_PER_TASK"]
    if "SLURM_STEP_ID" in os.environ:
        names.insert(0, "SLURM_CPUS_PER_TASK")
    return next(filter(None, map(_slurm, names)), 0)


def _slurm(variable: str) -> int:
    """The first node's figure, as in `8(x2),4`; 0 if there is none."""
    found = re.match(r"\d+", os.environ.get(variable, ""))
    return int(found[0]) if found else 0


def _groups(controller: str) -> Iterator[Path]:
    """This process's control group and all above it, in either version of the hierarchy."""
    with suppress(OSError):
        for line in _MEMBERSHIP.read_text().splitlines():
            _, controllers, place = line.split(":", 2)
            if not controllers or controller in controllers.split(","):
                own = Path(place.lstrip("/"))
                yield from (_CGROUPS / controllers / group for group in (own, *own.parents))


def _numbers(group: Path, *names: str) -> list[int]:
    words = []
    for name in names:
        with suppress(OSError):
            words += (group / name).read_text().split()
    return [int(word) for word in words if word.isdigit()]
