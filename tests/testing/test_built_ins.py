"""Every built-in keeps the contract. They are found by their hooks, so a new one is checked too."""

from importlib import import_module, util

import numpy as np
import pytest

from workbench.catalog import catalogue
from workbench.testing import examine, sample

QUICK = {"basic", "no-punct", "no-digits", "bow", "nb-bow", "concat", "naive-bayes"}
OPTIONS = {
    "concat": "parts=(bow:ngrams=2)+nb-bow",
    "search": "vectorizer=bow,grid=min_count:1/2,seconds=600",
    "pretrained": "vectors={vectors}",
}
NEED_FILES = {"no-stop", "lemma"}


def built_in():
    for kind in ("preprocessor", "vectorizer", "evaluator"):
        classes = []
        getattr(import_module(f"workbench_plugins.{kind}s"), f"register_{kind}s")(classes.append)
        for cls in classes:
            marks = () if cls.name in QUICK else pytest.mark.slow
            if cls.name != "encoder":  # checked in its own tests, which build a model
                yield pytest.param(cls, id=cls.name, marks=marks)


@pytest.fixture
def vectors(tmp_path):
    words = sample.documents(list(sample.corpus(60, 0)[0])).words
    rows = np.random.default_rng(0).normal(size=(len(words), 8)).round(3)
    lines = (" ".join(map(str, [word, *row])) for word, row in zip(words, rows, strict=True))
    (path := tmp_path / "vectors.txt").write_text("\n".join(lines))
    return path


@pytest.mark.parametrize("cls", list(built_in()))
def test_method(cls, child, vectors, request):
    if absent := [module for module in cls.requires if not util.find_spec(module)]:
        pytest.skip(f"needs {absent[0]}")
    if cls.name in NEED_FILES:
        request.getfixturevalue("mirror")
    options = OPTIONS.get(cls.name, "").format(vectors=vectors)
    found = examine(f"{cls.name}:{options}", cls.kind, child=child, timed=False)
    assert not found.failures, str(found)


@pytest.mark.slow
@pytest.mark.parametrize(
    "name", ["docstrings", "books", *catalogue.section(catalogue.BUILT_IN, "datasets")]
)
def test_data_set(name, child, request):
    if name != "docstrings":
        request.getfixturevalue("mirror")
    found = examine(name, "dataset", child=child)
    assert not found.failures, found
