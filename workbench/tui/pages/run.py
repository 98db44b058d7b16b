"""One run, in sections."""

from collections.abc import Callable
from typing import ClassVar

from textual.app import ComposeResult
from textual.containers import Vertical

from workbench.analysis.tables import Table
from workbench.client.inspection import Inspection
from workbench.store.records import Run
from workbench.tui.keys import key
from workbench.tui.pages.page import CURVES, EXPORT, FILTER, Page
from workbench.tui.theme import BOLD, DIM
from workbench.tui.widgets import runs as shown
from workbench.tui.widgets.bars import Bar, Item, tab
from workbench.tui.widgets.chart import Chart
from workbench.tui.widgets.sections import SECTIONS, Classes, Curves, Mistakes, Section

_ONLY_IN = {"filter": "Mistakes", "measure": "Curves", "across": "Curves", "open": "Classes"}


class RunPage(Page[Callable[[], None]]):
    """All that is known of one run. `workbench show RUN_ID` prints the same.

    Under Classes, Enter on a cell of the confusion matrix lists those mistakes.
    """

    REST_SECONDS = 0.5
    BINDINGS: ClassVar = [
        key("escape", "back", "Back", "Go back"),
        key("tab,right_square_bracket", "turn(1)", "Next", "Go to the next section"),
        key("shift+tab,left_square_bracket", "turn(-1)"),
        key("enter", "open", "Documents", "List the mistakes of this cell"),
        key("m", "section('Mistakes')", "Mistakes", "Read the documents that it got wrong"),
        key("l", "section('Log')", "Log", "Read the log or traceback"),
        *CURVES,
        key("p", "app.focus_next", "Panel", "Go to the other panel, to scroll it"),
        FILTER,
        *EXPORT,
    ]

    def __init__(self, run: Run, section: str) -> None:
        super().__init__()
        self._run, self._name_shown = run, section
        self._sections: dict[str, Section] = {section: SECTIONS[section](self)}
        self._found: Inspection | None = None

    @property
    def _section(self) -> Section:
        return self._sections[self._name_shown]

    def body(self) -> ComposeResult:
        yield Bar(id="run")
        yield Bar(id="sections")
        yield Vertical(self._section, id="section")

    async def on_mount(self) -> None:
        await self.action_section(self._name_shown)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action in ("copy", "save"):
            return self._name_shown in ("Folds", "Classes", "Mistakes")
        if action == "app.focus_next":
            return self._name_shown in ("Classes", "Mistakes")
        return _ONLY_IN.get(action, self._name_shown) == self._name_shown

    def read(self) -> Callable[[], None]:
        section, found = self._section, self._found
        if not (found and found.run.status == "done"):
            found = self._found = Inspection.of(self.client, self._run.run_id)
        self._run = found.run
        return section.prepare(found)

    def show(self, state: Callable[[], None]) -> None:
        self._show_name()
        state()

    def _show_name(self) -> None:
        run = self._run
        dataset, _, vectorizer, evaluator, _ = shown.specs(run)
        parts = (p if len(p) <= 50 else f"{p[:49]}…" for p in (dataset, vectorizer, evaluator))
        name = [Item([(f" {part} ", BOLD)]) for part in parts]
        state = Item([shown.STATES[run.status], (f"  {run.run_id} ", DIM)])
        self.query_one("#run", Bar).show(name, [state])

    def table(self) -> Table | None:
        return self._section.table(self._found) if self._found else None

    async def action_section(self, name: str) -> None:
        if name not in self._sections:
            self._sections[name] = SECTIONS[name](self)
            await self.query_one("#section").mount(self._sections[name])
        self._name_shown, self.words = name, ""
        for section in self._sections.values():
            section.display = section is self._section
        self.set_focus(self._section.query_one(".main"))
        tabs = [tab(each, f"section('{each}')", each == name) for each in SECTIONS]
        self.query_one("#sections", Bar).show(tabs)
        self._show_name()
        self.show_keys()
        self.reload()

    async def action_turn(self, step: int) -> None:
        names = list(SECTIONS)
        await self.action_section(names[(names.index(self._name_shown) + step) % len(names)])

    async def action_open(self) -> None:
        if isinstance(self._section, Classes) and (pair := self._section.pair):
            await self.action_section("Mistakes")
            self.query_one(Mistakes).pair = pair
            self.reload()

    def leave(self) -> None:
        if isinstance(self._section, Mistakes) and self._section.pair:
            self._section.pair = None
            self.call_later(self.action_section, "Classes")
        else:
            super().leave()

    def action_measure(self) -> None:
        self.query_one(Curves).measure += 1
        self.query_one(Chart).hurry()
        self.reload()

    def action_across(self) -> None:
        self.query_one(Curves).by_seconds ^= True
        self.query_one(Chart).hurry()
        self.reload()
