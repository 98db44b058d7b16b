"""`doctor`, `cache`, `merge` and `--database`."""

import json
import os
import shutil
import sqlite3
from contextlib import closing
from dataclasses import replace

import pytest
from click.testing import CliRunner

from tests.cli.test_usage import completed
from tests.runner.bench import Bench, arguments, study
from workbench.cli import main
from workbench.experiment.cache import Cache
from workbench.workspace import Workspace


def workbench(*words, status=0):
    result = CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def rows(*words, **expected):
    return json.loads(workbench(*words, "--format", "json", **expected).stdout)


def problems(status=1):
    found = rows("doctor", status=status)
    return {row["check"]: row["finding"] for row in found if row["state"] == "problem"}


@pytest.fixture(scope="module")
def colleague(tmp_path_factory, shared_cache):
    """A workspace, made under a lax umask, with two finished runs and a failed one."""
    umask = os.umask(0)
    with closing(Bench(Workspace(tmp_path_factory.mktemp("ada") / "home", shared_cache))) as bench:
        bench.run(replace(study("", "tag=b", "act=absent"), name="trial"), workers=1)
    os.umask(umask)
    return bench


@pytest.fixture
def bench(workspace):
    with closing(Bench(workspace)) as bench:
        yield bench


def test_a_workspace_is_private(colleague):
    home = colleague.workspace.home
    modes = {path.name: path.stat().st_mode & 0o077 for path in (home, *home.iterdir())}
    assert "results.db" in modes and not any(modes.values())


def test_a_colleagues_database_is_read_and_never_changed(colleague, workspace):
    path = colleague.workspace.database
    before, theirs = path.read_bytes(), ["--database", path]
    found = rows(*theirs, "results")
    assert [row["evaluator"] for row in found] == ["nearest", "nearest:tag=b"]
    assert "read-only" in workbench(*theirs, "delete", found[0]["run_id"], status=2).stderr
    assert "read-only" in workbench(*theirs, "retry", status=2).stderr
    assert path.read_bytes() == before and not workspace.database.exists()
    assert rows("results") == []


def test_merged_runs_are_whole_and_are_not_computed_again(colleague, bench):
    path = colleague.workspace.database
    before = path.read_bytes()
    bench.run(replace(study(), name="trial", definition="# another"), workers=1)
    assert "Added 1 run; 1 already here, 1 not finished" in workbench("merge", path).stderr
    assert "Added 0 runs; 2 already here" in workbench("merge", path).stderr
    assert bench.scores()[:2] == colleague.scores()[:2]
    assert bench.sql("SELECT count(*) FROM epochs") == [(8,)]
    members = bench.sql("SELECT study, count(*) FROM studies GROUP BY 1")
    assert members == [("trial", 1), ("trial-merged", 2)]
    assert "1 already done" in workbench(*arguments("tag=b")).stderr
    assert len(bench.trace("start")) == 2 and path.read_bytes() == before


def test_a_newer_database_is_refused_by_every_command(colleague, bench):
    path = bench.workspace.database
    shutil.copy(colleague.workspace.database, path)
    with closing(sqlite3.connect(path)) as db:
        db.execute("PRAGMA user_version = 99")
    before = path.read_bytes()
    for words in (arguments(), ["status"], ["sql", "SELECT 1"], ["merge", path]):
        assert "newer workbench" in workbench(*words, status=2).stderr
    assert "newer workbench" in problems()["database"]
    assert path.read_bytes() == before and not any(bench.workspace.inbox.iterdir())


def test_doctor_says_what_to_do(workspace, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))  # neither Slurm nor a GPU
    findings = rows("doctor")
    checks = {"cores", "memory", "workspace", "cache", "data", "GPU", "Slurm", "plugins"}
    assert checks <= {row["check"] for row in findings}
    assert any("workbench datasets fetch" in row["finding"] for row in findings)

    workspace.home.chmod(0o777)
    workspace.settings.write_text('backend = "slurm"')
    workspace.catalogue.write_text('[datasets.mine]\npath = "gone.csv"')
    (workspace.plugins / "broken.py").write_text("import absent")
    found = problems()
    assert "Others can put code in it" in found["workspace"]
    assert "no sbatch" in found["Slurm"]
    assert "files of mine are gone" in found["data"]
    assert "broken.py" in found["plugins"] and "absent" in found["plugins"]


def test_doctor_finds_a_damaged_database(colleague, workspace):
    content = bytearray(colleague.workspace.database.read_bytes())
    content[4096:8192] = b"\xff" * 4096
    workspace.database.write_bytes(content)
    assert "backup" in problems()["database"]


def test_pruning_keeps_what_was_used_last_and_the_downloads(tmp_path, monkeypatch):
    monkeypatch.setenv("WORKBENCH_CACHE", str(tmp_path / "cache"))
    cache, download = Cache(Workspace.locate()), tmp_path / "cache/downloads/mr/mr.zip"
    download.parent.mkdir(parents=True)
    download.write_text("seven b")
    for moment, kind in enumerate(["tokens", "model"]):
        cache.write([kind], bytes(2**20))
        os.utime(cache.path([kind]), (moment, moment))

    def kinds(*options):
        return {row["kind"]: row["bytes"] // 2**20 for row in rows("cache", *options)}

    assert kinds() == {"tokens": 1, "model": 1, "downloads": 0}
    assert kinds("--prune", 1.5 / 1024).keys() == {"model", "downloads"}
    assert kinds("--prune").keys() == {"downloads"}


def test_tab_offers_the_ids_of_the_stored_runs(colleague, monkeypatch):
    monkeypatch.setenv("WORKBENCH_HOME", str(colleague.workspace.home))
    ids = sorted(row["run_id"] for row in rows("status"))
    for command in ("show", "logs", "export", "compare", "delete", "queue --front"):
        assert completed(f"workbench {command} ") == [f"plain,{run_id}" for run_id in ids]
    assert completed(f"workbench retry {ids[0][:8]}") == [f"plain,{ids[0]}"]
