import shlex

from tests.tui.user import opened
from workbench import studies
from workbench.experiment.study import Study


async def pick_toy_classifier(user):
    """From the vectorizers: softmax in place of mlp, over three folds."""
    await user.press("tab", "tab", "space", "down")
    await user.choose("mlp")
    await user.press("space", "tab", "space", "t")
    await user.paste("cv:folds=3")
    await user.press("enter")


async def test_from_a_csv_to_the_winners_mistakes(empty, tmp_path, sql):
    path = tmp_path / "reviews.csv"
    moods = {"up": "good", "down": "bad!"}
    rows = [f"{n},{moods[mood]} film {n},{mood}" for n, mood in enumerate([*moods] * 30)]
    path.write_text("\n".join(["id,body,mood", *rows, "60,good film gone wrong,down"]))
    async with opened(empty) as user:
        await user.sees("press a to add your own file")
        await user.press("a")
        await user.paste(str(tmp_path / "nowhere.csv"))
        await user.sees("✗ There is no file or folder")
        await user.press("ctrl+u")
        await user.paste(str(path))
        await user.reads(r"id +body +mood.*\n.* 0 +good film 0 +up")
        await user.press("tab", "tab", "right", "right", "tab", "left", "enter")
        await user.is_told("Added reviews: 61 documents in 2 classes")
        await user.press("space", "down", "space", "down", "space")
        await pick_toy_classifier(user)
        await user.sees("3 runs, 0 already done")
        await user.pilot.press("r")
        await user.sees("Just queued", "3 done")
        await user.reads(r"› (hashed|letters) +\* 98\.")  # they tie, and the quicker leads
        await user.press("m")
        await user.reads(r"60 +down +up +\S+ +good film gone wrong")
        await user.sees("1 of 61 test documents")
        await user.press("1")
        await user.sees("3 runs, 3 already done")
    assert sql(empty, "SELECT DISTINCT dataset, n_folds FROM results") == [("reviews", 3)]


async def test_options_are_checked_and_reach_the_command_and_the_file(finished, tmp_path):
    async with opened(finished) as user:
        await user.press("1", "r")
        await user.is_told("Pick a data set")
        await user.press("space", "tab", "o")
        await user.sees("Options of hashed", "How many columns.", "[once] each")
        await user.paste("many")
        await user.press("enter")
        await user.reads(r"✗ .*size")
        await user.press("ctrl+u", "8", "tab", "right")
        await user.sees("✓ hashed:count=each,size=8")
        await user.press("enter", "slash", "l", "e", "t", "enter")
        assert "length" not in user.screen
        await user.press("space", "escape")
        await pick_toy_classifier(user)
        await user.press("s", "tab", "tab")
        await user.paste("0 1")
        await user.press("enter")
        await user.sees("4 runs, 1 already done")

        await user.press("y")
        assert shlex.split(user.app.clipboard) == [
            *("workbench", "run", "-d", "tickets", "-v", "hashed:count=each,size=8"),
            *("-v", "letters", "-e", "softmax", "--protocol", "cv:folds=3"),
            *("--seed", "0", "--seed", "1"),
        ]
        await user.press("w")
        await user.paste(str(tmp_path / "mine.toml"))
        await user.press("enter", "d")
        await user.sees("Dry run", "4 runs: about")
        await user.reads(r"done +tickets +letters")
    vectorizers = ["hashed:count=each,size=8", "letters"]
    grid = Study.grid(["tickets"], vectorizers, (), ["softmax"], ["cv:folds=3"], seeds=[0, 1])
    saved = studies.load(str(tmp_path / "mine.toml"))
    assert {(r.vectorizer, r.evaluator, r.seed) for r in saved.recipes} == {
        (r.vectorizer, r.evaluator, r.seed) for r in grid.recipes
    }


async def test_a_built_in_study_is_narrowed_to_the_picked_data(finished):
    async with opened(finished) as user:
        await user.press("1", "space", "b")
        await user.choose("learning-curve")
        await user.press("enter")
        runs = len(studies.load("learning-curve", ["tickets"]).recipes)
        await user.sees(f"{runs} runs, 0 already done", "workbench run learning-curve -d tickets")


ADVISED = """
evaluator = "softmax"
protocol = "cv:folds=3"
rows = [
    { label = "plain", vectorizer = "length" },
    { label = "words", vectorizer = "hashed" },
    { label = "endless", vectorizer = "letters", evaluator = "softmax:gated=true" },
]
advice = { seconds = 1, always = ["plain", "words"] }
"""


async def test_a_study_with_advice_keeps_its_budget_and_ends_in_it(empty, tmp_path, sql):
    (empty.home / "gate").touch()
    path = tmp_path / "advised.toml"
    path.write_text(ADVISED)
    async with opened(empty) as user:
        await user.press("space", "b", "G", "enter")
        await user.paste(str(path))
        await user.sees("It ends in advice")
        await user.pilot.press("enter")
        await user.sees("─ Advice ─", "The best is words", "Out of time for: endless.")
        [(best,)] = sql(empty, "SELECT run_id FROM results WHERE vectorizer = 'hashed'")
        await user.sees(f"workbench export {best}")
        await user.press("escape")
        await user.sees("Just queued", "a Advice")
        await user.press("a")
        await user.sees("The best is words")
