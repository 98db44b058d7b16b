"""What a task costs when it has next to nothing to compute, in a short queue and in a long one.

    python -m benchmarks.overhead [TASKS ...]

Each size gets a new workspace and one worker. The clock runs from planning until a watching
client has seen the last run end. CPU time is that of the client, the runner and the worker.
"""

import os
import shutil
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from benchmarks.timing import table
from workbench.client import Client
from workbench.experiment.study import Study
from workbench.runner.placement import Placement
from workbench.store.console import query
from workbench.workspace import Workspace

FOLDS = 10
_BETWEEN_RESULTS = """
    SELECT (julianday(max(finished_at)) - julianday(min(finished_at))) * 86400 / (count(*) - 1)
    FROM folds"""


def measure(tasks: int, folder: Path) -> tuple[float, float, float]:
    """Seconds a task: on the clock, from one result to the next, and of CPU."""
    workspace = Workspace(folder / "home", folder / "cache")
    workspace.create()
    shutil.copy(Path(__file__).with_name("trivial.py"), workspace.plugins)
    vectorizers = [f"constant:value={value}" for value in range(tasks // FOLDS)]
    study = Study.grid(["few"], vectorizers, (), ["undecided"], [f"cv:folds={FOLDS}"])
    with Client(workspace) as client:
        client.manifest()  # describing the plugins is paid once for an installation
        started, cpu = time.perf_counter(), sum(os.times()[:4])
        planned = client.plan(study)
        client.settle(client.submit(planned, Placement(workers=1)))
        for _ in client.watch(planned.run_ids):
            pass
        seconds = time.perf_counter() - started
        assert client.store.counts() == {"done": tasks // FOLDS}, client.store.ended(1)
    with suppress(ChildProcessError):
        os.wait()  # the runner's CPU time counts once it has left
    [[between]] = query(workspace.database, _BETWEEN_RESULTS).rows
    return seconds / tasks, between, (sum(os.times()[:4]) - cpu) / tasks


def main(*sizes: int) -> None:
    os.environ["WORKBENCH_IDLE_SECONDS"] = "0"
    row = table(["tasks", "ms a task, in all", "ms between results", "CPU ms a task"])
    for tasks in sizes or (1_000, 10_000):
        with tempfile.TemporaryDirectory() as folder:
            row(f"{tasks:,}", *(1000 * seconds for seconds in measure(tasks, Path(folder))))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
