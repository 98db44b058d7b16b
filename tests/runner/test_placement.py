import os

import pytest

from workbench.errors import InputError
from workbench.runner import allocation
from workbench.runner.placement import Placement, Slurm
from workbench.runner.slurm import commands

SETTINGS = """
backend = "slurm"
time_limit = "2h"

[slurm]
partition = "short"
cpus = 4
"""


def test_options_beat_settings(workspace):
    workspace.settings.write_text(SETTINGS)
    settled = Placement(slurm=Slurm(cpus=2)).settled(workspace)
    assert (settled.backend, settled.seconds) == ("slurm", 7200)
    assert settled.slurm == Slurm(partition="short", cpus=2)
    assert Placement(backend="local").settled(workspace).slurm == Slurm()


def test_an_allocation_is_used_whatever_the_settings(workspace, monkeypatch):
    workspace.settings.write_text(SETTINGS)
    monkeypatch.setenv("SLURM_JOB_ID", "7")
    assert Placement().settled(workspace).backend == "slurm", "salloc's shell is on the login node"
    monkeypatch.setenv("SLURMD_NODENAME", "n1")
    assert Placement().settled(workspace).backend == "local"


def test_a_slurm_option_is_never_ignored(workspace):
    assert Placement(slurm=Slurm(partition="gpu")).settled(workspace).backend == "slurm"
    with pytest.raises(InputError, match="--partition is for --backend slurm"):
        Placement(backend="local", slurm=Slurm(partition="gpu"))


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("wrokers = 2", 'Did you mean "workers"'),
        ('workers = "2"', "whole number"),
        ("workers = true", "whole number"),
        ("time_limit = 90", "with a unit"),
        ('time_limit = "0s"', "with a unit"),
        ("slurm = 1", "as a table"),
        ('[slurm]\nmemory = "8"', "such as 8G"),
        ('[slurm]\npartition = "a\\necho"', "a name"),
        ("backend =", "line 1"),
    ],
)
def test_bad_settings_name_the_file_and_the_cause(workspace, text, complaint):
    workspace.settings.write_text(text + "\n")
    with pytest.raises(InputError, match=f"settings.toml.*{complaint}"):
        Placement().settled(workspace)


def test_settings_that_cannot_be_read_say_so(workspace):
    workspace.settings.mkdir()
    with pytest.raises(InputError, match=r"settings\.toml cannot be read: Is a directory"):
        Placement().settled(workspace)


def test_a_job_passes_on_the_cluster_but_not_itself(monkeypatch):
    kept = {"SLURM_CONF", "SBATCH_ACCOUNT"}
    dropped = {"SLURM_JOB_ID", "SLURM_CPU_BIND", "SBATCH_PARTITION", "SBATCH_TIMELIMIT"}
    for name in kept | dropped:
        monkeypatch.setenv(name, "x")
    assert commands.environment(Slurm(partition="a", time="5")).keys() & (kept | dropped) == kept


@pytest.fixture
def machine(tmp_path, monkeypatch):
    """64 cores, in the control groups that it is called with."""
    monkeypatch.setattr(os, "sched_getaffinity", lambda pid: range(64), raising=False)
    monkeypatch.setattr(allocation, "_MEMBERSHIP", tmp_path / "membership")
    monkeypatch.setattr(allocation, "_CGROUPS", tmp_path)

    def write(files):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text)

    return write


@pytest.mark.parametrize(
    "files",
    [
        {
            "membership": "0::/job/step",
            "job/cpu.max": "350000 100000",
            "job/memory.max": "1000000000",
            "job/step/cpu.max": "max 100000",
            "job/step/memory.max": "max",
        },
        {
            "membership": "4:memory:/job\n3:cpu,cpuacct:/job",
            "cpu,cpuacct/cpu.cfs_quota_us": "-1",
            "cpu,cpuacct/cpu.cfs_period_us": "100000",
            "cpu,cpuacct/job/cpu.cfs_quota_us": "300000",
            "cpu,cpuacct/job/cpu.cfs_period_us": "100000",
            "memory/memory.limit_in_bytes": "9223372036854771712",
            "memory/job/memory.limit_in_bytes": "1000000000",
        },
    ],
)
def test_the_tightest_control_group_counts(machine, files):
    machine(files)
    assert (allocation.cores(), allocation.memory()) == (3, 10**9)


@pytest.mark.parametrize(
    ("variables", "cores"),
    [
        ({}, 64),
        ({"CPUS_ON_NODE": "8", "CPUS_PER_TASK": "2"}, 8),
        ({"CPUS_ON_NODE": "8", "CPUS_PER_TASK": "2", "STEP_ID": "0"}, 2),
        ({"JOB_CPUS_PER_NODE": "6(x2),4"}, 6),
        ({"CPUS_ON_NODE": "208"}, 64),
    ],
)
def test_slurm_sizes_the_pool(machine, monkeypatch, variables, cores):
    for name, value in variables.items():
        monkeypatch.setenv(f"SLURM_{name}", value)
    assert allocation.cores() == cores


def test_slurm_memory_is_by_node_or_by_core(machine, monkeypatch):
    monkeypatch.setenv("SLURM_CPUS_ON_NODE", "4")
    monkeypatch.setenv("SLURM_MEM_PER_CPU", "100")
    assert allocation.memory() == 400 * 2**20
    monkeypatch.setenv("SLURM_MEM_PER_NODE", "300")
    assert allocation.memory() == 300 * 2**20
