"""Compare."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import ClassVar

from textual.app import ComposeResult

from workbench.analysis import verdicts
from workbench.analysis.comparison import Comparison, Entry, Group
from workbench.analysis.tables import Table
from workbench.client import documents
from workbench.store.records import Run
from workbench.tui.keys import key
from workbench.tui.pages.documents import DocumentsPage
from workbench.tui.pages.page import EXPORT, SCROLL
from workbench.tui.pages.steering import MISTAKES, OPEN, RunsPage
from workbench.tui.theme import BOLD, DIM, GOOD, WARN
from workbench.tui.widgets.cells import Cell, heading, text
from workbench.tui.widgets.documents import CHARACTERS
from workbench.tui.widgets.grid import Grid
from workbench.tui.widgets.panel import Reading, facts
from workbench.tui.widgets.sheet import Column, Row, Sheet

_MOST = 1_000
_VERDICTS = {"best": f"bold {GOOD}", "tied": WARN}
_OPTIONAL = {"95% interval": 1, "run": 2}


@dataclass(frozen=True)
class Verdict:
    ids: Sequence[str] = ()
    comparison: Comparison = field(default_factory=lambda: Comparison((), None))
    entries: Mapping[str, tuple[Group, Entry]] = field(default_factory=dict)
    sheet: Sheet = field(default_factory=Sheet)


class ComparePage(RunsPage[Verdict]):
    """Which differences are real. It takes the rows marked under Results, or all shown there.

    Each run is tested against the best of those that scored the same documents, and the p-values
    are corrected for the number of tests. "Tied" means that this data cannot tell them apart.
    """

    REST_SECONDS = 1.0
    BINDINGS: ClassVar = [
        OPEN,
        MISTAKES,
        key("d", "disagreements", "Disagreements", "Read where the run and the best differ"),
        *EXPORT,
        SCROLL,
    ]

    def __init__(self) -> None:
        super().__init__()
        self._verdict = Verdict()
        self._grid = Grid("Against the best", id="entries", empty="Comparing…")

    def body(self) -> ComposeResult:
        yield self._grid
        yield Reading()

    def read(self) -> Verdict:
        app = self.workbench
        selected = self.client.store.runs(app.compared) if app.compared else app.stock.runs()
        runs = [run for run in selected if run.status == "done"]
        ids = [run.run_id for run in runs]
        if ids == self._verdict.ids:
            return self._verdict
        if not 0 < len(runs) <= _MOST:
            return Verdict(ids)
        comparison = self.client.isolated.call("workbench.client.inspection:compared", runs)
        entries = {e.run.run_id: (group, e) for group in comparison.groups for e in group.entries}
        return Verdict(ids, comparison, entries, _sheet(comparison))

    def show(self, state: Verdict) -> None:
        self._verdict = state
        many = f"That is {len(state.ids):,} runs.\nUnder Results (4), filter or mark fewer."
        self._grid.empty = many if state.ids else "No finished runs. Press 1 to start a study."
        self._grid.show(state.sheet)
        self.on_grid_moved()

    def on_grid_moved(self) -> None:
        panel = self.query_one(Reading)
        if not (found := self._verdict.entries.get(self._grid.key)):
            panel.entitle("")
            panel.show("")
            return
        group = found[0]
        first, *others = verdicts.sentences(group)
        caption = verdicts.group_table(group).caption
        blocks = [text((first, BOLD), " ", " ".join(others), (f"\n{caption}", DIM))]
        panel.entitle(verdicts.title(group))
        if ranking := self._verdict.comparison.ranking:
            table = verdicts.ranking_table(ranking)
            ranks = facts((rank, name) for name, rank in table.rows[:50])
            panel.show(*blocks, heading("Mean rank") + text(f"  {table.caption}"), ranks)
        else:
            panel.show(*blocks)

    def current(self) -> Run | None:
        found = self._verdict.entries.get(self._grid.key)
        return found[1].run if found else None

    def table(self) -> Table | None:
        return verdicts.records(self._verdict.comparison) if self._verdict.entries else None

    async def action_disagreements(self) -> None:
        group, entry = self._verdict.entries.get(self._grid.key, (None, None))
        if group and entry and len(group.entries) > 1:
            other = group.entries[1] if entry is group.best else entry
            find = partial(documents.disputed, self.client, group.best.run, other.run)
            title = f"first: {group.best.name} · second: {other.name}"
            await self.app.push_screen(DocumentsPage(title, partial(find, characters=CHARACTERS)))


def _sheet(comparison: Comparison) -> Sheet:
    rows, titles = [], []
    for group in comparison.groups:
        table = verdicts.group_table(group)
        # The verdict, which has no title, follows the score: a narrow screen cuts off the rest.
        order = sorted(range(1, len(table.columns)), key=lambda n: n > 1 and bool(table.columns[n]))
        titles = [table.columns[n] for n in order]
        for entry, row in zip(group.entries, table.rows, strict=True):
            cells: list[Cell] = [(row[n], _VERDICTS.get(row[n], "")) for n in order]
            dataset = (group.dataset, BOLD if entry is group.best else DIM)
            rows.append(Row(entry.run.run_id, [dataset, row[0], *cells]))
    columns = [Column(title, optional=_OPTIONAL.get(title, 0)) for title in titles]
    return Sheet([Column("data set", least=8), Column("method", least=16), *columns], rows)
