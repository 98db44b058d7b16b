"""Folds computed in this process, with spies in the workspace's plugins."""

import json
import random
from statistics import fmean

import pytest

from workbench.catalog.manifest import Manifest
from workbench.errors import InputError
from workbench.experiment.cache import Cache
from workbench.experiment.journal import Journal
from workbench.experiment.planning import plan_study
from workbench.experiment.preparation import local_keys
from workbench.experiment.study import Recipe, Study
from workbench.experiment.task import compute
from workbench.workspace import Workspace

SPIES = """
import json, os, time
import numpy as np
from workbench.api import Evaluator, Vectorizer, hookimpl, option

def note(call, docs):
    with open(os.environ["SPY_LOG"], "a") as log:
        seen = {"call": call, "texts": list(docs.texts), "words": list(docs.words)}
        print(json.dumps(seen | {"labelled": docs.labels is not None}), file=log)

class Spy(Vectorizer):
    name = "spy"
    width: int = option(1, transform_only=True)

    def fit(self, docs):
        note("fit", docs)
        time.sleep(0.06)
        self.report(1, 1, loss=0.5)

    def transform(self, docs):
        note("transform", docs)
        return np.array([[tokens.count("red"), *[0] * self.width] for tokens in docs])

class Taught(Spy):
    name = "taught"
    supervised = True

class Fixed(Spy):
    name = "fixed"
    stateless = True

class Rule(Evaluator):
    name = "rule"

    def fit(self, train):
        [(kept, held)] = train.holdouts()
        self.record(held=len(held.labels), kept=len(kept.labels))
        self.red_ = train.labels[train.features[:, 0].argmax()]
        self.report(1, 1, loss=0.25, mine=3)

    def predict_proba(self, features):
        red = (features[:, 0] > 0).astype(int)
        return np.eye(2)[red if self.red_ else 1 - red]

@hookimpl
def register_vectorizers(register):
    for each in (Spy, Taught, Fixed):
        register(each)

@hookimpl
def register_evaluators(register):
    register(Rule)
"""


@pytest.fixture
def lab(tmp_path, tmp_path_factory, shared_cache, monkeypatch):
    place = Workspace(tmp_path_factory.getbasetemp() / "spies", shared_cache)
    place.create()
    if not (place.plugins / "spies.py").exists():
        (place.plugins / "spies.py").write_text(SPIES)
    monkeypatch.setenv("WORKBENCH_HOME", str(place.home))
    monkeypatch.setenv("SPY_LOG", str(tmp_path / "log"))
    return Lab(place, tmp_path)


class Lab:
    def __init__(self, workspace, folder):
        self.workspace, self.folder = workspace, folder
        self.texts = [f"{('red', 'blue')[n % 2]} only{n} {folder.name}" for n in range(60)]
        self.write(self.texts, ["ab"[n % 2] for n in range(60)])

    def write(self, texts, labels):
        rows = (f"{text},{label}\n" for text, label in zip(texts, labels, strict=True))
        (self.folder / "data.csv").write_text("text,label\n" + "".join(rows))

    def plan(self, vectorizer, evaluator="rule", protocol="cv:folds=3", **others):
        recipe = Recipe(
            str(self.folder / "data.csv"),
            vectorizer,
            evaluator=evaluator,
            protocol=protocol,
            **others,
        )
        keys = local_keys(Cache(self.workspace))
        return plan_study(Study((recipe,)), Manifest.load(self.workspace), keys).runs[0].plan

    def fold(self, plan, number=0):
        journal = Journal(plan.seed, lambda *_: None)
        with journal.active():
            return compute(
                plan, number, Manifest.load(self.workspace), Cache(self.workspace), journal
            )

    def calls(self, name):
        seen = map(json.loads, (self.folder / "log").read_text().splitlines())
        return [each for each in seen if each["call"] == name]


def test_fit_never_sees_a_test_row_or_its_words(lab):
    plan = lab.plan("spy")
    for number in range(3):
        scored = lab.fold(plan, number)
        tested = [row for row, *_ in scored.outcome["predictions"]]
        fit = lab.calls("fit")[-1]
        assert sorted([*fit["texts"], *(lab.texts[row] for row in tested)]) == sorted(lab.texts)
        assert not {f"only{row}" for row in tested} & set(fit["words"])
        assert scored.result["accuracy"] == 1
    assert not any(call["labelled"] for call in lab.calls("fit") + lab.calls("transform"))


def test_a_supervised_vectorizer_is_refitted_without_the_held_out_rows(lab):
    recorded = lab.fold(lab.plan("taught")).result["recorded"]
    outer, inner = lab.calls("fit")
    assert outer["labelled"] and inner["labelled"]
    assert set(inner["texts"]) < set(outer["texts"])
    assert (len(inner["texts"]), 4) == (recorded["rule.kept"], recorded["rule.held"])
    assert not any(call["labelled"] for call in lab.calls("transform"))


