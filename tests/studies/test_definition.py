"""Study files: what they expand to, and the place of each mistake."""

import pytest

from workbench.errors import InputError
from workbench.studies import grid_file, load
from workbench.studies.definition import Definition


@pytest.fixture
def study(tmp_path):
    def write(text):
        (tmp_path / "mine.toml").write_text(text)
        return tmp_path / "mine.toml"

    return write


def test_sweeps_and_seeds_multiply(study):
    loaded = load(
        study("""
        datasets = ["mr", "cr"]
        seeds = [1, 2]
        vectorizers = [
            { name = "bow", ngrams = [1, 2], min_count = [1, 3], as = "{ngrams}/{min_count}" },
            "lsa",
        ]""")
    )
    assert (loaded.name, len(loaded.recipes)) == ("mine", 2 * 2 * 5)
    rows = {recipe.label: recipe.vectorizer for recipe in loaded.recipes}
    assert list(rows) == ["1/1", "1/3", "2/1", "2/3", "lsa"]
    assert rows["2/3"] == "bow:min_count=3,ngrams=2"


def test_the_innermost_key_counts_and_a_data_sets_own_counts_most(study):
    text = """
        datasets = ["mr", "cr"]
        vectorizer = "bow"
        evaluator = "svm"
        when.cr.evaluator = "knn"
        [[tables]]
        name = "first"
        evaluator = "logreg"
        rows = [{ label = "table's" }, { label = "row's", evaluator = "mlp" }]
        [[tables]]
        name = "second"
    """
    assert {(r.table, r.label, r.dataset): r.evaluator for r in load(study(text)).recipes} == {
        ("first", "table's", "mr"): "logreg",
        ("first", "table's", "cr"): "knn",
        ("first", "row's", "mr"): "mlp",
        ("first", "row's", "cr"): "knn",
        ("second", "bow", "mr"): "svm",
        ("second", "bow", "cr"): "knn",
    }


def test_paths_start_at_the_file_and_the_stored_text_still_finds_them(study, tmp_path):
    for name in ("a.csv", "b.csv"):
        (tmp_path / name).write_text("text,label\n")
    loaded = load(study('dataset="a.csv"\nvectorizer="bow"\nprotocol="transfer:source=b.csv"'))
    [recipe] = loaded.recipes
    assert recipe.dataset == str(tmp_path / "a.csv")
    assert recipe.protocol == f"transfer:source={tmp_path / 'b.csv'}"
    assert Definition.parse(loaded.definition, "mine").cells[0].recipe == recipe


def test_a_grid_saved_as_a_file_asks_for_the_same_runs(study):
    text = grid_file(["mr"], ["bow", "lsa"], evaluators=["svm"], metric="macro-f1", seeds=[3])
    runs = [(r.vectorizer, r.evaluator, r.metric, r.seed) for r in load(study(text)).recipes]
    assert runs == [("bow", "svm", "macro_f1", 3), ("lsa", "svm", "macro_f1", 3)]


BOW = 'vectorizer = "bow"\n'
MANY = f"{list(range(1, 200))}"


@pytest.mark.parametrize(
    ("text", "place", "cause"),
    [
        ("vectorizer = bow", "This is not valid TOML", "line 2"),
        ('vectoriser = "bow"', "vectoriser", 'Did you mean "vectorizers"'),
        ("", "vectorizers", "Name at least one"),
        ("vectorizers = []", "vectorizers", "empty"),
        ('vectorizers = ["bow", "bwo"]', "vectorizers[2]", 'Did you mean "bow"'),
        ('vectorizers = ["bow", 3]', "vectorizers[2]", "Expected text or a table"),
        ("vectorizer = { ngrams = 2 }", "vectorizer", "Name the component"),
        ('vectorizer = { name = "bow", ngrams = [1, 0] }', "vectorizer", "at least 1"),
        ('vectorizer = { name = "bow", ngrams = [] }', "vectorizer", "empty"),
        ('vectorizer = { name = "bow", as = "{norm}" }', "vectorizer", 'Unknown field "norm"'),
        ('vectorizer = { name = "bow", ngrams = [1, 2], as = "x" }', "label", "Two runs share"),
        (f'vectorizer = {{ name = "lsa", a = {MANY}, b = {MANY} }}', "vectorizer", "over 20,000"),
        (BOW + 'vectorizers = ["lsa"]', "vectorizers", "Keep one"),
        (BOW + 'seeds = [1, "two"]', "seeds[2]", "a whole number"),
        (BOW + "seeds = [1, -1]", "seeds[2]", "from 0"),
        (BOW + 'metric = "f1"', "metric", "Unknown metric"),
        (BOW + 'protocol = "cv:folds"', "protocol", "option=value"),
        (BOW + 'baseline = "lsa"', "baseline", 'Unknown row "lsa"'),
        (BOW + 'published = "9.9"', "published", "Unknown published table"),
        (BOW + 'when.mr.evaluator = "smv"', "when.mr.evaluator", 'Did you mean "svm"'),
        (BOW + 'when.mrr.evaluator = "svm"', "when.mrr", 'Did you mean "mr"'),
        (BOW + 'tables = [{ name = "a" }, { name = "a" }]', "tables[2].name", "of its own"),
        (BOW + 'tables = [{ value = "speed" }]', "tables[1].value", "Unknown value"),
        (BOW + 'tables = [{ rows = [{ evaluator = "x" }] }]', "tables[1].rows[1].evaluator", '"x"'),
        (BOW + 'advice.always = ["lsa"]', "advice.always[1]", "Unknown row"),
    ],
)
def test_a_mistake_is_named_with_its_place(study, text, place, cause):
    path = study(f'dataset = "mr"\n{text}')
    with pytest.raises(InputError) as raised:
        load(path)
    assert str(raised.value).startswith(f"{path}: {place}: ")
    assert cause in str(raised.value)


def test_every_wrong_spec_is_listed_at_once(study):
    with pytest.raises(InputError, match=r"(?s)vectorizers\[1\].*evaluator:.*vectorizers\[2\]"):
        load(study('dataset = "mr"\nvectorizers = ["x", "y"]\nevaluator = "z"'))


def test_a_study_with_no_data_asks_for_some():
    with pytest.raises(InputError, match="Give one with -d"):
        load("recommend")
