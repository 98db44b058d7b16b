"""Take the screenshots in `docs/images`, from real runs in a workspace of their own.

    python docs/screenshots.py

It fetches three small data sets, and computes for a minute or two. The times in the pictures are
this machine's, so run it on a quiet one.
"""

import asyncio
import os
import re
import tempfile
from collections.abc import Callable
from pathlib import Path

from textual.pilot import Pilot

from workbench.client import Client
from workbench.experiment.study import Study
from workbench.tui.app import Workbench
from workbench.workspace import Workspace

IMAGES = Path(__file__).with_name("images")
METHODS = ["bow", "nb-bow", "lsa", "word2vec", "doc2vec"]
SIZE = 104, 28


def study(dataset: str) -> Study:
    return Study.grid([dataset], METHODS, protocols=["auto" if dataset == "trec" else "cv:folds=5"])


async def tour(client: Client) -> None:
    app = Workbench(client)
    app.host = "node07"

    def last_is_under_way() -> bool:
        runs = client.store.runs(app.queued)
        return sum(run.folds_done for run in runs) >= 5 * len(METHODS) - 3

    async with app.run_test(size=SIZE) as pilot:
        app.queue(study("cr"))
        await until(last_is_under_way)
        await shoot(pilot, "live", wait=0.3)
        await until(lambda: app.current_mode == "results")
        for dataset in ("mpqa", "trec"):
            planned = client.plan(study(dataset))
            client.settle(client.submit(planned))
        await until(lambda: not client.store.unfinished())
        await pilot.press("s")
        await until(lambda: len(app.screen_stack) > 1)
        await pilot.press("g", "enter")
        await shoot(pilot, "results")
        await pilot.press("5")
        await shoot(pilot, "compare")


async def until(condition: Callable[[], bool]) -> None:
    while not condition():
        await asyncio.sleep(0.1)


async def shoot(pilot: Pilot, name: str, wait: float = 2) -> None:
    await pilot.pause(wait)
    await until(lambda: name == "live" or not pilot.app.workers)
    await pilot.pause()
    picture = pilot.app.export_screenshot(title="workbench", simplify=True)
    # A picture in a README may load no font, and some viewers drop the spaces that align it.
    picture = re.sub(r"@font-face \{.*?\}\s*", "", picture, flags=re.DOTALL)
    picture = picture.replace("Fira Code", "DejaVu Sans Mono, Menlo, Consolas")
    picture = picture.replace("<svg ", '<svg xml:space="preserve" ', 1)
    (IMAGES / f"{name}.svg").write_text(picture, "utf-8")


def main() -> None:
    IMAGES.mkdir(exist_ok=True)
    os.environ.pop("NO_COLOR", None)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        workspace = Workspace(
            Path(folder, "home"), Path(folder, "cache"), Workspace.locate().mirror
        )
        os.environ.update(workspace.environment(), COLORTERM="truecolor")
        with Client(workspace) as client:
            asyncio.run(tour(client))


if __name__ == "__main__":
    main()
