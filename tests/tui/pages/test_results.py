import csv
import re

from tests.tui.user import opened

SCORE = "SELECT score, score_std FROM results WHERE dataset = 'tickets' AND vectorizer = ?"


async def test_the_matrix_is_ranked_filtered_and_turned(finished, sql):
    async with opened(finished) as user:
        await user.press("4")
        for name, rank in (("hashed", "1.0"), ("letters", "2.0"), ("length", "3.0")):
            [(score, spread)] = sql(finished, SCORE, name)
            await user.reads(rf"{name} .* {100 * score:.1f} ±{100 * spread:.1f} .* {rank}")
        await user.reads(r"› hashed +\*.*\n.*letters.*\n.*length.*\n.*majority class +33\.3")

        await user.press("o")
        await user.choose("name")
        await user.press("enter")
        await user.reads(r"hashed.*\n.*length.*\n.*letters")

        await user.press("slash", "minus", "l", "e", "enter")
        await user.sees("/-le · 2 runs")
        await user.press("escape", "v")
        await user.choose("peak_mb")
        await user.press("enter")
        await user.reads(r"hashed +\d+ MB +\d+ MB")

        await user.press("r")
        await user.press("g")
        await user.press("enter")
        await user.sees("dataset by vectorizer")

        # With the vectorizer on neither axis, its runs get rows of their own.
        await user.press("c")
        await user.choose("evaluator")
        await user.press("enter")
        await user.sees("dataset by evaluator", "tickets  hashed", "tickets  length")
        await user.press("s")
        await user.choose("Study first")
        await user.press("enter")
        await user.sees("Study first:", "3 runs")


async def test_copying_and_saving(finished, tmp_path, sql):
    [(score, _)] = sql(finished, SCORE, "hashed")
    path = tmp_path / "taken.csv"
    path.write_text("precious")
    async with opened(finished) as user:
        await user.press("4", "y", "enter")
        assert re.search(rf"\| hashed +\| {100 * score:.1f}", user.app.clipboard)
        await user.press("w")
        await user.paste("~nobody-at-all/a.csv")
        await user.sees("There is no folder")
        await user.press("ctrl+u")
        await user.paste(str(path))
        await user.press("enter")
        await user.sees("✗")
        assert path.read_text() == "precious"
        await user.press("tab", "right", "enter")
        await user.is_told("Saved")
    rows = list(csv.reader(path.read_text().splitlines()))
    assert rows[1][0] == "hashed" and rows[1][1].startswith(f"{100 * score:.1f}")


async def test_a_run_from_its_summary_to_one_cell_of_mistakes(finished, sql):
    async with opened(finished) as user:
        await user.press("4", "enter")
        run = (await user.reads(r"✓ done +(\w+)"))[1]
        await user.sees("done, 3 of 3 folds", "size=64, count=once")
        await user.press("G")
        await user.reads(r"\n│ python +3\.")
        await user.press("tab")
        for fold, accuracy in sql(
            finished, "SELECT fold, accuracy FROM folds WHERE run_id = ?", run
        ):
            await user.reads(rf"{fold} +done +{100 * accuracy:.1f} ")
        await user.press("tab")
        await user.sees("Test accuracy of each fold", "final")

        await user.press("tab", "right", "enter")
        true, predicted = (await user.reads(r"(\w+) taken for (\w+)")).groups()
        query = "SELECT document FROM predictions WHERE run_id = ? AND label = ? AND predicted = ?"
        wrong = {row for (row,) in sql(finished, query, run, true, predicted)}
        listed = re.findall(rf"(\d+) +{true} +{predicted}", user.screen)
        assert true != predicted and wrong and set(map(int, listed)) == wrong
        await user.press("escape")
        await user.sees("Confusion")
        await user.press("l")
        await user.sees("The run has printed nothing.")
        await user.press("escape")
        await user.sees("All runs")


async def test_compare_takes_the_marked_rows(finished, sql):
    async with opened(finished) as user:
        await user.press("4", "space", "down", "space", "5")
        await user.reads(r"tickets +hashed .* best.*\n.*tickets +length .* worse")
        assert "letters" not in user.screen
        await user.sees("The best is hashed", "Holm")
        await user.press("d")
        [(first, second)] = sql(
            finished,
            """SELECT total(a.predicted = a.label AND b.predicted != b.label),
                      total(b.predicted = b.label AND a.predicted != a.label)
               FROM predictions a JOIN results x ON x.run_id = a.run_id,
                    predictions b JOIN results y ON y.run_id = b.run_id
               WHERE a.document = b.document AND x.dataset = 'tickets' AND y.dataset = 'tickets'
               AND x.vectorizer = 'hashed' AND y.vectorizer = 'length'""",
        )
        await user.sees(f"The first is right on {first:.0f}, the second on {second:.0f}")
