"""What every screen shares: its frame, reading off the UI thread, the filter, copying and help."""

import asyncio
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any, ClassVar, Generic, TypeVar, cast

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Vertical
from textual.geometry import Size
from textual.screen import Screen
from textual.widget import Widget
from textual.widgets import Input

from workbench.analysis.tables import WRITERS, Table
from workbench.client import Client
from workbench.text import counted
from workbench.tui import keys
from workbench.tui.background import EXPECTED, background, off_thread
from workbench.tui.keys import key
from workbench.tui.theme import ACCENT, BOLD, DIM, WARN
from workbench.tui.widgets import bars
from workbench.tui.widgets.bars import Bar, Item
from workbench.tui.widgets.cells import text
from workbench.tui.widgets.line import Line
from workbench.tui.widgets.panel import facts

if TYPE_CHECKING:
    from workbench.tui.app import Workbench

State = TypeVar("State")

TABS = {
    "new": "New",
    "queue": "Queue",
    "live": "Live",
    "results": "Results",
    "compare": "Compare",
    "datasets": "Data",
    "plugins": "Plugins",
    "sql": "SQL",
}
FILTER = key("slash", "filter", "Filter", "Show only what has these words; -word leaves out")
SCROLL = key("tab", "app.focus_next", "Other panel", "Go to the other panel, to scroll it")
EXPORT = [
    key("y", "copy", "Copy", "Copy the table to your own clipboard, through the terminal"),
    key("w", "save", "Save", "Write the table to a file"),
]
CURVES = [
    key("v", "measure", "Value", "Show accuracy, macro-F1, the validation score or the loss"),
    key("x", "across", "Epochs/seconds", "Plot over epochs or over seconds of training"),
]
_HELP, _QUIT = key("question_mark,f1", "help", "Help"), key("q", "app.quit", "Quit")
_EVERYWHERE = {
    "1 to 8": "Go to a screen",
    "arrows, j k": "Move; also page up and down, g and G",
    "tab": "Go to the next panel",
    ": or ^p": "Search all commands",
    "esc": "Go back, or clear the filter",
    "^l": "Redraw the screen",
    "q or ^c": "Quit. Runs go on",
}
_FORMATS = {".csv": "csv", ".md": "markdown", ".json": "json", ".tex": "latex"}


