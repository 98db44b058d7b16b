"""The lines above and below every page: where you are, how the runner is, and which keys work."""

from collections.abc import Sequence
from typing import NamedTuple

from textual import events
from textual.binding import Binding
from textual.strip import Strip
from textual.widget import Widget

from workbench.text import counted
from workbench.tui import keys
from workbench.tui.theme import ACCENT, BAD, DIM, GOOD, WARN
from workbench.tui.watcher import Pulse
from workbench.tui.widgets import cells
from workbench.tui.widgets.cells import Span


class Item(NamedTuple):
    spans: list[Span]
    action: str = ""
    """Run on the screen when the item is clicked."""


class Bar(Widget):
    """One line. Items at the left give way, from their end, to those at the right."""

    ALLOW_SELECT = False
    _items: tuple[Sequence[Item], Sequence[Item]] = ((), ())

    def show(self, left: Sequence[Item], right: Sequence[Item] = ()) -> None:
        if (left, right) != self._items:
            self._items = left, right
            self.refresh()

    def render_line(self, y: int) -> Strip:
        spans = [span for item in self._placed() for span in item.spans]
        return Strip(cells.segments(spans, self.size.width, self.rich_style)).simplify()

    async def on_click(self, event: events.Click) -> None:
        edge = 0
        for item in self._placed():
            edge += cells.width(item.spans)
            if event.x < edge:
                if item.action:
                    await self.app.run_action(item.action, self.screen)
                return

    def _placed(self) -> list[Item]:
        left, right = self._items
        room = self.size.width - sum(cells.width(item.spans) for item in right)
        placed = []
        for item in left:
            if cells.width(item.spans) > room:
                break
            placed.append(item)
            room -= cells.width(item.spans)
        return [*placed, Item([(" " * room, "")]), *right]


def tab(label: str, action: str, current: bool, digit: str = "") -> Item:
    """The current tab is in reverse video, which needs no colour."""
    lit = f"bold reverse {ACCENT}" * current
    number = [(f" {digit}", lit or DIM)] if digit else []
    return Item([*number, (f" {label} ", lit)], action)


def hint(binding: Binding) -> Item:
    spans = [(f" {keys.name(binding)}", f"bold {WARN}"), (f" {binding.description} ", "")]
    return Item(spans, binding.action)


def status(pulse: Pulse) -> list[Item]:
    """How many runs there are, and the state of the runner."""
    if pulse.trouble:
        return [Item([("! trouble ", f"bold {BAD}")])]
    styles = {"running": ACCENT, "queued": "", "failed": BAD, "done": DIM}
    counts = [(f"{pulse.counts[s]:,} {s}  ", styles[s]) for s in styles if s in pulse.counts]
    working = [runner for runner in pulse.runners if runner.unfinished]
    if any(runner.paused for runner in pulse.runners):
        state = ("‖ paused", WARN)
    elif any(not (runner.alive or runner.here) for runner in working):
        state = ("! runner gone", BAD)
    elif any(runner.notice for runner in working):
        state = ("◌ waiting", WARN)
    elif any(runner.alive for runner in working):
        workers = pulse.runners[0].workers
        state = (f"● {counted(workers, 'worker')}" if workers else "● working", GOOD)
    else:
        state = ("◌ starting", WARN) if working else ("○ idle", DIM)
    return [Item([*counts, state, (" ", "")], "app.go('queue')")]
