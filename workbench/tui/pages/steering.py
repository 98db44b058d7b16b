"""What can be done to runs, from any screen that lists them."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

from workbench.store.records import Run
from workbench.text import counted
from workbench.tui.background import EXPECTED, off_thread
from workbench.tui.keys import key
from workbench.tui.pages.page import Page
from workbench.tui.widgets import runs as shown
from workbench.tui.widgets.grid import Grid

State = TypeVar("State")

OPEN = key("enter", "open", "Open", "Open the run")
MISTAKES = key("m", "open('Mistakes')", "Mistakes", "Read the documents that the run got wrong")
MARK = key("space", "mark", "Mark", "Mark or unmark the row, to act on several")
CANCEL = key("c", "cancel", "Cancel", "Cancel the run; its finished folds are kept")
DELETE = key("d,delete", "delete", "Delete", "Delete the run, with its results")


class RunsPage(Page[State]):
    def current(self) -> Run | None:
        """The run under the cursor."""
        raise NotImplementedError

    def marked(self) -> Sequence[Run]:
        return ()

    def chosen(self) -> Sequence[Run]:
        run = self.current()
        return self.marked() or ([run] if run else [])

    def request(self, post: Callable[[], object], said: str) -> None:
        async def send() -> None:
            try:
                await off_thread(post)
            except EXPECTED as error:
                self.notify(str(error), severity="error")
            else:
                self.notify(said, timeout=2)

        self.run_worker(send())

    def act_on(self, runs: Sequence[Run], post: Callable[[list[str]], Path], said: str) -> None:
        """`said` has a {} for the number of runs."""
        if runs:
            self.query(Grid).first().marked.clear()
            ids = [run.run_id for run in runs]
            self.request(lambda: post(ids), said.format(counted(len(runs), "run")))
        else:
            self.notify("That does not apply to a run in this state.", severity="warning")

    async def action_open(self, section: str = "Summary") -> None:
        if run := self.current():
            await self.workbench.open_run(run, section)

    def action_mark(self) -> None:
        self.query(Grid).first().toggle_mark()
        self.reload()

    def action_cancel(self) -> None:
        unfinished = [run for run in self.chosen() if not run.ended]
        self.act_on(unfinished, self.client.cancel, "Cancelling {}.")

    async def action_delete(self) -> None:
        from workbench.tui.dialogs.dialog import Confirm

        def delete(agreed: bool | None) -> None:
            if agreed:
                self.act_on(runs, self.client.delete, "Deleting {}.")

        if runs := self.chosen():
            listed = [*shown.names(runs)[:5], *[f"and {len(runs) - 5:,} more"] * (len(runs) > 5)]
            question = "\n".join([*listed, "", "Scores, predictions and logs go for good."])
            await self.app.push_screen(
                Confirm(f"Delete {counted(len(runs), 'run')}?", question), delete
            )
