import pytest

from workbench.isolated import Isolated
from workbench.workspace import Workspace


@pytest.fixture(scope="module")
def child(tmp_path_factory, shared_cache):
    """One other process for a whole file of checks."""
    with Isolated(Workspace(tmp_path_factory.mktemp("home"), shared_cache)) as process:
        yield process
