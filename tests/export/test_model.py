"""Exporting, and applying the file where its workspace no longer exists."""

import csv
import io
import json
import pickle
import shutil
import zipfile
from types import SimpleNamespace

import numpy as np
import pyarrow.parquet
import pytest
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.naive_bayes import MultinomialNB

import workbench
from tests.authoring import command, edit, process, reviews, write_csv, write_plugin, write_reviews
from workbench.export import streams
from workbench.workspace import Workspace

TEXTS, LABELS = reviews()
LABELS = [label.replace("pos", "=pos") for label in LABELS]
NEW = [*reviews(6, seed=1)[0], "", "never seen, before"]
LEXICON = """
from pathlib import Path

class Lexicon(Vectorizer):
    name = "lexicon"
    words: Path

    def transform(self, docs):
        from ._scale import SCALE

        print("a plugin that talks")
        words = self.words.read_text().split()
        return SCALE * np.array([[tokens.count(word) for word in words] for tokens in docs])

class Bayes(SklearnEvaluator):
    name = "bayes"

    def estimator(self):
        from sklearn.naive_bayes import MultinomialNB

        return MultinomialNB()
"""


def lexicon_in(workspace):
    write_plugin(workspace, "lexicon", LEXICON, vectorizers="Lexicon", evaluators="Bayes")
    (workspace.plugins / "_scale.py").write_text("SCALE = 2")
    (words := workspace.home / "words.txt").write_text("good bad works broke")
    return words


@pytest.fixture(scope="module")
def models(tmp_path_factory, shared_cache):
    folder = tmp_path_factory.mktemp("models")
    origin = Workspace(folder / "home", shared_cache)
    origin.create()
    data = write_csv(origin.home / "a.csv", ("body", "label"), *zip(TEXTS, LABELS, strict=True))
    with pytest.MonkeyPatch.context() as patch:
        for name, value in origin.environment().items():
            patch.setenv(name, value)
        specs = ["bow:weighting=count", f"lexicon:words={lexicon_in(origin)}"]
        runs = workbench.run(
            datasets=data, vectorizers=specs, evaluators="bayes", protocols="cv:folds=2", workers=1
        )
        workbench.export_model(runs[0], folder / "bow.model")
        command("export", runs[1].run_id[:6], "--out", folder / "lexicon.model")
    shutil.rmtree(origin.home)
    return SimpleNamespace(bow=folder / "bow.model", lexicon=folder / "lexicon.model")


@pytest.fixture
def new(tmp_path, monkeypatch):
    monkeypatch.setattr(streams, "BATCH", 3)
    rows = [("a longer column that was not trained on", text) for text in NEW]
    return write_csv(tmp_path / "new.csv", ("text", "body"), *rows)


def lexicon_counts(texts):
    return 2 * CountVectorizer(vocabulary=["good", "bad", "works", "broke"]).transform(texts)


def lexicon_shares():
    return MultinomialNB().fit(lexicon_counts(TEXTS), LABELS).predict_proba(lexicon_counts(NEW))


def test_the_model_is_the_pipeline_fitted_on_all_rows(models):
    counts = CountVectorizer().fit(TEXTS)
    peer = MultinomialNB().fit(counts.transform(TEXTS), LABELS)
    model = pickle.loads(pickle.dumps(workbench.load_model(models.bow)))
    assert (model.classes, model.card.n_documents) == (["=pos", "neg"], len(TEXTS))
    expected = peer.predict_proba(counts.transform(NEW))
    np.testing.assert_allclose(model.predict_proba(iter(NEW)), expected, atol=1e-5)
    assert model.predict(NEW[:6]) == list(peer.predict(counts.transform(NEW[:6])))
    assert (model.predict([]), model.embed([]).shape) == ([], (0, len(counts.vocabulary_)))
    assert not any(text.encode() in models.bow.read_bytes() for text in TEXTS if len(text) > 30)


def test_a_new_process_in_another_workspace_predicts_the_same(models, new, workspace):
    write_plugin(workspace, "lexicon", "raise SystemError('another plugin of that name')")
    done = process("predict", models.lexicon, new, "--format", "jsonl")
    rows = list(map(json.loads, done.stdout.splitlines()))
    shares = [[row["probabilities"][label] for label in ("=pos", "neg")] for row in rows]
    np.testing.assert_allclose(shares, lexicon_shares(), atol=1e-5)
    assert 'text "body"' in done.stderr


def test_predictions_keep_their_order_across_batches_and_are_safe_in_a_spreadsheet(models, new):
    header, *rows = csv.reader(io.StringIO(command("predict", models.lexicon, new).stdout))
    assert header == ["row", "label", "probability", "p_=pos", "p_neg"]
    best = lexicon_shares().argmax(axis=1)
    assert [row[:2] for row in rows] == [[str(n), ["'=pos", "neg"][c]] for n, c in enumerate(best)]


def test_standard_input_and_output(models, new):
    piped = command("predict", models.bow, "-", "--out", "-", stdin="\n".join(NEW))
    assert piped.stdout == command("predict", models.bow, new).stdout
    assert "a text on each line" in piped.stderr
    no_rows = command("predict", models.bow, "-", stdin="id,body\n")
    assert no_rows.stdout == "row,label,probability,p_=pos,p_neg\n"


