from tests.tui.user import opened, study
from workbench.client import Client
from workbench.runner.placement import Placement


async def test_watching_and_steering_runs(empty, sql):
    def status(vectorizer):
        return sql(empty, "SELECT status FROM runs WHERE vectorizer = ?", vectorizer)

    (empty.home / "gate").touch()
    async with opened(empty, (260, 40)) as user:  # room for any host's name
        with Client(empty) as other:  # as from another terminal
            for name in ("hashed", "letters", "length"):
                planned = other.plan(study(vectorizers=[name], evaluators=["softmax:gated=true"]))
                other.settle(other.submit(planned, Placement(workers=1)))
        await user.sees("1 running  2 queued  ● 1 worker")

        await user.pilot.press("3")
        shown = await user.reads(r"│› +2 +(\S+) +(\S+) ")
        [(accuracy,)] = sql(empty, "SELECT accuracy FROM epochs WHERE epoch = 2")
        assert shown.groups() == (f"{100 * accuracy:.1f}",) * 2
        await user.press("v", "x")
        await user.sees("Test macro-F1", "seconds of training")

        await user.press("2")
        await user.reads(r"▶ running +tickets +hashed .* classifying 33% .* s +\d+ MB +\S+:\d+")
        await user.press("G", "f")
        await user.reads(r"hashed.*\n.*length.*\n.*letters")
        await user.press("p")
        await user.sees("‖ paused")
        await user.press("g", "c")
        await user.reads(r"- cancelled +tickets +hashed")
        assert (status("hashed"), status("length")) == ([("cancelled",)], [("queued",)])

        await user.press("n")
        await user.paste("0")
        await user.reads(r"✗ .*at least 1")
        await user.press("ctrl+u", "2", "enter", "p")
        await user.sees("● 2 workers")
        await user.press("r")
        await user.until(lambda: status("hashed") != [("cancelled",)])
        (empty.home / "gate").unlink()
        await user.sees("3 done  ○ idle")

        await user.press("slash", "l", "e", "enter", "g", "space", "space", "d")
        await user.sees("Delete 2 runs?")
        await user.press("enter", "n")
        assert "Delete 2" not in user.screen
        await user.press("c")
        await user.is_told("does not apply")
        assert len(sql(empty, "SELECT * FROM runs")) == 3
        await user.press("d", "y")
        await user.sees("1 done", "Nothing passes the filter")
    assert sql(empty, "SELECT vectorizer FROM runs") == [("hashed",)]
