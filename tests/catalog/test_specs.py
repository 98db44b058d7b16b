import os
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from workbench.catalog import specs
from workbench.catalog.manifest import Manifest, chain_spec
from workbench.catalog.options import Option
from workbench.errors import InputError

AWKWARD = st.text("ab ,+()\"'=:\\", max_size=8) | st.sampled_from(["none", "None", "NONE"])
TEXT = Option("a", "str", nullable=True)


@pytest.fixture
def manifest(workspace):
    return Manifest.load(workspace)


@given(one=AWKWARD | st.none(), several=st.lists(AWKWARD, max_size=3))
def test_any_text_survives_a_spec(one, several):
    many = replace(TEXT, many=True)
    spec = specs.write("name", {"one": TEXT.write(one), "several": many.write(several)})
    _, written = specs.parse(specs.unnest(specs.split(f"{specs.nest(spec)}+other", "+")[0]))
    assert (TEXT.read(written["one"]), many.read(written["several"])) == (one, several)


@pytest.mark.parametrize(
    ("kind", "text", "value"),
    [
        ("bool", "Yes", True),
        ("bool", "0", False),
        ("int", "-3", -3),
        ("float", "1e-5", 0.00001),
        ("float", "2", 2.0),
        ("str", "author's note", "author's note"),
        ("str", "'a,b'", "a,b"),
        ("str", "007", "007"),
        ("location", "glove-6b", "glove-6b"),
    ],
)
def test_values_are_read_by_their_type(kind, text, value):
    option = Option("a", kind)
    found = option.read(specs.parse(f"name:a={text}")[1]["a"])
    assert (found, type(found)) == (value, type(value))
    assert option.read(option.write(value)) == value


@pytest.mark.parametrize(
    ("spec", "canonical"),
    [
        ("bow:min_count=2,weighting=binary", "bow"),
        (" bow : weighting = count , min_count=03", "bow:min_count=3,weighting=count"),
        ("concat:parts=(bow:min_count=2)+lsa", "concat:parts=bow+lsa"),
        (
            "concat:parts=(bow:norm=l2,ngrams=2)+(concat:parts=lsa+lda)",
            "concat:parts=(bow:ngrams=2,norm=l2)+(concat:parts=lsa+lda)",
        ),
    ],
)
def test_a_stored_spec_has_the_changed_options_sorted(manifest, spec, canonical):
    assert manifest.choose("vectorizer", spec).spec == canonical
    assert manifest.choose("vectorizer", canonical).spec == canonical


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("bow:count", "Expected option=value"),
        ("bow:norm=l2,norm=l1", "sets norm twice"),
        ("bow:min_count=1.5", 'bow: min_count must be a whole number, not "1.5"'),
        ("bow:weighting=tfdif", 'Did you mean "tfidf"'),
        ("word2vec:alpha=nan", "finite"),
        ("concat", "set the option parts"),
        ("concat:parts=(bow+lsa", "unbalanced"),
        ("concat:parts=bow+lsi", 'Unknown vectorizer "lsi"'),
    ],
)
def test_a_bad_spec_names_the_cause(manifest, spec, message):
    with pytest.raises(InputError, match=message):
        manifest.choose("vectorizer", spec)


def test_a_chain_starts_with_one_tokenizer(manifest):
    assert chain_spec(manifest.chain("no-punct + stem")) == "basic+no-punct+stem"
    with pytest.raises(InputError, match="basic must come first"):
        manifest.chain("stem+basic")


@pytest.mark.parametrize("name", ["a.csv", "my reviews, 2 (old).csv", "12:30.csv", "a+b's"])
def test_a_path_is_a_data_set(manifest, tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    (tmp_path / name).touch()
    choice = manifest.choose("dataset", f"{name}:text=title+body")
    assert choice.spec == f"{tmp_path / name}:text=title+body"
    assert manifest.choose("dataset", choice.spec).values["path"] == str(tmp_path / name)


def test_a_pipe_is_no_data_set(manifest, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(InputError, match="is a pipe"):
        manifest.choose("dataset", str(tmp_path / "pipe"))