def test_transform_only_options_share_a_fit_and_each_reports_its_cost(lab):
    first, second = (lab.fold(lab.plan(spec)) for spec in ("spy", "spy:width=4"))
    assert len(lab.calls("fit")) == 1
    assert (first.result["n_features"], second.result["n_features"]) == (2, 5)
    assert second.result["fit_seconds"] == first.result["fit_seconds"] > 0
    assert [(e["kind"], e["loss"], e.get("accuracy"), e["extra"]) for e in second.epochs] == [
        ("vectorizer", 0.5, None, {}),
        ("evaluator", 0.25, 1, {"mine": 3}),
    ]


def test_a_stateless_vectorizer_encodes_each_text_once(lab):
    plan = lab.plan("fixed")
    assert [lab.fold(plan, number).result["accuracy"] for number in range(3)] == [1, 1, 1]
    assert [call["texts"] for call in lab.calls("fit")] == [[]]
    assert [call["texts"] for call in lab.calls("transform")] == [lab.texts]


def test_validation_folds_share_a_stateless_encoding(lab):
    plan = lab.plan("fixed", protocol="cv:score=validation")
    assert [lab.fold(plan, number).result["accuracy"] for number in range(2)] == [1, 1]
    assert len(lab.calls("transform")) == 1


def test_a_stateless_part_is_not_encoded_again_for_a_supervised_one(lab):
    lab.fold(lab.plan("concat:parts=taught+fixed"))
    assert [call["texts"] for call in lab.calls("fit")].count([]) == 1


def test_a_combination_reuses_its_parts(lab):
    lab.fold(lab.plan("spy"))
    joined = lab.fold(lab.plan("concat:parts=spy+(spy:width=2)"))
    assert joined.result["n_features"] == 5
    assert len(lab.calls("fit")) == 1


def test_a_runs_key_follows_data_options_and_seed_but_not_spelling(lab):
    before = lab.plan("spy").run_id
    assert lab.plan("spy:width=1", protocol="cv: folds = 3").run_id == before
    others = {lab.plan("spy:width=2").run_id, lab.plan("spy", seed=1).run_id}
    lab.write(lab.texts, ["ab"[n % 3 == 0] for n in range(60)])
    assert len({before, *others, lab.plan("spy").run_id}) == 4


def test_skewed_classes_are_scored_by_macro_f1_unless_told_otherwise(lab):
    assert lab.plan("spy").metric == "accuracy"
    lab.write(lab.texts, ["ab"[n % 6 == 0] for n in range(60)])
    assert lab.plan("spy").metric == "macro_f1"
    assert lab.plan("spy", metric="PR-AUC").metric == "pr_auc"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("bow", "wmd"), "needs word vectors"),
        (("taught", "rule", "cv:unlabelled=true"), "learns from labels"),
        (("spy", "rule", "official"), "no official test rows"),
    ],
)
def test_what_cannot_work_is_refused_before_queueing(lab, arguments, message):
    with pytest.raises(InputError, match=message):
        lab.plan(*arguments)


@pytest.mark.parametrize("vectorizer", ["bow", "nb-bow"])
def test_shuffled_labels_score_at_chance(lab, vectorizer):
    """Each text comes twice, so a classifier that memorises would score 100% on a leaky split."""
    rng = random.Random(0)
    texts = [" ".join(f"w{rng.randrange(2000)}" for _ in range(12)) for _ in range(400)]
    lab.write(texts * 2, rng.sample("ab" * 200, 400) * 2)

    def accuracy(protocol):
        plan = lab.plan(vectorizer, "logreg", protocol)
        return fmean(lab.fold(plan, number).result["accuracy"] for number in range(3))

    assert accuracy("cv:folds=3") == pytest.approx(0.5, abs=0.075)  # three standard errors
    assert accuracy("cv:folds=3,duplicates=split") > 0.7


def test_a_stateless_part_encodes_the_source_when_its_rows_are_held_out(lab):
    source = [f"{('red', 'blue')[n % 2]} source{n}" for n in range(80)]
    rows = (f"{text},{'ab'[n % 2]}\n" for n, text in enumerate(source))
    (lab.folder / "source.csv").write_text("text,label\n" + "".join(rows))
    plan = lab.plan(
        "concat:parts=taught+fixed", protocol=f"transfer:source={lab.folder}/source.csv"
    )
    assert lab.fold(plan).result["accuracy"] == 1
    assert lab.calls("transform")[-1]["texts"] == source