class Page(Screen[None], Generic[State]):
    """A subclass's docstring is its help. It `read`s in a thread, and `show`s what that found."""

    REST_SECONDS: ClassVar[float | None] = None
    """Between readings while the database changes. With None, it is read only when opened."""
    AUTO_FOCUS = "Grid"
    BINDINGS: ClassVar = [
        *(key(str(digit), f"app.go('{name}')") for digit, name in enumerate(TABS, 1)),
        key("tab", "app.focus_next"),
        key("shift+tab", "app.focus_previous"),
        key("colon", "app.command_palette"),
        key("escape", "back"),
        _HELP,
        _QUIT,
    ]

    def __init__(self) -> None:
        super().__init__()
        self.words = ""
        """The filter."""
        self._theme = self.app.theme
        self._opened = self._stale = self._reading = False
        self._urgent = asyncio.Event()
        self._filtered: Widget | None = None
        self._top, self._tabs, self._keys = Bar(id="top"), Bar(id="tabs"), Bar(id="keys")

    @property
    def workbench(self) -> "Workbench":
        return cast("Workbench", self.app)

    @property
    def client(self) -> Client:
        return self.workbench.client

    def body(self) -> ComposeResult:
        raise NotImplementedError

    def read(self) -> State:
        raise NotImplementedError

    def show(self, state: State) -> None:
        raise NotImplementedError

    def table(self) -> Table | None:
        """What is copied or saved. Called off the UI thread."""
        return None

    def compose(self) -> ComposeResult:
        yield self._top
        yield self._tabs
        with Vertical(id="body"):
            yield from self.body()
        yield self._keys

    def on_screen_resume(self, event: events.ScreenResume) -> None:
        # Textual would style, lay out and draw every widget anew, though only a theme calls for it.
        event.refresh_styles, self._theme = self._theme != self.app.theme, self.app.theme
        self.show_header()
        self.show_keys()
        if self.is_active:
            self._opened = True
            self.call_after_refresh(self.reload)  # a reading thread would slow the drawing

    def _screen_resized(self, size: Size) -> None:
        """Textual calls this at every change of screen, and then draws it all a second time."""
        if size != self.outer_size:
            super()._screen_resized(size)

    async def rehearse(self) -> None:
        """Read and draw out of sight, so that the first opening costs what any other does."""
        with suppress(*EXPECTED):  # it is told when the page opens
            await self.read_ahead()
        await asyncio.sleep(0.01)  # for the widgets to learn their sizes
        if not self._opened:
            self._layout_required = False
            self._refresh_layout()
            self._compositor.render_strips()

    async def read_ahead(self) -> None:
        if not (self.REST_SECONDS or self._opened):  # runs would be out of date by then
            state = await off_thread(self.read)
            if not self._opened:
                self.show(state)

    def watch_focused(self) -> None:
        if self.is_active:
            self.show_keys()

    def show_header(self) -> None:
        app = self.workbench
        place = app.host[:24] + ", read-only" * self.client.workspace.read_only
        name = Item([(" workbench ", f"bold {ACCENT}"), (f" {place}  ", "")])
        busy = [Item([(f"… {app.activity[:40]}  ", WARN)])] if app.activity else []
        self._top.show([name, *busy], bars.status(app.pulse))
        self._tabs.show(
            [
                bars.tab(label, f"app.go('{mode}')", mode == app.current_mode, str(digit))
                for digit, (mode, label) in enumerate(TABS.items(), 1)
            ]
        )

    def show_keys(self) -> None:
        if self._filtered:
            hints = [bars.hint(key("enter", "", "Keep")), bars.hint(key("esc", "", "Clear"))]
            self._keys.show([Item([(" /", f"bold {WARN}")])], hints)
            return
        usable = self.active_bindings
        own = [b for b in self.commands() if b.show and b.key.partition(",")[0] in usable]
        always = [bars.hint(b) for b in (_HELP, _QUIT) if "q" in usable]
        self._keys.show([bars.hint(binding) for binding in own], always)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return not (action == "open" and self._filtered)

    def commands(self) -> Iterator[Binding]:
        """This page's own keys that can be used now."""
        for binding in cast(Sequence[Binding], self.BINDINGS):
            if binding.tooltip and self.check_action(binding.action.partition("(")[0], ()):
                yield binding

    def reload(self, *, urgent: bool = True) -> None:
        """Read and show again. Calls that come while a reading is under way make one more."""
        self._stale = True
        if urgent:
            self._urgent.set()
        if not self._reading:
            self._reading = True
            self.run_worker(self._keep_reading(), group="reading")

    async def _keep_reading(self) -> None:
        while self._stale and self in self.app.screen_stack:
            self._stale, started = False, time.monotonic()
            self._urgent.clear()
            try:
                self.show(await off_thread(self.read))
            except EXPECTED as error:
                self.workbench.complain(str(error))
            if self.REST_SECONDS and self.workbench.pulse.busy:
                # A long reading earns a longer rest, so that the runs keep their cores.
                rest = max(self.REST_SECONDS, 3 * (time.monotonic() - started))
                timer = asyncio.get_running_loop().call_later(rest, self._urgent.set)
                await self._urgent.wait()
                timer.cancel()
        self._reading = False

    def noted(self, note: str = "") -> str:
        """`note`, with the filter if there is one."""
        return " · ".join(filter(None, (self.words and f"/{self.words}", note)))

    def nothing(self, hint: str) -> str:
        """What an empty table says."""
        return "Nothing passes the filter. Escape clears it." if self.words else hint

    async def action_filter(self) -> None:
        box = Line(self.words, "words to look for; -word leaves out", id="filter")
        self._filtered = self.focused or self
        await self.mount(box)
        self.set_focus(box)

    def on_input_changed(self, event: Input.Changed) -> None:
        if self._filtered:
            self.words = event.value.strip()
            self.reload()

    async def on_input_submitted(self) -> None:
        await self._close_filter()

    async def on_input_blurred(self) -> None:
        await self._close_filter()

    async def _close_filter(self) -> None:
        before, self._filtered = self._filtered, None
        if before:
            if isinstance(self.focused, Input):
                self.set_focus(before)
            self.show_keys()
            await self.query("#filter").remove()

    async def action_back(self) -> None:
        if self.words or self._filtered:
            self.words = ""
            await self._close_filter()
            self.reload()
        else:
            self.leave()

    def leave(self) -> None:
        """Escape, when there is no filter to clear."""
        if len(self.app.screen_stack) > 1:
            self.dismiss()

    async def action_open(self) -> None:
        """Enter, on a table's row."""

    async def action_help(self) -> None:
        from workbench.tui.dialogs.dialog import Notice

        def listed(pairs: Any) -> Any:
            return facts(((f"{name:11}", f"bold {WARN}"), about) for name, about in pairs)

        paragraphs = (" ".join(part.split()) for part in (self.__doc__ or "").split("\n\n"))
        own = listed((keys.name(binding), binding.tooltip) for binding in self.commands())
        blocks = text("\n\n".join(paragraphs), "\n"), own, text(("\nEverywhere", f"{BOLD} {DIM}"))
        await self.app.push_screen(Notice("Help", *blocks, listed(_EVERYWHERE.items())))

    @background
    async def action_copy(self) -> None:
        from workbench.tui.dialogs.dialog import Choose

        async def copy(form: str | None) -> None:
            if form and table:
                self.copy(await off_thread(WRITERS[form], table), counted(len(table.rows), "row"))

        if table := await off_thread(self.table):
            choices = [(form, form, "") for form in ("markdown", "csv", "latex", "json")]
            await self.app.push_screen(Choose("Copy as", choices), copy)

    def copy(self, content: str, what: str) -> None:
        self.app.copy_to_clipboard(content)
        self.app.notify(f"Copied {what}. If your terminal does not take it, w saves a file.")

    @background
    async def action_save(self) -> None:
        from workbench.tui.dialogs.files import Save

        if table := await off_thread(self.table):
            writers = {ending: partial(WRITERS[form], table) for ending, form in _FORMATS.items()}
            await self.app.push_screen(
                Save("Save the table", f"{self.app.current_mode}.csv", writers)
            )
