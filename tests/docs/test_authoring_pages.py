"""The pages on plugins, export and Python, followed as they are written."""

import runpy
import shlex
import subprocess
import sys

import numpy as np
import pytest

import workbench
from tests.authoring import ROOT, command, edit, reviews, write_csv, write_reviews
from tests.docs.pages import blocks
from workbench.testing import check_plugin

TUTORIAL, SCIKIT, FROM_PYTEST = blocks("plugins.md", "python")


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_reviews(tmp_path / "reviews.csv")
    write_csv(tmp_path / "new.csv", ["text"], *zip(reviews(10, seed=1)[0]))


def follow(block, status=0):
    """Type a block's commands. Its other lines must be among what they print."""
    printed = ""
    for line in block.splitlines():
        if not line.startswith("$ workbench "):
            assert line in printed
            continue
        if "RUN_ID" in line:
            line = line.replace("RUN_ID", workbench.results()[-1].run_id)
        printed = command(*shlex.split(line.partition(" > ")[0])[2:], status=status).stdout
    return printed


def test_the_tutorial_and_export(workspace):
    new, check, compare, export = blocks("plugins.md", "console")
    path = workspace.plugins / "mine.py"
    assert follow(new).strip() == str(path)
    path.write_text(TUTORIAL)
    follow(check, status=1)
    edit(path, "docs.lengths[:, None]", "docs.lengths[:, None].clip(1)")
    follow(compare)
    assert [run.vectorizer for run in workbench.results()] == ["bow", "mine", "mine:letters=4"]
    assert len(follow(export).splitlines()) == 11
    follow(*blocks("export.md", "console"))
    assert len(np.load("vectors.npy")) == 10


@pytest.mark.slow
def test_the_other_plugins_of_the_tutorial(workspace):
    (workspace.plugins / "scikit.py").write_text(SCIKIT)
    check_plugin("sk-tfidf")
    check_plugin("ridge:alpha=2")
    exec(FROM_PYTEST, names := {})
    names["test_keeps_the_contract"]()


@pytest.mark.slow
def test_the_python_page_runs_as_a_script_with_no_guard(tmp_path):
    ending = "\nassert labels == ['pos', 'neg'] and len(frame) == 2 and len(rows) == 6"
    (script := tmp_path / "script.py").write_text("\n".join(blocks("python.md", "python")) + ending)
    done = subprocess.run([sys.executable, script], capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stderr
    assert "text__weighting" in done.stdout
    assert "Read reviews.csv: comma-separated" in done.stderr


def test_the_reference_is_current():
    generator = runpy.run_path(str(ROOT / "docs/generate.py"))
    assert generator["PAGE"].read_text("utf-8") == generator["page"](), "python docs/generate.py"
