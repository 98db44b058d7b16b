from collections import Counter

from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len

from workbench.analysis.audit import audit
from workbench.analysis.overview import Overview
from workbench.analysis.profile import Coverage, profile
from workbench.api import Corpus, Documents
from workbench.experiment.data import Data


def loaded(texts, labels=None, **more):
    data = Data.of(
        "test", Corpus(texts, labels or ["ab"[n % 2] for n in range(len(texts))], **more)
    )
    return data, Documents.from_tokens([text.split() for text in texts], texts)


def findings(data, docs, **others):
    return [(found.kind, found.count) for found in audit(data, docs.lengths, others)]


def test_figures():
    texts = ["a b a", "a c", "b", "a a d e", "f"]
    data, docs = loaded(texts, list("xxyyy"), parts=["train"] * 3 + ["test"] * 2)
    found = profile(data, docs, known={"a", "f", "z"})
    assert (found.n_tokens, found.n_words, found.mean_length) == (11, 6, 2.2)
    assert [(each.name, each.count) for each in found.classes] == [("y", 3), ("x", 2)]
    assert found.majority == 0  # x is the most common in training, and no test row has it
    assert found.parts == {"train": 3, "test": 2}
    assert found.zipf == ((1, 5), (2, 2), (3, 1), (4, 1), (5, 1), (6, 1))
    assert found.coverage == Coverage(words=2, tokens=6)


@given(st.lists(st.integers(0, 400), min_size=2, max_size=60))
def test_each_document_is_in_the_bin_of_its_length(lengths):
    bins = profile(*loaded(["w " * length for length in lengths])).lengths
    assert sum(each.count for each in bins) == len(lengths)
    for each in bins:
        assert each.count == sum(each.shortest <= length <= each.longest for length in lengths)


def test_repeats_and_conflicts():
    texts = ["Good film!", "good  film", "good film.", "bad film", "Bad film", "other"]
    assert findings(*loaded(texts, list("aaabab"))) == [("repeats", 3), ("conflicts", 1)]
    assert findings(*loaded(["one", "two"])) == []


def test_suspicious_lengths():
    usual = [f"word{n} " * 100 for n in range(20)]
    found = findings(*loaded([*usual, "", "see above", "run on " * 1500]))
    assert found == [("empty", 1), ("long", 1), ("short", 1)]
    cut = [(f"word{n} " * (20 + n))[:255] for n in range(40)]
    assert findings(*loaded(cut)) == [("cut", Counter(map(len, cut))[255])]


def test_overlap_between_parts_and_data_sets():
    data, docs = loaded(
        ["one", "two", "One.", "three", "four"],
        list("ababa"),
        parts=["train", "train", "test", "test", "test"],
        groups=[1, 2, 3, 2, 2],
        unlabelled=["FOUR"],
    )
    other, _ = loaded(["two", "five"], unlabelled=["three"])
    expected = [("repeats", 1), ("split", 1), ("split", 1), ("split", 2), ("overlap", 2)]
    assert findings(data, docs, other=other) == expected


@given(
    st.lists(st.text("a 好\x1b\n[/]", max_size=150), min_size=2, max_size=30), st.integers(60, 120)
)
def test_the_text_fits_and_holds_no_control_codes(texts, width):
    labels = [f"{n}{text}" for n, text in enumerate(texts)]
    data, docs = loaded(texts, labels)
    found = audit(data, docs.lengths, {})
    text = Overview("mine", "", "", data.card, profile(data, docs), found).text(width)
    assert max(map(cell_len, text.split("\n"))) <= width
    assert "\x1b" not in text
