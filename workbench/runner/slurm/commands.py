"""All that is said to Slurm. Nothing here needs its accounting database."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from workbench.errors import InputError
from workbench.runner.placement import Slurm

_ENDED = {
    "BOOT_FAIL", "CANCELLED", "COMPLETED", "DEADLINE", "FAILED", "NODE_FAIL", "OUT_OF_MEMORY",
    "PREEMPTED", "TIMEOUT",
}  # fmt: skip
_OF_THE_CLUSTER = {"SLURM_CONF", "SLURM_CONF_SERVER", "SLURM_CLUSTERS", "SLURM_JWT"}
_VARIABLES = {"time": "timelimit", "mem": "mem-per-node"}


@dataclass(frozen=True)
class Job:
    id: str
    state: str
    reason: str

    @property
    def ended(self) -> bool:
        return self.state in _ENDED


def installed() -> bool:
    return shutil.which("sbatch") is not None


@cache
def cluster() -> str:
    found = re.search(r"^ClusterName\s*=\s*(\S+)", _run("scontrol", "show", "config"), re.MULTILINE)
    return found[1] if found else "slurm"


def partitions() -> list[str]:
    return _run("sinfo", "--noheader", "--format=%P").split()


def check(slurm: Slurm) -> None:
    """Raise what Slurm would say against such a job."""
    flags = (f"--{name}={value}" for name, value in _flags(slurm).items())
    _run("sbatch", "--test-only", *flags, "--wrap=true")


def submit(slurm: Slurm, name: str, logs: Path, work: Callable[[], None], count: int) -> list[str]:
    """Queue an array of `count` jobs that each call `work`, and return their ids."""
    import submitit

    logs.mkdir(mode=0o700, exist_ok=True)
    try:
        executor = submitit.SlurmExecutor(logs, python=f"exec {shlex.quote(sys.executable)} -P")
        executor.update_parameters(
            job_name=name,
            time=None,  # submitit's own default is five minutes
            wckey=None,
            use_srun=False,
            stderr_to_stdout=True,
            array_parallelism=count,
            additional_parameters={**_flags(slurm), "no-requeue": True, "export": "ALL"},
        )
        return [job.job_id for job in executor.submit_array([work] * count)]
    except RuntimeError as error:
        raise _refusal(str(error)) from None


def jobs(name: str) -> list[Job]:
    """This user's jobs of that name. Those that have ended are listed for a few minutes."""
    listing = _run(
        "squeue",
        *(f"--user={os.getuid()}", f"--name={name}", "--states=all", "--all", "--array"),
        *("--noheader", "--format=%i|%T|%r"),
    )
    return [Job(*line.strip().split("|", 2)) for line in listing.splitlines() if "|" in line]


def cancel(job_ids: Sequence[str]) -> None:
    _run("scancel", "--quiet", *job_ids)


def environment(slurm: Slurm | None = None) -> dict[str, str]:
    """Ours, without the job that we may be in, or the defaults that would beat these options.

    submitit's `clean_env` would also drop the variables that say where the cluster is.
    """
    options = ("job-name", "array-inx", "export", "output", "wait", *_flags(slurm or Slurm()))
    beaten = {f"SBATCH_{_VARIABLES.get(o, o).upper().replace('-', '_')}" for o in options}
    inherited = ("SLURM_", "SLURMD_", "SRUN_", "SUBMITIT_", "SQUEUE_", "SCANCEL_")
    return {
        name: value
        for name, value in os.environ.items()
        if name in _OF_THE_CLUSTER or not (name in beaten or name.startswith(inherited))
    }


def _flags(slurm: Slurm) -> dict[str, object]:
    flags = {
        "partition": slurm.partition,
        "account": slurm.account,
        "qos": slurm.qos,
        "constraint": slurm.constraint,
        "time": slurm.time,
        "cpus-per-task": slurm.cpus or 1,
        "mem": slurm.memory,
        "gres": slurm.gpus and f"gpu:{slurm.gpus}",
    }
    return {name: value for name, value in flags.items() if value and value != "gpu:0"}


def _run(*command: str) -> str:
    try:
        done = subprocess.run(
            command,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            errors="replace",
            timeout=60,
            env=environment(),
        )
    except FileNotFoundError:
        raise InputError(
            f"There is no {command[0]} on this host. Use a login node, or --backend local."
        ) from None
    except subprocess.TimeoutExpired:
        raise InputError(f"Slurm did not answer {command[0]} within a minute.") from None
    if done.returncode:
        raise _refusal(done.stderr or done.stdout)
    return done.stdout


def _refusal(output: str) -> InputError:
    lines = (re.sub(r"^(\w+: )?(error|fatal): ", "", line) for line in output.strip().splitlines())
    return InputError(f"Slurm says: {'; '.join(dict.fromkeys(lines)).rstrip('.')}.")
