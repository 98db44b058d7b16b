"""Plugins being written: edited between runs, broken in every way, and debugged."""

import json
import os

import pytest

import workbench
from tests.authoring import command, edit, process, write_plugin, write_reviews
from workbench.client import Client
from workbench.client.launcher import Launcher

MINE = """
from . import _word

class Mine(Vectorizer):
    name = "mine"

    def fit(self, docs):
        print("fitting for", _word.WORD)
        self.report(1, 1, loss=0.5, extra_figure=7)

    def transform(self, docs):
        return np.array([[_word.WORD in tokens] for tokens in docs]) * 1

class Sign(Evaluator):
    name = "sign"

    def fit(self, train):
        self.n_classes_ = train.n_classes

    def predict_proba(self, features):
        return np.eye(self.n_classes_)[(features[:, 0] > 0).astype(int)]
"""
BROKEN = """
def misbehave(how, good, wrong):
    if how == "raises":
        raise KeyError("oops")
    if how == "exits":
        sys.exit(0)
    if how == "crashes":
        os.kill(os.getpid(), 6)
    return wrong if how == "shape" else good * np.nan

class Step(Preprocessor):
    name = "broken"
    how: str
    def process(self, docs):
        return misbehave(self.how, docs, docs.take([0]))

class Rows(Vectorizer):
    name = "broken"
    how: str
    def transform(self, docs):
        return misbehave(self.how, np.ones((len(docs), 1)), np.ones((1, 1)))

class Classes(Evaluator):
    name = "broken"
    how: str
    def fit(self, train):
        pass
    def predict_proba(self, features):
        return misbehave(self.how, np.ones((len(features), 2)), features)

class Data(Dataset):
    name = "broken"
    how: str
    def load(self):
        return misbehave(self.how, None, Corpus(["a", "b"], ["x"]))
"""
CAUSES = {
    "raises": "KeyError: 'oops' ({path}, line 7)",
    "exits": "SystemExit",
    "crashes": "SIGABRT",
    "shape": "broken ",
    "nan": "NaN or infinity",
}


@pytest.fixture
def study(workspace, tmp_path):
    write_plugin(workspace, "mine", MINE, vectorizers="Mine", evaluators="Sign")
    (workspace.plugins / "_word.py").write_text("WORD = 'good'")
    return {
        "datasets": write_reviews(tmp_path / "reviews.csv"),
        "vectorizers": "mine",
        "evaluators": "sign",
        "protocols": "cv:folds=2",
        "workers": 1,
    }


@pytest.fixture
def warm(monkeypatch):
    monkeypatch.setenv("WORKBENCH_IDLE_SECONDS", "600")
    yield
    with Client() as client:
        Launcher(client.workspace, client.site).dismiss()


@pytest.fixture
def broken(workspace):
    kinds = {"preprocessors": "Step", "vectorizers": "Rows", "evaluators": "Classes"}
    return write_plugin(workspace, "broken", BROKEN, datasets="Data", **kinds)


def test_an_edit_reaches_warm_workers_and_old_runs_stay(workspace, study, warm):
    [first] = workbench.run(**study)
    workbench.run(**study, seeds=1)
    assert len(workbench.sql("SELECT DISTINCT worker FROM folds")) == 1
    assert "fitting for good" in command("logs", first.run_id).stdout
    epoch = workbench.sql("SELECT * FROM vectorizer_epochs")[0]
    assert (epoch["loss"], json.loads(epoch["extra"])) == (0.5, {"extra_figure": 7})

    # The same size and time, which is all that Python's bytecode cache looks at.
    before = (word := workspace.plugins / "_word.py").stat()
    edit(word, "good", "none")
    os.utime(word, ns=(before.st_atime_ns, before.st_mtime_ns))
    [second] = workbench.run(**study)
    assert first.accuracy > 0.75
    assert second.accuracy == 0.5
    assert second.version != first.version

    edit(word, "none", "good")
    assert list(workbench.run(**study)) == [first]

    (workspace.plugins / "mine.py").unlink()
    assert {first, second} < set(workbench.results(vectorizers="mine"))
    assert second.run_id in command("results", "--ids").stdout


@pytest.mark.parametrize(
    "axis",
    [
        "vectorizers",
        *(pytest.param(axis, marks=pytest.mark.slow) for axis in ("preprocessors", "evaluators")),
    ],
)
def test_a_broken_plugin_fails_its_own_run_only(study, broken, axis):
    causes = {h: c for h, c in CAUSES.items() if (axis, h) != ("preprocessors", "nan")}
    specs = [*(f"broken:how={how}" for how in causes), study.get(axis, "basic")]
    with pytest.warns(UserWarning, match="failed"):
        *failed, sound = workbench.run(**{**study, axis: specs, "protocols": "cv:max_folds=1"})
    assert sound.status == "done"
    for run, cause in zip(failed, causes.values(), strict=True):
        assert run.status == "failed"
        assert cause.format(path=broken) in run.error
    assert 'raise KeyError("oops")' in command("logs", failed[0].run_id).stdout


@pytest.mark.parametrize("how", ["raises", "exits", "crashes", "shape"])
def test_a_broken_data_set_queues_nothing(workspace, broken, how):
    refusal = command("run", "-d", f"broken:how={how}", "-v", "bow", status=2).stderr
    assert CAUSES[how].format(path=broken).strip() in refusal
    assert not workspace.database.exists()


def test_debug_stops_at_a_breakpoint_and_stores_the_run(workspace, study, monkeypatch):
    monkeypatch.delenv("PYTHONBREAKPOINT", raising=False)
    edit(workspace.plugins / "mine.py", 'print("fitting for", _word.WORD)', "breakpoint()")
    arguments = "-d", study["datasets"], "-v", "mine", "-e", "sign", "--max-folds", 1
    typed = "print('rows:', len(docs))\ncontinue\n"
    done = process("run", "--debug", *arguments, "--format", "json", input=typed)
    assert "rows: 108" in done.stderr
    assert [run["run_id"] for run in json.loads(done.stdout)] == [workbench.results()[0].run_id]
