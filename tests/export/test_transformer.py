import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.feature_extraction.text import CountVectorizer

from tests.authoring import edit, reviews, write_plugin
from workbench import InputError, TextVectorizer

TEXTS, LABELS = reviews()
MINE = """
class Mine(Vectorizer):
    name = "mine"
    def transform(self, docs):
        return 2 * docs.lengths[:, None] + self.seed
"""


def test_it_counts_as_scikit_learn_does():
    ours = clone(TextVectorizer("bow:min_count=1", weighting="binary")).set_params(
        weighting="count"
    )
    theirs = CountVectorizer().fit(TEXTS[:80])
    one, other = ours.fit(pd.Series(TEXTS[:80])).transform(TEXTS[80:]), theirs.transform(TEXTS[80:])
    assert sorted(one.toarray().T.tolist()) == sorted(other.toarray().T.tolist())


def test_a_workspace_plugin_pickles_and_an_edit_reaches_the_next_fit(workspace):
    path = write_plugin(workspace, "mine", MINE, vectorizers="Mine")
    fitted = TextVectorizer("mine", "no-punct", seed=10).fit(TEXTS)
    assert pickle.loads(pickle.dumps(fitted)).transform(["a, b!"]).tolist() == [[14]]
    edit(path, "2 *", "3 *")
    assert clone(fitted).fit(TEXTS).transform(["a, b!"]).tolist() == [[16]]
    assert fitted.transform(["a, b!"]).tolist() == [[14]]


def test_a_supervised_vectorizer_needs_labels():
    assert TextVectorizer("nb-bow").fit_transform(TEXTS, LABELS).shape[0] == len(TEXTS)
    with pytest.raises(InputError, match="Pass them as y"):
        TextVectorizer("nb-bow").fit(TEXTS)


@pytest.mark.parametrize(
    ("texts", "options", "message"),
    [
        ("one text", {}, "even for one text"),
        (pd.DataFrame({"text": TEXTS}), {}, "single column"),
        (["a", np.nan], {}, "Text 1 is nan"),
        (TEXTS, {"wieghting": "count"}, 'Did you mean "weighting"'),
        (TEXTS, {"min_count": 0.5}, "whole number"),
    ],
)
def test_slips_are_named(texts, options, message):
    with pytest.raises(InputError, match=message):
        TextVectorizer("bow", **options).fit(texts)


def test_it_must_be_fitted():
    with pytest.raises(NotFittedError):
        TextVectorizer().transform(TEXTS)
