import json
import os
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from tests.authoring import command


def test_a_new_plugin_of_each_kind_passes_the_check_and_they_run_together(workspace):
    kinds = {"dataset": "-d", "preprocessor": "-p", "vectorizer": "-v", "evaluator": "-e"}
    for kind in kinds:
        path = command("plugins", "new", f"my-{kind}", "--kind", kind).stdout.strip()
        assert path == str(workspace.plugins / f"my_{kind}.py")
    for kind in kinds:
        assert "documents/s" in command("plugins", "check", f"my-{kind}").stdout
    chosen = [word for kind, flag in kinds.items() for word in (flag, f"my-{kind}")]
    [run] = json.loads(command("run", *chosen, "--max-folds", 1, "--format", "json").stdout)
    assert run["accuracy"] > 0.8


def test_a_new_package_is_found_by_its_entry_point_and_passes_its_test(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    folder = Path(command("plugins", "new", "my-idea", "--package").stdout.strip())
    project = tomllib.loads((folder / "pyproject.toml").read_text())["project"]
    # What an installer would write, since building needs a network.
    (info := folder / "src/workbench_my_idea-0.1.0.dist-info").mkdir()
    (info / "METADATA").write_text(f"Name: {project['name']}\nVersion: {project['version']}\n")
    [(point, module)] = project["entry-points"]["workbench"].items()
    (info / "entry_points.txt").write_text(f"[workbench]\n{point} = {module}\nbad = no_such\n")
    monkeypatch.setenv("PYTHONPATH", str(folder / "src"), prepend=os.pathsep)

    listed = json.loads(command("plugins", "list", "--format", "json").stdout)
    assert {row["name"]: row["source"] for row in listed}["my-idea"] == "workbench-my-idea"
    assert [row["source"] for row in listed if row["kind"] == "error"] == ["no_such"]
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    tested = subprocess.run([sys.executable, "-m", "pytest"], cwd=folder, capture_output=True)
    assert b"1 passed" in tested.stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["../up"], "cannot be a name"),
        (["2fast"], "cannot be a name"),
        (["bow"], "Choose another name"),
        (["draft"], "already exists"),
        (["plugins", "--package"], "the workbench's own"),
    ],
)
def test_nothing_is_overwritten_or_shadowed(workspace, tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    (draft := workspace.plugins / "draft.py").write_text("# unfinished")
    assert message in command("plugins", "new", *arguments, status=2).stderr
    assert list(tmp_path.rglob("*.py")) == [draft]
    assert draft.read_text() == "# unfinished"
