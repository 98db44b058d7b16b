"""Every test gets its own workspace, and no mirror unless it asks for the real data."""

import os
from pathlib import Path

import pytest
from hypothesis import settings

from workbench.workspace import Workspace

os.environ["WORKBENCH_IDLE_SECONDS"] = "0"  # no runner outlives its test
for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
    os.environ[variable] = "1"

settings.register_profile("quick", max_examples=40, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")

MIRROR = os.environ.get("WORKBENCH_MIRROR")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "mirror" in item.fixturenames:
            item.add_marker("real_data")


@pytest.fixture(scope="session")
def shared_cache(tmp_path_factory):
    return tmp_path_factory.mktemp("cache")


@pytest.fixture(autouse=True)
def workspace(tmp_path, shared_cache, monkeypatch):
    place = Workspace(tmp_path / "home", shared_cache)
    for name, value in place.environment().items():
        monkeypatch.setenv(name, value)
    place.create()
    return place


@pytest.fixture
def mirror(workspace, monkeypatch):
    """The folder of real data sets."""
    if not MIRROR or not Path(MIRROR).is_dir():
        pytest.skip("needs the real data sets: set WORKBENCH_MIRROR")
    monkeypatch.setenv("WORKBENCH_MIRROR", MIRROR)
    return Path(MIRROR)
