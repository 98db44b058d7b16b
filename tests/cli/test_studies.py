"""Studies from file to report, with a real runner. Tests that only read share a workspace."""

import csv
import json
import random
import shutil
import subprocess
from html.parser import HTMLParser
from types import SimpleNamespace

import numpy as np
import pytest
from click.testing import CliRunner
from scipy import stats

from workbench.cli import main
from workbench.workspace import Workspace

HOSTILE = "=1+1 <script>x</script> | $\\input{y.tex}$ 100% «é» 中"
PLUGIN = """
import numpy as np

from workbench.api import Vectorizer, hookimpl


class Length(Vectorizer):
    name = "length"
    power: int = 1

    def transform(self, docs):
        return np.array([[len(tokens) ** self.power] for tokens in docs], float)


@hookimpl
def register_vectorizers(register):
    register(Length)
"""
STUDY = f"""
notes = '# {HOSTILE}'
datasets = ["a.csv", "b.csv", "c.csv"]
evaluator = "naive-bayes"
protocol = "cv:folds=4"
tables = [{{ name = "Results" }}, {{ name = "Time", value = "seconds" }}]
rows = [
    {{ label = "words", vectorizer = "bow" }},
    {{ label = '{HOSTILE}', vectorizer = "bow:weighting=count", protocol = "cv:folds=4,test_text=true" }},
    {{ label = "length", vectorizer = "length", evaluator = "logreg:C=1" }},
    {{ label = "pairs", vectorizer = "bow:ngrams=2" }},
]
"""  # noqa: E501


def workbench(*arguments, status=0):
    done = CliRunner().invoke(main, [*map(str, arguments)], catch_exceptions=False)
    assert done.exit_code == status, done.output
    return done


def records(*arguments):
    return json.loads(workbench(*arguments, "--format", "json").stdout)


