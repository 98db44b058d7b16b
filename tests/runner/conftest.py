import os
import threading
from contextlib import closing

import pytest

from tests.runner.bench import Bench, until
from workbench.runner.loop import serve
from workbench.workspace import Workspace


@pytest.fixture(autouse=True)
def outside_any_job(monkeypatch):
    for name in [name for name in os.environ if name.startswith("SLURM") and name != "SLURM_CONF"]:
        monkeypatch.delenv(name)


@pytest.fixture
def bench(workspace):
    with closing(Bench(workspace)) as bench:
        yield bench


@pytest.fixture
def other(workspace, tmp_path):
    """A second workspace."""
    with closing(Bench(Workspace(tmp_path / "other" / "home", workspace.cache))) as bench:
        yield bench


@pytest.fixture
def serve_here(bench, monkeypatch):
    """Call it to have the runner on a thread of this process, where its limits can be patched."""
    done = threading.Event()
    thread = threading.Thread(target=serve, args=[bench.workspace, bench.client.site, done.is_set])

    def start():
        monkeypatch.setenv("WORKBENCH_IDLE_SECONDS", "600")
        thread.start()
        until(lambda: bench.client.site.has_runner(bench.workspace))

    yield start
    done.set()
    if thread.is_alive():
        thread.join()
