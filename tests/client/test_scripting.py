import shutil
import subprocess
import sys
from dataclasses import replace

import pytest

import workbench
from tests.authoring import ROOT, write_reviews
from tests.runner.bench import processes, until
from workbench.store import inbox
from workbench.store.messages import Delete


def test_a_study_gives_records_that_agree_with_sql(workspace, tmp_path):
    shutil.copy(ROOT / "examples/softmax.py", workspace.plugins)
    path = write_reviews(tmp_path / "reviews.csv")
    asked = {"datasets": path, "evaluators": "softmax", "protocols": "cv:folds=2", "workers": 1}
    specs = ["bow:min_count=9999", "bow", "bow:norm=l2"]
    with pytest.warns(UserWarning, match="vocabulary is empty"):
        runs = workbench.run(**asked, vectorizers=specs, name="trial")
    assert [(run.vectorizer, run.status) for run in runs] == list(
        zip(specs, ["failed", "done", "done"], strict=True)
    )
    stored = workbench.sql("SELECT run_id, accuracy FROM results ORDER BY vectorizer")
    assert (
        workbench.results("trial").to_pandas()[["run_id", "accuracy"]].to_dict("records") == stored
    )
    assert runs.best().score == max(row["accuracy"] for row in stored)
    assert list(workbench.results(vectorizers="bow:norm=l2")) == [runs[2]]
    assert "bow:norm=l2" in repr(runs[1:])

    leaky, elsewhere = replace(runs[1], score=2.0, leaky=1), replace(runs[1], data_key="other")
    assert workbench.Results([leaky, runs[2]]).best() == runs[2]
    with pytest.raises(workbench.InputError, match="different data sets"):
        workbench.Results([elsewhere, runs[2]]).best()
    with pytest.raises(workbench.InputError, match="read-only"):
        workbench.sql("DELETE FROM run")

    until(lambda: not processes(workspace))  # a runner that is leaving would turn back
    inbox.post(workspace, Delete([runs[1].run_id]))  # a message that no runner is there to take in
    assert workbench.sql("SELECT run_id FROM results") == [{"run_id": runs[2].run_id}]


def test_an_empty_workspace_has_no_results():
    assert workbench.results().records() == workbench.sql("SELECT * FROM results") == []
    assert "accuracy" in workbench.results().to_pandas()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"datasets": "mr"}, "both datasets and vectorizers"),
        ({"study": "recommend", "vectorizers": "bow"}, "sets its own methods"),
        ({"datasets": "mr", "vectorizers": "bwo"}, 'Did you mean "bow"'),
        ({"datasets": "mr", "vectorizers": "bow", "workers": 0}, "at least 1"),
    ],
)
def test_bad_arguments_name_the_cause(arguments, message):
    with pytest.raises(workbench.InputError, match=message):
        workbench.run(**arguments)


def test_every_name_exists_and_none_is_imported_early():
    assert all(getattr(workbench, name) for name in workbench.__all__)
    probe = "import sys, workbench; assert 'numpy' not in sys.modules"
    subprocess.run([sys.executable, "-c", probe], check=True)