def write_reviews(path, seed, size=200):
    rng, noise = random.Random(seed), [f"w{number}" for number in range(40)]
    words = {HOSTILE: ["good", "fine", "plot"], "_down": ["bad", "dull", "plot"]}
    rows = [
        (" ".join([rng.choice(words[label]), *rng.sample(noise, rng.randint(3, 6))]), label)
        for label in [*words] * (size // 2)
    ]
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([("text", "label"), *rows])
    return path


def use(place, patch):
    for name, value in place.environment().items():
        patch.setenv(name, value)


@pytest.fixture(scope="module")
def ran(tmp_path_factory, shared_cache):
    """A study run in parts, whose plugin then changed, and its report."""
    folder = tmp_path_factory.mktemp("study")
    place, study, out = (
        Workspace(folder / "home", shared_cache),
        folder / "mine.toml",
        folder / "out",
    )
    place.create()
    (place.plugins / "length.py").write_text(PLUGIN)
    study.write_text(STUDY, "utf-8")
    for seed, name in enumerate("abc"):
        write_reviews(folder / f"{name}.csv", seed)
    with pytest.MonkeyPatch.context() as patch:
        use(place, patch)
        run = ["run", study, "-t", "Results", "--workers", 1]
        workbench(*run, "-d", "b.csv", "-v", "words", "--max-folds", 2, "--sample", 100, "--detach")
        workbench(*run, "-d", "b.csv", "-v", "length", "--set", "length.power=2", "--detach")
        workbench(*run, "-d", "a.csv", "-v", "words", "--max-folds", 1, "--detach")
        printed = workbench(
            *run, "-d", "a.csv", "-v", "words", "-v", HOSTILE, "-v", "length"
        ).stdout
        workbench("wait")
        (place.plugins / "length.py").write_text(
            PLUGIN.replace("int = 1", "int = 1  # edited") + "X = 1"
        )
        workbench("report", "mine", "--out", out)
    return SimpleNamespace(place=place, study=study, out=out, printed=printed)


@pytest.fixture
def mine(ran, workspace, monkeypatch):
    use(ran.place, monkeypatch)
    return ran


def cells(out, table="results"):
    with (out / f"tables/{table}.csv").open(encoding="utf-8") as file:
        return {(line["row"], line["column"]): line for line in csv.DictReader(file)}


def test_narrowed_runs_add_up_and_each_cell_says_how_it_was_got(mine):
    found = cells(mine.out)
    [whole] = records("sql", "SELECT score FROM results WHERE vectorizer = 'bow' AND n_folds = 4")
    assert float(found["words", "a.csv"]["score"]) == pytest.approx(100 * whole["score"])
    assert {at: cell["departures"] for at, cell in found.items() if cell["status"] == "done"} == {
        ("words", "a.csv"): "",
        (f"'{HOSTILE}", "a.csv"): "",
        ("length", "a.csv"): "",
        ("words", "b.csv"): "2 of 4 folds; sample of 100",
        ("length", "b.csv"): "power=2",
    }
    assert [row for (row, _), cell in found.items() if cell["leaky"] == "1"] == [f"'{HOSTILE}"]
    assert found["pairs", "a.csv"]["status"] == "not run"
    assert float(found["pairs", "a.csv"]["estimated_seconds"]) > 0
    markdown = (mine.out / "tables/results.md").read_text("utf-8")
    for text in (r"\[2 of 4 folds, sample of 100\]", r"not run \[perhaps", "! marks a leaky"):
        assert text in markdown
    assert "{[}1{]} 2 of 4 folds." in (mine.out / "report.tex").read_text("utf-8")
    assert HOSTILE in mine.printed


def test_another_table_of_the_same_runs_is_filled_too(mine):
    assert cells(mine.out, "time")["words", "a.csv"]["status"] == "done"


def test_all_shows_the_data_sets_with_no_run(mine, tmp_path):
    assert ("words", "c.csv") not in cells(mine.out)
    workbench("report", mine.study, "--out", tmp_path, "--all", "--quick")
    assert cells(tmp_path)["words", "c.csv"]["status"] == "not run"


def test_the_page_loads_nothing_and_shows_text_as_text(mine):
    tags, texts = [], []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.append((tag, dict(attributes)))
    parser.handle_data = texts.append
    parser.feed((mine.out / "report.html").read_text("utf-8"))
    assert HOSTILE in texts
    assert not {tag for tag, _ in tags} & {"script", "link", "a", "iframe"}
    images = [attributes for tag, attributes in tags if tag == "img"]
    assert all(image["src"].startswith("data:") for image in images)
    for figure in ("over the folds", "against cost", "lengths", "Zipf", "PCA"):
        assert any(figure in image["alt"] for image in images)
    assert {"Settings", "Versions", "Citations"} <= set(texts)
    drawn = "".join(path.read_text("utf-8") for path in (mine.out / "figures").iterdir())
    assert "&lt;script&gt;" in drawn
    assert "<script" not in drawn


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs LaTeX")
def test_the_latex_compiles(mine, tmp_path):
    command = ["pdflatex", "-halt-on-error", mine.out / "report.tex"]
    subprocess.run(command, cwd=tmp_path, check=True, input=b"")
    assert (tmp_path / "report.pdf").stat().st_size


def test_a_report_spares_other_files(mine, tmp_path):
    (tmp_path / "report.tex").write_text("my paper")
    refusal = workbench("report", "mine", "--out", tmp_path, "--quick", "-d", "b.csv", status=2)
    assert "is not a report's" in refusal.stderr
    assert (tmp_path / "report.tex").read_text() == "my paper"


def test_a_dry_run_shows_what_is_cached_and_queues_nothing(mine):
    before = records("sql", "SELECT run_id FROM runs")
    plan = records("run", mine.study, "-d", "a.csv", "-v", "words", "-v", "pairs", "--dry-run")
    assert {run["vectorizer"]: (run["status"], run["seconds"] > 0) for run in plan} == {
        "bow": ("cached", False),
        "bow:ngrams=2": ("new", True),
    }
    assert records("sql", "SELECT run_id FROM runs") == before


def test_compare_pairs_only_runs_on_one_split_and_agrees_with_scipy(mine):
    found = records("compare", "-d", "a.csv")
    [alone] = [run for run in found if "max_folds=1" in run["method"]]
    assert [run for run in found if run["best_run_id"] == alone["run_id"]] == [alone]
    [worst] = [run for run in found if run["method"].startswith("length")]
    ours, best = (
        [fold["accuracy"] for fold in records("sql", f"SELECT * FROM folds WHERE run_id = '{run}'")]
        for run in (worst["run_id"], worst["best_run_id"])
    )
    t = stats.ttest_rel(ours, best).statistic * np.sqrt((1 / 4) / (1 / 4 + 1 / 3))
    assert worst["p"] == pytest.approx(2 * stats.t.sf(abs(t), 3))
    assert worst["p_holm"] == pytest.approx(2 * worst["p"])
    assert sum(not run["tied"] for run in found) == 1
    refusal = workbench("compare", "--documents", alone["run_id"], worst["run_id"], status=2)
    assert "have not scored the same documents" in refusal.stderr


def test_the_documents_on_which_two_runs_disagree(mine):
    found = records("compare", "-d", "a.csv")
    [worst] = [run for run in found if run["method"].startswith("length")]
    pair = worst["run_id"], worst["best_run_id"]
    query = """SELECT a.document FROM predictions a JOIN predictions b USING (document)
               WHERE a.run_id = '{}' AND b.run_id = '{}' AND a.predicted != b.predicted"""
    listed = records("compare", "--documents", *pair)
    expected = records("sql", query.format(*pair))
    assert {row["document"] for row in listed} == {row["document"] for row in expected} != set()
    with mine.study.with_name("a.csv").open(encoding="utf-8") as file:
        labels = dict(csv.reader(file))
    assert all(labels[row["text"]] == row["label"] for row in listed)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["run", "thesis-acuracy"], 'Did you mean "thesis-accuracy"'),
        (["run", "missing.toml"], "no study file"),
        (["run", "thesis-accuracy", "-e", "svm"], "--set"),
        (["run", "-v", "bow", "--budget", 5], "is for recommend"),
        (["report", "thesis-speed", "--out", "nowhere"], "has no runs yet"),
        (["compare"], "no finished runs"),
    ],
)
def test_bad_input(arguments, message):
    assert message in workbench(*arguments, status=2).stderr


