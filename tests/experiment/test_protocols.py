import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from workbench.api import Corpus, Dataset, InputError
from workbench.experiment.data import Data
from workbench.experiment.protocols import Auto, CrossValidation, Official, Transfer
from workbench.experiment.splits import Remarks


def data(texts, labels=None, **columns):
    labels = labels or ["ab"[row % 2] for row in range(len(texts))]
    return Data.of("sample", Corpus(texts, labels, **columns))


def numbered(count, word="text"):
    return [f"{word} {number}" for number in range(count)]


def split(protocol, target, source=None):
    remarks = Remarks()
    return protocol.splits(target, source, remarks), remarks


@given(st.integers(0, 10**6))
def test_no_twin_or_group_crosses_an_outer_or_inner_split(seed):
    rng = np.random.default_rng(seed)
    essence, groups = rng.integers(400, size=200), rng.integers(400, size=200)
    texts = [f"Text {n}!" if rng.random() < 0.5 else f"text  {n}" for n in essence]
    splits, remarks = split(CrossValidation(folds=4), data(texts, groups=list(groups)))
    assert sorted(np.concatenate([each.test.rows for each in splits])) == list(range(200))
    assert not remarks.leaks
    for each in splits:
        train, held = each.train.rows, each.inner == 0
        assert held.any()
        for key in (essence, groups):
            assert not set(key[train]) & set(key[each.test.rows])
            assert not set(key[train[held]]) & set(key[train[~held]])


def test_splitting_duplicates_leaks_and_says_so():
    [first, *_], remarks = split(CrossValidation(duplicates="split"), data(numbered(10) * 10))
    assert set(first.train.rows % 10) & set(first.test.rows % 10)
    assert remarks.leaks


def test_official_test_rows_stay_whole_and_their_twins_leave():
    texts = [*numbered(30), "TEXT 0.", "fresh"]
    parts = ["train"] * 26 + ["dev"] * 4 + ["test"] * 2
    target = data(texts, parts=parts, unlabelled=["other", "Fresh!"])
    [plain], _ = split(Auto(), target)
    [extended], remarks = split(Official(unlabelled=True), target)
    assert plain.test.rows.tolist() == [30, 31]
    assert plain.train.rows.tolist() == list(range(1, 30))
    assert plain.train.rows[plain.inner == 0].tolist() == [26, 27, 28, 29]
    assert [each.rows.tolist() for each in plain.fit] == [list(range(1, 30))]
    assert extended.fit[1].rows.tolist() == [0]
    assert list(remarks.dropped.values()) == [1, 1]


def test_fragments_are_cross_validated_only_by_the_leaky_option():
    target = data(numbered(60), fragments=[row >= 40 for row in range(60)])
    for duplicates, used in (("group", 40), ("split", 60)):
        [first, *_], _ = split(CrossValidation(duplicates=duplicates), target)
        assert sorted([*first.train.rows, *first.test.rows]) == list(range(used))


def test_test_text_is_fitted_on_only_by_option():
    splits, remarks = split(CrossValidation(test_text=True), data(numbered(40)))
    assert {tuple(each.fit[0].rows) for each in splits} == {tuple(range(40))}
    assert remarks.leaks == ["the vectorizer is fitted on test text"]


def test_scoring_on_validation_rows_leaves_the_test_rows_unused():
    [real, *_], _ = split(CrossValidation(), data(numbered(200)))
    [trial, *_], _ = split(CrossValidation(score="validation"), data(numbered(200)))
    assert sorted([*trial.train.rows, *trial.test.rows]) == real.train.rows.tolist()


def test_a_smaller_training_set_is_scored_on_the_same_rows():
    [whole, *_], _ = split(CrossValidation(), data(numbered(200)))
    [small, *_], _ = split(CrossValidation(train_size=30), data(numbered(200)))
    assert small.test.key == whole.test.key
    assert len(small.train.rows) == len(small.fit[0].rows) == 30


def test_few_groups_and_rare_classes_get_notes():
    target = data(numbered(41), ["a", "b"] * 20 + ["c"], groups=[row // 11 for row in range(41)])
    splits, remarks = split(CrossValidation(), target)
    assert len(splits) == 4
    assert "4 folds" in remarks.notes[0]
    assert '"c" (1)' in remarks.notes[1]


def test_transfer_maps_classes_and_leaves_out_what_the_source_contains():
    source = data(numbered(30), ["bad", "good", "neutral"] * 10)
    target = data(["Text 0", "Text 2", *numbered(8, "new")])
    with pytest.raises(InputError, match="Pair them"):
        split(Transfer(source=Dataset()), target, source)
    [only], _ = split(Transfer(source=Dataset(), classes=["good:a", "bad:b"]), target, source)
    assert only.labels.tolist() == [1, 0] * 10
    assert only.test.rows.tolist() == list(range(1, 10))  # "Text 2" is neutral, so never fitted
    assert (only.fit[0].side, only.train.side, only.test.side) == ("source", "source", "target")


def test_transfer_of_the_vectorizer_alone_cross_validates_on_the_target():
    protocol = Transfer(source=Dataset(), classifier="target", folds=3)
    splits, _ = split(protocol, data(numbered(30, "new")), data(numbered(20), ["x", "y"] * 10))
    assert [(s.fit[0].side, s.train.side, len(s.test.rows)) for s in splits] == [
        ("source", "target", 10)
    ] * 3


@pytest.mark.parametrize(
    ("corpus", "message"),
    [
        (Corpus([], []), "no labelled documents"),
        (Corpus(["a", "b"], ["x", "x"]), "only one class"),
        (Corpus(["a", "b"], ["x"]), "2 texts but 1 labels"),
        (Corpus(["a", None], ["x", "y"]), "document 2 is a NoneType"),
        (Corpus(["a", "b" * 10_000_001], ["x", "y"]), "limit is 10,000,000"),
        (Corpus(numbered(2001), numbered(2001)), "limit is 2,000"),
    ],
)
def test_unusable_data_is_refused(corpus, message):
    with pytest.raises(InputError, match=message):
        Data.of("sample", corpus)


@pytest.mark.parametrize(
    ("counts", "skewed"), [((50, 50), False), ((65, 35), False), ((20, 80), True)]
)
def test_skew_is_noticed_and_the_rarer_class_is_1(counts, skewed):
    card = data(numbered(100), ["a"] * counts[0] + ["b"] * counts[1]).card
    assert card.skewed == skewed
    assert card.class_counts == tuple(sorted(counts, reverse=True))


def test_a_small_sample_of_the_training_rows_does_not_validate_on_a_stray_dev_row():
    target = data(numbered(3000), parts=["train"] * 2800 + ["dev"] * 100 + ["test"] * 100)
    [thinned], _ = split(Official(train_size=100), target)
    assert np.bincount(thinned.inner).tolist() == [10] * 10
    [scored], _ = split(Official(sample=600, score="validation"), target)
    assert set(scored.test.rows) <= set(range(2800, 2900))


def test_dev_rows_whose_groups_hold_most_training_rows_are_not_the_validation_rows():
    authors = [row % 20 for row in range(400)] + list(range(18)) + [None] * 10
    parts = ["train"] * 400 + ["dev"] * 18 + ["test"] * 10
    [only], _ = split(Official(), data(numbered(428), parts=parts, groups=authors))
    held, written = only.inner == 0, np.array(authors[:418])
    assert 0 < held.mean() < 0.2
    assert not set(written[held]) & set(written[~held])
