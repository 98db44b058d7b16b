import random
from dataclasses import replace

import numpy as np
import pytest

from workbench.api import Documents, InputError, Vectorizer
from workbench.api.component import Context
from workbench.testing import check_plugin
from workbench_plugins.vectorizers.bow import Bow
from workbench_plugins.vectorizers.nb_bow import NbBow
from workbench_plugins.vectorizers.pretrained import Pretrained
from workbench_plugins.vectorizers.search import Search


class Heard(Context):
    def __init__(self):
        super().__init__()
        self.recorded, self.warnings = {}, []

    def record(self, values):
        self.recorded |= values

    def warn(self, message):
        self.warnings.append(message)


@pytest.fixture
def docs():
    """Only the order of two words gives the class."""
    rng, labels = random.Random(0), np.arange(120, dtype=np.int32) % 2
    pairs = [["dog", "man"], ["man", "dog"]]
    tokens = [[*pairs[label], *rng.sample("abcdefghij", 3)] for label in labels]
    folds = (np.arange(120) // 2 % 10).astype(np.int8)
    return replace(Documents.from_tokens(tokens), labels=labels, folds=folds)


def fitted(docs, vectorizer, **options):
    heard = Heard()
    with heard.active():
        search = Search(vectorizer=vectorizer, **options)
        search.fit(docs)
    return search, heard


def test_it_finds_the_option_that_matters_and_then_is_that_vectorizer(docs):
    search, heard = fitted(docs, Bow(norm="l2"), grid=["ngrams:1/2", "min_count:1/3"])
    chosen, tried = heard.recorded["search.chosen"], heard.recorded["search.tried"]
    assert chosen["ngrams"] == 2
    assert len(tried) == 4
    assert all((each["score"] > 0.9) == (each["ngrams"] == 2) for each in tried)
    assert not any(key.startswith("logreg") for key in heard.recorded)
    plain = Bow(norm="l2", **chosen)
    plain.fit(docs)
    assert (search.transform(docs) != plain.transform(docs)).nnz == 0


def test_candidates_see_no_labels_and_are_scored_on_whole_inner_folds(docs):
    calls = []

    class Spy(Vectorizer):
        name = "spy"
        width: int = 1

        def fit(self, docs):
            calls.append(("fit", len(docs), docs.labels is None))

        def transform(self, docs):
            calls.append(("transform", len(docs), docs.labels is None))
            return np.ones((len(docs), self.width))

    fitted(docs, Spy(), grid=["width:1"], folds=3)
    assert all(unlabelled for _, _, unlabelled in calls)
    assert [size for step, size, _ in calls if step == "fit"] == [72, 84, 84, 120]


def test_a_candidate_is_made_anew_so_that_what_follows_from_its_options_holds(docs, tmp_path):
    (tmp_path / "vectors.txt").write_text("dog 1.0 0.0\nman 0.0 1.0\na 1.0 1.0\nb 2.0 0.5\n")
    vectors = str(tmp_path / "vectors.txt")
    search, _ = fitted(docs, Pretrained(vectors=vectors), grid=["pooling:idf"])
    plain = Pretrained(vectors=vectors, pooling="idf")
    plain.fit(docs)
    assert np.array_equal(search.transform(docs), plain.transform(docs))


def test_out_of_time_it_takes_the_best_so_far_and_says_so(docs):
    _, heard = fitted(docs, Bow(), grid=["ngrams:1/2/3"], seconds=1e-9)
    assert len(heard.recorded["search.tried"]) == 1
    assert "tried 1 of 3" in heard.warnings[0]


def test_with_nothing_to_hold_out_it_takes_the_first_values(docs):
    _, heard = fitted(replace(docs, folds=np.full(120, -1, np.int8)), Bow(), grid=["ngrams:3/2"])
    assert heard.recorded["search.chosen"] == {"ngrams": 3}
    assert "too few rows" in heard.warnings[0]


def test_it_is_repeated_for_a_classifiers_held_out_rows_only_if_its_features_hold_labels():
    assert not Search(vectorizer=Bow(), grid=["ngrams:1/2"]).encodes_labels()
    assert Search(vectorizer=NbBow(), grid=["ngrams:1/2"]).encodes_labels()


@pytest.mark.parametrize(
    ("grid", "cause"),
    [
        (["ngram:1/2"], 'Did you mean "ngrams"'),
        (["ngrams:1/0"], "at least 1"),
        (["ngrams"], "as window:5/10"),
        (["ngrams:1", "ngrams:2"], "once"),
        ([], "as window:5/10"),
    ],
)
def test_a_bad_grid_is_refused_before_anything_runs(grid, cause):
    with pytest.raises(InputError, match=cause):
        Search(vectorizer=Bow(), grid=grid)


@pytest.mark.slow
def test_it_keeps_the_contract():
    check_plugin("search:vectorizer=bow,grid=ngrams:1/2")
