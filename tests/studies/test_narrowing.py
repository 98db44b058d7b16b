import pytest

from workbench.errors import InputError
from workbench.experiment.study import Recipe
from workbench.studies import loading
from workbench.studies.narrowing import Changes


def cells(study, **narrowing):
    return [(cell.recipe.label, cell.column) for cell in loading.read(study, **narrowing).cells]


def test_by_data_set_and_by_vectorizer_or_row():
    found = cells("thesis-accuracy", datasets=["cr"], vectorizers=["doc2vec", "bow_freq"])
    assert found == [("bow_freq", "cr"), ("learn_d2v", "cr")]


def test_a_data_set_that_is_left_out_is_no_source_either():
    found = cells("thesis-transfer", datasets=["cr", "mr"], tables=["BOW_binary"])
    assert set(found) == {("in place", "cr"), ("in place", "mr"), ("cr", "mr"), ("mr", "cr")}


def test_a_data_set_that_the_study_lacks_is_added():
    found = cells("thesis-accuracy", datasets=["docstrings"], vectorizers=["bow_count"])
    assert found == [("bow_count", "docstrings")]


def test_a_name_that_matches_nothing_is_refused():
    with pytest.raises(InputError, match='Did you mean "doc2vec"'):
        cells("thesis-accuracy", vectorizers=["doc2vek"])


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("cv", "cv:max_folds=3"),
        ("cv:max_folds=5", "cv:max_folds=3"),
        ("cv:max_folds=1", "cv:max_folds=1"),
        ("cv:folds=3", "cv:folds=3"),
        ("official", "official"),
        ("transfer:source=cr", "transfer:source=cr"),
        ("transfer:classifier=target", "transfer:classifier=target,max_folds=3"),
    ],
)
def test_max_folds_changes_only_the_runs_that_it_shortens(before, after):
    [changed] = Changes(max_folds=3).apply([Recipe("mr", "bow", protocol=before)])
    assert changed.protocol == after


def test_a_setting_reaches_nested_vectorizers():
    recipes = [Recipe("mr", "concat:parts=bow+(doc2vec:dm=1)"), Recipe("mr", "bow")]
    changed = Changes(["doc2vec.epochs=2"]).apply(recipes)
    assert [r.vectorizer for r in changed] == ["concat:parts=bow+(doc2vec:dm=1,epochs=2)", "bow"]


@pytest.mark.parametrize(
    ("setting", "cause"), [("epochs=2", "component.option=value"), ("lsa.x=1", "Unknown component")]
)
def test_a_setting_that_would_change_nothing_is_refused(setting, cause):
    with pytest.raises(InputError, match=cause):
        Changes([setting]).apply([Recipe("mr", "bow")])
