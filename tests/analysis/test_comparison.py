"""Comparisons and sheets, on runs whose fold scores are written out."""

from dataclasses import fields
from statistics import fmean

import pytest
from scipy import stats

from workbench.analysis import verdicts
from workbench.analysis.comparison import compare
from workbench.analysis.matrix import Matrix
from workbench.analysis.pairing import marks
from workbench.analysis.report.sheets import Entry, Sheet
from workbench.store.records import Run
from workbench.studies.definition import Layout
from workbench.studies.published import Published


class Store:
    def __init__(self):
        self.runs, self._scores, self._seconds = [], {}, {}

    def add(self, name, percents, seconds=(1,), dataset="mr", **others):
        run_id, scores = f"{dataset}/{name}", [percent / 100 for percent in percents]
        self._scores[run_id], self._seconds[run_id] = scores, seconds
        values = dict.fromkeys(field.name for field in fields(Run)) | {
            "run_id": run_id, "vectorizer": name, "dataset": dataset, "test_key": dataset,
            "status": "done", "metric": "accuracy", "n_folds": len(scores), "n_classes": 2,
            "score": fmean(scores), "accuracy": fmean(scores), "majority": 0.5, "leaky": 0,
            "evaluator": "svm", "preprocessor": "basic", "protocol": "cv", "queued_at": "",
        }  # fmt: skip
        self.runs.append(Run(**values | others))

    def fold_scores(self, run_ids, metric):
        return {each: [(score, 4000, 1000) for score in self._scores[each]] for each in run_ids}

    def outcomes(self, run_id):
        raise AssertionError("Runs with several folds are tested on their folds' scores.")

    def fold_seconds(self, run_id):
        return self._seconds[run_id]


@pytest.fixture
def store():
    made = Store()
    made.add("best", [80, 82, 81, 83, 79], [30])
    made.add("close", [81, 80, 81, 82, 79], [90, 2, 2])
    made.add("slow", [80, 80, 81, 81, 80], [40])
    made.add("weak", [70, 73, 70, 72, 71], [1])
    return made


def test_the_best_its_ties_and_the_front(store):
    [group] = compare(store, store.runs).groups
    assert [(e.name, e.tied, e.on_front) for e in group.entries] == [
        ("best", True, True),
        ("close", True, True),
        ("slow", True, False),
        ("weak", False, True),
    ]
    assert marks(store, Matrix.of(store.runs)) == {
        "mr/best": "best",
        "mr/close": "tie",
        "mr/slow": "tie",
    }
    assert verdicts.sentences(group)[1:] == [
        "This data cannot tell it from close (80.6) or slow (80.4).",
        "The cheapest of these is close, at 2.0 s a fold against 30 s.",
        "They are 30.4 to 31.0 points above the majority baseline (50.0), which always answers "
        "one class.",
    ]


def test_a_run_on_another_split_is_tested_against_none_of_them(store):
    store.add("sampled", [99, 99, 98, 99, 99], test_key="other")
    first, second = compare(store, store.runs).groups
    assert (first.best.name, len(first.entries), len(second.entries)) == ("best", 4, 1)
    assert "mr/sampled" not in marks(store, Matrix.of(store.runs))


def test_a_pooled_metrics_difference_is_that_of_the_scores_shown():
    store = Store()
    store.add("one", [60, 62, 61], metric="macro_f1", macro_f1=0.64)
    store.add("other", [61, 62, 63], metric="macro_f1", macro_f1=0.63)
    [group] = compare(store, store.runs).groups
    assert group.entries[1].difference.value == pytest.approx(-0.01)


def test_a_tie_on_few_folds_comes_with_a_warning():
    store = Store()
    store.add("one", [80, 79, 78])
    store.add("other", [61, 69, 74])
    [group] = compare(store, store.runs).groups
    assert "fewer than five folds" in verdicts.group_table(group).caption


def test_a_winner_at_chance_is_not_recommended():
    store = Store()
    store.add("one", [49, 53, 50, 52, 51])
    [group] = compare(store, store.runs).groups
    assert verdicts.sentences(group)[-1].startswith("Nothing here is clearly above")


def test_ranks_across_data_sets():
    store = Store()
    scores = {"a": [90, 80, 70, 60], "b": [85, 81, 70, 50], "c": [60, 50, 40, 55]}
    for name, row in scores.items():
        for dataset, score in enumerate(row):
            store.add(name, [score - 1, score + 1], dataset=str(dataset))
    store.add("partial", [99, 98], dataset="0")
    ranking = compare(store, store.runs).ranking
    assert ranking.mean_ranks == {"a": 1.375, "b": 1.875, "c": 2.75}
    assert ranking.p == pytest.approx(stats.friedmanchisquare(*scores.values()).pvalue)
    # Demsar (2006), Table 5: q is 2.343 for three methods.
    assert ranking.critical_difference == pytest.approx(2.343 * (12 / 24) ** 0.5, abs=1e-3)


def test_differences_from_a_baseline_and_their_means():
    layout = Layout(baseline="in place", margins=True, rows=("in place", "cr", "subj"))
    entries = {
        ("in place", "mr"): Entry(value=76),
        ("in place", "trec"): Entry(value=80),
        ("cr", "mr"): Entry(value=66, leaky=True),
        ("cr", "trec"): Entry(value=84),
        ("subj", "mr"): Entry(status="not run", estimate=600),
    }
    sheet = Sheet.of(layout, entries, Published({("cr", "mr"): -5, ("cr", "mean"): -2}, ("X",)))
    assert sheet.table().rows[1:] == [
        ["cr", "-10.0! (-5.0)", "+4.0", "-3.0! (-2.0) [of 2 cells]"],
        ["subj", "not run [about 10 min]", "", "not run"],
        ["mean", "-10.0! [of 1 cell]", "+4.0 [of 1 cell]", "-3.0! [of 2 cells]"],
    ]
    assert sheet.agreement().endswith("More than 3 points away: cr on mr (-5.0).")
