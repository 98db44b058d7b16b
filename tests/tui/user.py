"""Someone at the app, who presses keys and reads the screen."""

import asyncio
import re
import time
from contextlib import asynccontextmanager
from unittest.mock import Mock

from textual import events

from workbench.client import Client
from workbench.experiment.study import Study
from workbench.tui.app import Workbench

PATIENCE_SECONDS = 120


def study(datasets=("tickets",), vectorizers=("hashed",), evaluators=("softmax",), name=""):
    return Study.grid(datasets, vectorizers, (), evaluators, ["cv:folds=3"], name=name)


class User:
    def __init__(self, pilot):
        self.pilot, self.app = pilot, pilot.app
        # A notice leaves the screen after a time, which a test cannot be sure to meet.
        self._told = self.app.notify = Mock(wraps=self.app.notify)

    @property
    def screen(self):
        return "\n".join(strip.text for strip in self.app.screen._compositor.render_strips())

    async def press(self, *keys):
        for key in keys:
            await self.pilot.press(key)
            await self.settle()

    async def paste(self, text):
        self.app.post_message(events.Paste(text))
        await self.settle()

    async def settle(self):
        """Until the app has read and drawn all that it means to."""
        await self.until(self._at_rest)

    def _at_rest(self):
        """Textual's own waits go by the clock, and on a loaded machine they end too soon."""
        app, screen = self.app, self.app.screen
        queues = [node._message_queue for node in (app, *app._registry) if node.is_running]
        return (
            all(worker.is_finished for worker in app.workers)
            and all(queue.empty() and queue.ready_event._waiters for queue in queues)
            and not (screen._layout_required or screen._dirty_widgets or screen._callbacks)
        )

    async def sees(self, *phrases):
        await self.until(lambda: all(phrase in self.screen for phrase in phrases))

    async def reads(self, pattern):
        return await self.until(lambda: re.search(pattern, self.screen))

    async def is_told(self, phrase):
        await self.until(lambda: any(phrase in call.args[0] for call in self._told.call_args_list))

    async def until(self, condition):
        deadline, pause = time.monotonic() + PATIENCE_SECONDS, 0.005
        while not (found := condition()):
            assert self.app.is_running and time.monotonic() < deadline, self.screen
            await asyncio.sleep(pause := min(2 * pause, 0.1))
        return found

    async def choose(self, name):
        """Move down a list to the row that starts so."""
        for _ in range(40):
            if name == self.app.focused.key or self._row.startswith(name):
                return
            await self.press("down")
        raise AssertionError(self.screen)

    @property
    def _row(self):
        grid = self.app.focused
        return grid.render_line(grid.row - grid.top).text[1:].strip()


@asynccontextmanager
async def opened(workspace, size=(120, 30), client=None):
    with client or Client(workspace) as client:
        app = Workbench(client)
        app.host = "node07"
        async with app.run_test(size=size) as pilot:
            user = User(pilot)
            await user.sees("workbench  node07")
            await user.settle()
            yield user