def test_recommend_out_of_time_still_answers_from_the_rows_that_always_run(tmp_path):
    data = write_reviews(tmp_path / "reviews.csv", 0)
    done = workbench(
        "run", "recommend", "-d", data, "--budget", 1, "--max-folds", 3, "--workers", 1
    )
    scores = {run["run_id"]: run["score"] for run in records("sql", "SELECT * FROM results")}
    said = " ".join(done.stdout.split())
    for text in ("word TF-IDF + SVM", "character TF-IDF + SVM", "majority baseline (50.0)"):
        assert text in said
    assert scores[said.partition("workbench export ")[2].split()[0]] == max(scores.values())
    assert not records("sql", "SELECT * FROM runs WHERE status NOT IN ('done', 'cancelled')")


@pytest.mark.slow
def test_recommend_chooses_without_the_official_test_rows(tmp_path):
    train, test = (write_reviews(tmp_path / f"{n}.csv", n, 400) for n in (0, 1))
    rows = ["-v", "word TF-IDF + SVM", "-v", "character TF-IDF + SVM"]
    done = workbench("run", "recommend", "-d", f"{train}:test={test}", *rows, "--workers", 1)
    tested = records("sql", "SELECT * FROM results WHERE protocol NOT LIKE '%validation%'")
    assert [run["evaluator"] for run in tested] == ["svm:C=1"]
    assert f"word TF-IDF + SVM scores {100 * tested[0]['score']:.1f}" in " ".join(
        done.stdout.split()
    )
    assert f"export {tested[0]['run_id']}" in done.stdout


@pytest.mark.slow
def test_a_learning_curve_tests_the_same_rows_at_every_size(tmp_path):
    data = write_reviews(tmp_path / "reviews.csv", 0, 500)
    rows = ["-v", "bow:min_count=1", "--max-folds", 2, "--workers", 1]
    workbench("run", "learning-curve", "-d", data, *rows)
    query = "SELECT DISTINCT n_train, test_key FROM folds JOIN runs USING (run_id) ORDER BY 1"
    found = records("sql", query)
    assert [row["n_train"] for row in found] == [100, 300, 400]
    assert len({row["test_key"] for row in found}) == 1
    workbench("report", "learning-curve", "--out", tmp_path / "out", "--quick")
    assert "train_size" in (tmp_path / "out/figures/results-1.svg").read_text("utf-8")


@pytest.mark.slow
def test_a_search_runs_in_each_fold_and_exports(tmp_path):
    data, model = write_reviews(tmp_path / "reviews.csv", 0), tmp_path / "model"
    search = "search:vectorizer=bow,grid=min_count:1/12"
    [run] = records("run", "-d", data, "-v", search, "-e", "svm", "--protocol", "cv:folds=2")
    for fold in records("sql", "SELECT recorded FROM folds"):
        assert json.loads(fold["recorded"])["search.chosen"] == {"min_count": 1}
    workbench("export", run["run_id"], "--out", model)
    assert "_down" in workbench("predict", model, data).stdout


@pytest.mark.slow
def test_the_thesis_from_one_command_with_its_figures_beside_ours(mirror, tmp_path):
    rows = ["-d", "cr", "-v", "bow_binary", "-v", "pre_avg", "--max-folds", 2]
    if not (mirror / "glove.6B.50d.subset.txt.gz").exists() or list(mirror.glob("glove.42B*")):
        pytest.skip("needs the GloVe subset to stand in")
    printed = workbench("run", "thesis-accuracy", *rows).stdout
    assert "(79.5) [2 of 10 folds]" in printed
    assert "(75.2) [2 of 10 folds, stand-in glove-6b-50-subset]" in printed
