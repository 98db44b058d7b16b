"""Plugins."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.containers import Horizontal

from workbench.catalog.descriptions import Description, Problem
from workbench.catalog.manifest import Manifest
from workbench.text import counted, matcher
from workbench.tui.background import background, off_thread
from workbench.tui.keys import key
from workbench.tui.pages.page import FILTER, SCROLL, Page
from workbench.tui.study.draft import FLAGS
from workbench.tui.theme import BAD, DIM, WARN
from workbench.tui.widgets.about import about
from workbench.tui.widgets.cells import Cell, text
from workbench.tui.widgets.grid import Grid
from workbench.tui.widgets.panel import Reading, facts
from workbench.tui.widgets.sheet import Column, Row, Sheet

_COLUMNS = [Column("name", least=12), Column("kind"), Column("source", least=9, optional=1)]
_KINDS = sorted(FLAGS, key=lambda kind: kind == "dataset")


class PluginsPage(Page[Manifest]):
    """Every plugin: first those that failed to load, then your own, then the built-in ones.

    `workbench plugins new NAME` writes a working plugin into the workspace's plugins folder.
    Edit it, and press r. A version is a hash of the code, so a run after an edit is a new run.
    """

    BINDINGS: ClassVar = [key("r", "refresh", "Reload", "Load the plugins again"), SCROLL, FILTER]

    def __init__(self) -> None:
        super().__init__()
        self._found: dict[object, Description | Problem] = {}
        self._grid = Grid("Plugins", id="plugins", empty="Looking for plugins…")

    def body(self) -> ComposeResult:
        yield Horizontal(self._grid, Reading())

    def read(self) -> Manifest:
        return self.client.manifest()

    def show(self, state: Manifest) -> None:
        self._found = {problem: problem for problem in state.problems}
        for each in sorted(state.descriptions.values(), key=_order):
            self._found[each.kind, each.name] = each
        matches = matcher(self.words)
        rows = [
            Row(key, _cells(each)) for key, each in self._found.items() if matches(*_words(each))
        ]
        self._grid.empty = "None"
        self._grid.show(Sheet(_COLUMNS, rows))
        self._grid.entitle("Plugins", self.noted())
        self.on_grid_moved()

    def on_grid_moved(self) -> None:
        panel, each = self.query_one(Reading), self._found.get(self._grid.key)
        panel.entitle(each.name if each else "")
        panel.top = 0
        if isinstance(each, Description):
            libraries = ", ".join(f"{name} {version}" for name, version in each.libraries.items())
            known = {"source": each.source.label, "file": each.origin, "version": each.version}
            known |= {"libraries": libraries, "traits": ", ".join(sorted(each.traits))}
            panel.show(*about(each), text(), facts(pair for pair in known.items() if pair[1]))
        elif each:
            panel.show(
                text(each.source, "\n\n", (each.error, BAD), ("\n\nFix it, and press r.", DIM))
            )
        else:
            panel.show("")

    @background
    async def action_refresh(self) -> None:
        with self.workbench.busy("Loading plugins"):
            manifest = await off_thread(self.read)
        self.show(manifest)
        loaded, failed = counted(len(manifest.descriptions), "plugin"), len(manifest.problems)
        self.notify(f"Loaded {loaded}, with {counted(failed, 'error')}.", timeout=3)


def _order(each: Description) -> tuple[bool, int]:
    return each.source.label == "built-in", _KINDS.index(each.kind)


def _words(each: Description | Problem) -> tuple[str, ...]:
    if isinstance(each, Problem):
        return "error", each.name, each.source
    return each.name, each.kind, each.source.label, each.summary


def _cells(each: Description | Problem) -> list[Cell]:
    if isinstance(each, Problem):
        return [(each.name or each.source.rpartition("/")[2], BAD), ("✗ error", BAD), ""]
    name = (f"{each.name} !", WARN) if each.missing else each.name
    return [name, (each.kind, DIM), (each.source.label, DIM)]