def test_dense_vectors(models, new, tmp_path):
    expected = lexicon_counts(NEW).toarray().tolist()
    piped = command("embed", models.lexicon, new).stdout_bytes
    assert np.load(io.BytesIO(piped)).tolist() == expected
    command("embed", models.lexicon, new, "--out", out := tmp_path / "v.parquet")
    assert pyarrow.parquet.read_table(out).to_pydict() == {"row": [*range(8)], "vector": expected}


def test_sparse_vectors(models, new, tmp_path, monkeypatch):
    command("embed", models.bow, new, "--out", npy := tmp_path / "v.npy")
    dense = np.load(npy)
    assert dense.sum(axis=1).tolist() == [*(len(text.split()) for text in NEW[:6]), 0, 0]
    command("embed", models.bow, new, "--out", out := tmp_path / "v.parquet")
    table = pyarrow.parquet.read_table(out)
    assert int(table.schema.metadata[b"width"]) == dense.shape[1]
    for row, expected in zip(table.to_pylist(), map(sparse.coo_array, dense), strict=True):
        assert (row["indices"], row["values"]) == (list(expected.col), list(expected.data))

    monkeypatch.setattr(streams, "_MOST_DENSIFIED_BYTES", 500)
    assert "Write .parquet" in command("embed", models.bow, new, "--out", npy, status=2).stderr
    assert np.array_equal(np.load(npy), dense)


def test_bad_input_is_explained_and_nothing_is_lost(models, new, tmp_path):
    whole, rows = models.bow.read_bytes(), new.read_bytes()
    (cut := tmp_path / "cut.model").write_bytes(whole[:-50])
    (flipped := tmp_path / "flipped.model").write_bytes(whole.replace(b"awful", b"awfuL"))
    for arguments, message in [
        ([new, new], "not a whole file"),
        ([cut, new], "not a whole file"),
        ([flipped, new], "is damaged"),
        ([models.bow, new, "--out", new], "is an input"),
        ([models.bow, new, "--out", models.bow], "is an input"),
        ([models.bow, new, "--out", tmp_path / "no/such.csv"], "no folder"),
        ([models.bow, f"{new}:text=txt"], 'no column "txt"'),
    ]:
        refused = command("predict", *arguments, status=2)
        assert (message in refused.stderr, refused.stdout) == (True, "")
    assert (models.bow.read_bytes(), new.read_bytes()) == (whole, rows)


def test_a_model_that_has_come_to_predict_otherwise_is_refused(models, tmp_path):
    with zipfile.ZipFile(models.lexicon) as old, zipfile.ZipFile(tmp_path / "a", "w") as changed:
        for name in old.namelist():
            changed.writestr(name, old.read(name).replace(b"SCALE * ", b"[9, 0, 0, 0] + "))
    with pytest.raises(workbench.InputError, match=r"does not predict here.*numpy \d"):
        workbench.load_model(tmp_path / "a")


@pytest.mark.slow
def test_a_run_whose_code_or_data_has_changed_is_not_exported(workspace, tmp_path):
    words, data = lexicon_in(workspace), write_reviews(tmp_path / "a.csv")
    [run] = workbench.run(
        datasets=data,
        vectorizers=f"lexicon:words={words}",
        evaluators="bayes",
        protocols="cv:max_folds=1",
    )
    export = "export", run.run_id, "--out", tmp_path / "a.model"
    assert "no word vectors" in command(*export, "--vectors", status=2).stderr
    for path, old in ((workspace.plugins / "_scale.py", "2"), (words, "good"), (data, "good")):
        edit(path, old, old + "5")
        assert "has changed since" in command(*export, status=2).stderr
        edit(path, old + "5", old)
    assert not (tmp_path / "a.model").exists()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("vectorizer", "evaluator"),
    [
        ("concat:parts=nb-bow+(lsa:num_topics=5)", "logreg"),
        ("doc2vec:sample=0", "mlp:epochs=30"),
        ("word2vec:sample=0", "wmd"),
    ],
)
def test_built_in_pipelines(tmp_path, vectorizer, evaluator):
    data, path = write_reviews(tmp_path / "a.csv"), tmp_path / "a.model"
    [run] = workbench.run(
        datasets=data, vectorizers=vectorizer, evaluators=evaluator, protocols="cv:max_folds=1"
    )
    workbench.export_model(run, path)
    texts, labels = reviews(60, seed=1)
    here = workbench.load_model(path).predict(texts)
    assert np.mean(np.array(here) == labels) > 0.75
    there = process("predict", path, "-", input="\n".join(texts)).stdout
    assert [row["label"] for row in csv.DictReader(io.StringIO(there))] == here
    if evaluator == "wmd":
        from gensim.models import KeyedVectors

        command("export", run.run_id, "--vectors", "--out", tmp_path / "a.kv")
        assert KeyedVectors.load(str(tmp_path / "a.kv"))["good"].shape == (100,)
