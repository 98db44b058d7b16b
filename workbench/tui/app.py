"""The app: which screen is open, and the little that screens share."""

import os
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING, Any, ClassVar, cast

from textual import events
from textual.app import App, SystemCommand
from textual.screen import Screen
from textual.widgets import Input

from workbench.client import Client
from workbench.experiment.study import Study
from workbench.isolated import Progress
from workbench.runner.placement import Placement
from workbench.store.records import Run
from workbench.text import counted, printable
from workbench.tui import keys, theme
from workbench.tui.background import EXPECTED, KEYBOARD, background, off_thread
from workbench.tui.link import Frames, Link
from workbench.tui.pages.page import TABS, Page
from workbench.tui.stock import Stock
from workbench.tui.watcher import Changed, Pulse, Watcher

if TYPE_CHECKING:
    from workbench.studies.definition import Advice

_GLANCE_SECONDS = 1.0
_WARM_UP_SECONDS = 0.5


def _page(mode: str) -> Screen[Any]:
    return getattr(import_module(f"workbench.tui.pages.{mode}"), f"{mode.title()}Page")()


class Workbench(App[Exception | None]):
    """Its result is the error that kept it from opening, if any."""

    TITLE = "workbench"
    CSS_PATH = "app.tcss"
    BINDINGS: ClassVar = [keys.key("ctrl+l", "redraw")]
    MODES: ClassVar[dict[str, str | Callable[[], Screen[Any]]]] = {
        mode: partial(_page, mode) for mode in TABS
    }
    HORIZONTAL_BREAKPOINTS: ClassVar = [(0, "-narrow"), (120, "-wide")]  # type: ignore[misc]
    VERTICAL_BREAKPOINTS: ClassVar = [(0, "-short"), (36, "-tall")]  # type: ignore[misc]

    def __init__(self, client: Client, study: Study | None = None) -> None:
        # Told any later, Textual would answer NO_COLOR with shades of grey: black on black.
        super().__init__(driver_class=Link, ansi_color="NO_COLOR" in os.environ or None)
        self.frames = Frames()
        self.client = client
        self.stock = Stock(client.store)
        self.host = client.site.host
        self.pulse = Pulse()
        self.activity = ""
        """What the app itself is busy with, such as a download."""
        self.queued: Sequence[str] = ()
        """The runs that were last asked for here."""
        self.compared: Sequence[str] = ()
        """The runs that are selected under Results. With none, Compare takes all."""
        self.advice: Sequence[str] = ()
        """The paragraphs in which the last study such as `recommend` ended."""
        self._study = study
        self._watcher = Watcher(client, self.post_message)
        self._following = False
        self._complaint = self._styled_for = ""
        self._notified: float | None = None
        self.animation_level = "none"
        self.ansi_theme_dark = theme.ANSI
        self.register_theme(theme.FULL)
        few_colours = self.no_color or self.console.color_system in (None, "standard")
        self.theme = (theme.PLAIN if few_colours else theme.FULL).name

    async def on_mount(self) -> None:
        try:
            self.pulse = Pulse(await off_thread(self.client.store.counts))
        except EXPECTED as error:
            self.exit(error)
            return
        await self.switch_mode("live" if self._study else "queue" if self.pulse.counts else "new")
        self._watcher.start()
        if self._study:
            self.queue(self._study)
        self._warm_up()

    @background
    async def _warm_up(self) -> None:
        """Build the other screens while no key is pressed, so that none waits for that."""
        KEYBOARD.pressed = time.monotonic()
        for mode in TABS:
            await KEYBOARD.pause(_WARM_UP_SECONDS)
            await off_thread(import_module, f"workbench.tui.pages.{mode}")
            await self._init_mode(mode)
            await cast("Page[Any]", self.get_screen_stack(mode)[0]).rehearse()
        for module in ("textual_plotext", "workbench.tui.pages.run", "workbench.tui.study.forms"):
            await KEYBOARD.pause(_WARM_UP_SECONDS)
            await off_thread(import_module, module)

    def on_unmount(self) -> None:
        self._watcher.stopped.set()

    async def on_event(self, event: events.Event) -> None:
        """A key clears the notices that there was time to see, since they cover the page."""
        if isinstance(event, events.Key) and not event.is_forwarded:
            now = KEYBOARD.pressed = time.monotonic()
            if self._notified and now - self._notified > _GLANCE_SECONDS:
                self._notified = None
                self.clear_notifications()
        if isinstance(event, events.Resize):
            self.frames.forget()
        await super().on_event(event)

    def action_redraw(self) -> None:
        self.frames.forget()
        self.screen.refresh()

    def delay_update(self, delay: float = 0.05) -> None:
        """Textual would hold back each change of screen for 50 ms."""

    def refresh_css(self, animate: bool = True) -> None:
        """Textual would also parse all styles again for each screen that opens."""
        if self._styled_for != self.theme:
            self._styled_for = self.theme
            super().refresh_css(animate)

    def action_help_quit(self) -> None:
        """Ctrl+C, when no text is selected."""
        self.exit()

    def on_changed(self, event: Changed) -> None:
        before, self.pulse = self.pulse, event.pulse
        if self.pulse.trouble:
            self.complain(self.pulse.trouble)
        if (page := self._show_header()) and page.REST_SECONDS and page.is_current:
            page.reload(urgent=False)
        if self._following and before.counts != self.pulse.counts:
            self._follow()

    async def action_go(self, mode: str) -> None:
        self._following = self._following and mode == "live"
        while len(self.screen_stack) > 1:
            await self.pop_screen()
        await self.switch_mode(mode)

    async def open_run(self, run: Run, section: str = "Summary") -> None:
        from workbench.tui.pages.run import RunPage

        await self.push_screen(RunPage(run, section))

    def queue(
        self, study: Study, placement: Placement | None = None, terms: "Advice | None" = None
    ) -> None:
        """Queue the study, watch it under Live, and end on its results and any advice."""
        self.run_worker(self._queue(study, placement or Placement(), terms))

    async def _queue(self, study: Study, placement: Placement, terms: "Advice | None") -> None:
        from workbench.tui.study.submission import Submission

        asked_on, submission = self.screen, Submission(self.client, study, placement, terms)
        try:
            with self.busy("Planning") as progress:
                planned = await off_thread(submission.submit, progress)
        except EXPECTED as error:
            self.notify(str(error), title="Nothing was queued", severity="error", timeout=20)
            return
        self.queued = self.compared = planned.run_ids
        for reason in planned.skipped[:3]:
            self.notify(reason, title="Skipped", severity="warning")
        if self.screen is asked_on:
            await self.action_go("live")
            self._following = True
            self._follow()
        else:
            self.notify(f"Queued {counted(len(self.queued), 'run')}.")
        if terms:
            self._advise(partial(submission.advise, planned, terms))

    @background
    async def _advise(self, advise: Callable[[], Sequence[str]]) -> None:
        self.advice = await off_thread(advise)
        watching = self.current_mode in ("live", "results") and len(self.screen_stack) == 1
        if watching and not isinstance(self.focused, Input):
            await self.action_go("results")
            await self.run_action("advice", self.screen)
        else:
            self.notify("The advice is ready: press a under Results (4).", timeout=20)

    @background
    async def _follow(self) -> None:
        runs = await off_thread(self.client.store.runs, self.queued)
        if self._following and all(run.ended for run in runs):
            self._following = False
            if self.current_mode == "live" and len(self.screen_stack) == 1:
                await self.switch_mode("results")

    @contextmanager
    def busy(self, what: str) -> Iterator[Progress]:
        """Show in the header what is under way. The `Progress` may be called from any thread."""

        def progress(what: str, done: float, total: float) -> None:
            shown = f"{what[:35]} {done / total:.0%}" if total else what
            if shown != self.activity:
                self.activity = shown
                self.call_later(self._show_header)

        progress(what, 0, 0)
        try:
            yield progress
        finally:
            progress("", 0, 0)

    def _show_header(self) -> Page[Any] | None:
        for screen in reversed(self.screen_stack if self.is_running else ()):
            if isinstance(screen, Page):
                screen.show_header()
                return screen
        return None

    def notify(self, message: str, **options: Any) -> None:
        """Messages quote paths, labels and errors, so they are never markup."""
        self._notified = time.monotonic()
        options["markup"] = False
        super().notify(printable(message), **options)

    def complain(self, message: str) -> None:
        """Report an error that every reading would repeat, once."""
        if message != self._complaint:
            self._complaint = message
            self.notify(message, severity="error", timeout=20)

    def get_system_commands(self, screen: Screen[Any]) -> Iterator[SystemCommand]:
        if isinstance(screen, Page):
            for binding in screen.commands():
                action = partial(self.run_action, binding.action, screen)
                title = f"{binding.description}: {binding.tooltip[0].lower()}{binding.tooltip[1:]}"
                yield SystemCommand(title, f"Key: {keys.name(binding)}", action)
        for digit, (mode, label) in enumerate(TABS.items(), 1):
            yield SystemCommand(f"Go to {label}", f"Key: {digit}", partial(self.action_go, mode))
        yield SystemCommand("Change the theme", "For this session", self.action_change_theme)
        yield SystemCommand("Quit", "Runs go on", self.action_quit)
