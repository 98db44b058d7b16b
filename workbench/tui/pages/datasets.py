"""Data sets."""

from collections.abc import Sequence
from functools import partial
from typing import ClassVar

from rich.console import RenderableType
from textual.app import ComposeResult
from textual.containers import Horizontal

from workbench.analysis.overview import Overview
from workbench.client import datasets, documents
from workbench.client.datasets import Entry
from workbench.text import matcher
from workbench.tui.background import background, off_thread
from workbench.tui.keys import key
from workbench.tui.pages.documents import DocumentsPage
from workbench.tui.pages.page import FILTER, SCROLL, Page
from workbench.tui.study.offer import offered
from workbench.tui.theme import ACCENT, BAD, BOLD, DIM, GOOD, WARN
from workbench.tui.widgets.cells import heading, text
from workbench.tui.widgets.documents import CHARACTERS
from workbench.tui.widgets.grid import Grid
from workbench.tui.widgets.panel import Reading
from workbench.tui.widgets.sheet import Column, Row, Sheet

_STATES = {"ready": GOOD, "to fetch": WARN, "missing": BAD}
_BROWSED = 2_000
_WIDEST = 100


class DatasetsPage(Page[tuple[Sequence[Entry], Sequence[Entry]]]):
    """The data sets that have a name, and below them the word vectors and word lists.

    The audit looks for repeated texts, conflicting labels, odd lengths and overlap between a
    data set's parts. Fetch what you need before moving to a host with no network.
    """

    BINDINGS: ClassVar = [
        key("enter", "open", "Inspect", "Read it, and show its figures, plots and audit"),
        key("b", "browse", "Browse", "Read and search its documents"),
        key("a", "add", "Add a file", "Add your own file or folder as a data set"),
        key("f", "fetch", "Fetch", "Download and verify it now"),
        SCROLL,
        FILTER,
    ]

    def __init__(self) -> None:
        super().__init__()
        self._entries: dict[str, Entry] = {}
        self._files: set[str] = set()
        self._overviews: dict[str, Overview] = {}
        self._added: str | None = None
        self._grid = Grid("Data sets", id="entries")

    def body(self) -> ComposeResult:
        yield Horizontal(self._grid, Reading())

    def read(self) -> tuple[Sequence[Entry], Sequence[Entry]]:
        order = offered(self.client.workspace, self.client.manifest(), "dataset")
        entries = {entry.name: entry for entry in datasets.entries(self.client)}
        named = [entries[each.name] for each in order if each.name in entries]
        return named, datasets.resources(self.client)

    def show(self, state: tuple[Sequence[Entry], Sequence[Entry]]) -> None:
        named, files = state
        self._entries = {entry.name: entry for entry in named}
        self._files = {entry.name for entry in files} - self._entries.keys()
        self._entries |= {entry.name: entry for entry in files if entry.name in self._files}
        matches = matcher(self.words)
        rows = [
            Row(name, [(name, DIM * (name in self._files)), (entry.state, _STATES[entry.state])])
            for name, entry in self._entries.items()
            if matches(name, entry.about)
        ]
        self._grid.empty = "None" if self.words else ""
        self._grid.show(Sheet([Column(least=8), Column()], rows), self._added)
        self._grid.entitle("Data sets", self.noted())
        self.on_grid_moved()

    def on_resize(self) -> None:
        self.call_after_refresh(self.on_grid_moved)

    def on_grid_moved(self) -> None:
        panel, entry = self.query_one(Reading), self._entries.get(self._grid.key)
        panel.entitle(entry.name if entry else "")
        panel.show(*self._about(entry, panel.span - 1) if entry else [], top=0)

    def _about(self, entry: Entry, width: int) -> list[RenderableType]:
        blocks: list[RenderableType] = [text((entry.about, BOLD))]
        if overview := self._overviews.get(entry.name):
            sections = overview.sections(min(max(width, 40), _WIDEST))
            first = {"Figures": overview.sections(_WIDEST)["Figures"], "Audit": sections["Audit"]}
            for title, lines in (first | sections | first).items():
                body = text("\n".join(lines))
                body.highlight_regex("[█•]+", ACCENT)
                blocks += [heading(title), body]
        elif entry.name in self._files:
            blocks.append(text("\nA file for plugins to use. Press f to fetch it."))
        else:
            download = " It is downloaded first." * (entry.state == "to fetch")
            blocks.append(text(f"\nPress Enter for its figures, plots and audit.{download}"))
        return [*blocks, text((f"\n{entry.citation}", DIM))]

    @property
    def _dataset(self) -> str | None:
        return None if self._grid.key in self._files else self._grid.key

    async def action_open(self) -> None:
        if self._dataset:
            self._inspect(self._dataset)

    @background
    async def _inspect(self, name: str) -> None:
        with self.workbench.busy(f"Inspecting {name}") as progress:
            found = await off_thread(datasets.overview, self.client, name, progress=progress)
        self._overviews[name] = found
        self.reload()

    @background
    async def action_fetch(self) -> None:
        if name := self._grid.key:
            with self.workbench.busy(f"Fetching {name}") as progress:
                outcome = await off_thread(datasets.fetch, self.client, name, progress)
            self.notify(f"{name} is ready: {outcome}")
            self.reload()

    async def action_browse(self) -> None:
        if name := self._dataset:
            find = partial(
                documents.search, self.client, name, limit=_BROWSED, characters=CHARACTERS
            )
            await self.app.push_screen(DocumentsPage(name, find))

    async def action_add(self) -> None:
        from workbench.tui.dialogs.add_dataset import AddDataset

        def added(name: str | None) -> None:
            if name:
                self._added, self._grid.steered, self.words = name, False, ""
                self._inspect(name)

        await self.app.push_screen(AddDataset(self.client), added)
