"""The built-in studies ask for what the papers did, and have a place for each published figure."""

import csv
from dataclasses import replace
from importlib.resources import files

import pytest

from workbench.catalog.manifest import Manifest
from workbench.experiment.planning import check
from workbench.studies import built_in, loading
from workbench.studies.published import published

QUOTED = {"AdaSent", "Le and Mikolov (2014)", "the thesis's best, roughly", "mean"}


def definition(name):
    path = loading.locate(name)
    listed = loading.with_datasets(loading.text_of(path), name, path.parent, [])
    return listed if listed.cells else loading.with_datasets(listed.text, name, path.parent, ["mr"])


@pytest.mark.parametrize("name", built_in())
def test_every_run_can_be_asked_for(name, workspace):
    manifest = Manifest.load(workspace)
    installed = {at: replace(each, missing="") for at, each in manifest.descriptions.items()}
    study = loading.runs_of(definition(name))
    assert check(study, replace(manifest, descriptions=installed))[1] == []


def test_every_published_figure_has_a_cell():
    shown = set()
    for study in map(definition, built_in()):
        for layout in study.layouts:
            own = {(c.recipe.label, c.column) for c in study.cells if c.recipe.table == layout.name}
            for row, column in published(layout.published).figures:
                assert (row, column) in own or {row, column} & QUOTED, (layout.name, row, column)
            shown.update(layout.published)
    lines = (files("workbench.studies") / "published.csv").read_text("utf-8").splitlines()
    assert shown == {line["table"] for line in csv.DictReader(lines)}


def test_tables_5_7_and_5_8_are_margins_of_one_matrix():
    by_source, by_target = (published([table]).figures.values() for table in ("5.7", "5.8"))
    assert sum(by_source) == pytest.approx(sum(by_target), abs=0.01)


@pytest.mark.parametrize(
    ("row", "settings"),
    [
        ("learn_w2v_avg", {"window": 16, "sg": 1, "hs": 1}),
        ("learn_d2v", {"window": 15, "dm": 0, "alpha": 0.025, "min_alpha": 0.00025}),
    ],
)
def test_the_settings_of_section_4_4_hold_whatever_the_defaults(row, settings, workspace):
    [cell] = loading.read("thesis-accuracy", ["ng20"], [row]).cells
    values = Manifest.load(workspace).choose("vectorizer", cell.recipe.vectorizer).values
    shared = {"vector_size": 300, "negative": 5, "min_count": 2, "epochs": 50, "sample": 1e-5}
    assert (shared | settings).items() <= values.items()
    assert cell.recipe.preprocessor == "basic+no-punct+no-digits"


def test_a_transfer_matrix_has_its_rows_in_the_order_of_its_columns_and_no_diagonal():
    study = definition("thesis-transfer")
    columns = dict.fromkeys(cell.column for cell in study.cells)
    assert study.layouts[0].rows == ("in place", *columns)
    assert all(cell.recipe.label != cell.column for cell in study.cells)
