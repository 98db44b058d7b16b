"""Compilation is cached, wherever the package lies, and never stale."""

import os
import shutil
import subprocess
import sys

import pytest

from workbench_plugins.kernels import jit

RUN = "from own.outer import f; print(f(1), sum(f.stats.cache_hits.values()))"


@pytest.fixture
def package(tmp_path):
    folder = tmp_path / "own"
    folder.mkdir()
    shutil.copy(jit.__file__, folder)
    (folder / "inner.py").write_text("from .jit import inlined\n@inlined\ndef g(x): return x + 1\n")
    (folder / "outer.py").write_text(
        "from .inner import g\nfrom .jit import kernel\n@kernel\ndef f(x): return g(x)\n"
    )
    return folder


def run(package, **variables):
    """The kernel's answer in a new process, and whether it came from the cache."""
    inherited = {name: value for name, value in os.environ.items() if name != "NUMBA_CACHE_DIR"}
    command = [sys.executable, "-B", "-c", RUN]
    output = subprocess.check_output(command, cwd=package.parent, env={**inherited, **variables})
    return tuple(map(int, output.split()))


@pytest.mark.slow
def test_an_edit_to_an_inlined_function_is_noticed(package):
    assert [run(package), run(package)] == [(2, 0), (2, 1)]
    inner = package / "inner.py"
    inner.write_text(inner.read_text().replace("+ 1", "+ 5"))
    assert run(package) == (6, 0)


def test_a_read_only_install(package, tmp_path):
    # A file where a folder should be stops even root, as permissions would not.
    blocked = package / "__pycache__"
    blocked.touch()
    home = {"HOME": str(blocked), "XDG_CACHE_HOME": str(blocked)}
    spare = str(tmp_path / "cache")
    assert [run(package, **home, WORKBENCH_CACHE=spare) for _ in range(2)] == [(2, 0), (2, 1)]
    assert run(package, **home, WORKBENCH_CACHE=str(blocked)) == (2, 0)
