import hashlib
import json
import tomllib

import pytest
from click.testing import CliRunner

from workbench.cli import main
from workbench.client import Client, datasets

CSV = "id,body,stars,topic,author\n" + "".join(
    f"{n},the text of review {n % 38},{1 + n % 2},{'xy'[n // 30]},u{n // 4}\n" for n in range(40)
)


def workbench(*arguments, status=0):
    result = CliRunner().invoke(main, ["datasets", *map(str, arguments)], catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


@pytest.fixture
def reviews(tmp_path):
    path = tmp_path / "my reviews, 2.csv"
    path.write_text(CSV)
    return path


def states():
    rows = json.loads(workbench("list", "--format", "json").stdout)
    return {row["name"]: row["state"] for row in rows}


def test_a_file_is_added_only_once_it_reads(workspace, reviews):
    workspace.catalogue.write_text("# my notes\n")
    assert "could be the label: stars, topic" in workbench("add", "mine", reviews, status=2).stderr
    assert workspace.catalogue.read_text() == "# my notes\n"

    added = workbench("add", "mine", f"{reviews}:group=author", "--label", "stars")
    assert "40 documents in 2 classes" in added.stdout
    assert 'text "body", label "stars", group "author"' in added.stderr
    written = workspace.catalogue.read_text()
    entry = {"path": str(reviews), "label": "stars", "group": "author"}
    assert written.startswith("# my notes\n")
    assert tomllib.loads(written) == {"datasets": {"mine": entry}}

    found = json.loads(workbench("show", "mine", "--format", "json").stdout)
    assert (found["profile"]["n_groups"], found["findings"][0]["count"]) == (10, 2)
    for taken in ("mine", "mr"):
        assert "already" in workbench("add", taken, reviews, status=2).stderr
    reviews.unlink()
    assert states().items() >= {"mine": "missing", "docstrings": "ready"}.items()


def test_show_takes_a_path(reviews):
    shown = workbench("show", f"{reviews}:label=topic", "-p", "no-digits").stdout
    for expected in ("75.0% accuracy", "160 (a document: mean 4.0", "group=author", "Zipf"):
        assert expected in shown


def test_preview_needs_no_label(reviews):
    with Client() as client:
        columns, rows = datasets.preview(client, str(reviews), rows=1)
    assert [columns, *rows] == [line.split(",") for line in CSV.splitlines()[:2]]


def test_what_was_fetched_needs_no_mirror(workspace, reviews, monkeypatch):
    workspace.catalogue.write_text(
        '[datasets.shared]\nreader = "download"\nfile = "shared-csv"\nlabel = "stars"\n'
        f'[files.shared-csv]\nfile = "{reviews.name}"\n'
        f'checksums = ["sha256:{hashlib.sha256(CSV.encode()).hexdigest()}"]\n'
    )
    assert states()["shared"] == "to fetch"
    assert 'Did you mean "shared"' in workbench("fetch", "sharde", status=2).stderr
    monkeypatch.setenv("WORKBENCH_MIRROR", str(reviews.parent))
    study = reviews.with_name("study.toml")
    study.write_text('datasets = ["shared"]\nvectorizers = ["bow"]\n')
    assert "1 run" in workbench("fetch", study).stdout
    monkeypatch.setenv("WORKBENCH_MIRROR", "")
    reviews.unlink()
    assert states()["shared"] == "ready"
    assert "40 documents" in workbench("fetch", "shared").stdout
    assert "50.0% accuracy" in workbench("show", "shared:text=body").stdout
