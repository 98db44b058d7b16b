"""SQL."""

import json
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import ClassVar

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical

from workbench.analysis.tables import Table, shown
from workbench.errors import InputError
from workbench.store import console
from workbench.store.examples import EXAMPLES
from workbench.text import counted, duration, printable
from workbench.tui.background import EXPECTED, background, off_thread
from workbench.tui.dialogs.dialog import Choose, Notice
from workbench.tui.keys import key
from workbench.tui.pages.page import EXPORT, Page
from workbench.tui.theme import ACCENT, BAD, DIM
from workbench.tui.widgets.editor import Editor
from workbench.tui.widgets.grid import Grid
from workbench.tui.widgets.panel import Prose, facts
from workbench.tui.widgets.sheet import Column, Row, Sheet
from workbench.workspace import replacing

PAGE = 500
_REMEMBERED = 100
_SLOW_SECONDS = 3.0
_EXPORTED = 1_000_000


class SqlPage(Page[dict[str, list[str]]]):
    """Query the results. Nothing here can change them, and `workbench sql` does the same.

    Enter on a view shows its rows; on a column, it puts the name in the query. Enter on a row of
    the answer shows it whole. Escape cancels a query, or leaves the editor.
    """

    BINDINGS: ClassVar = [
        key("ctrl+r,f5", "run", "Run", "Run the query"),
        key("escape", "leave_editor", "Leave the editor", "Leave the editor"),
        key("escape", "back"),
        key("e", "edit", "Edit", "Go to the editor"),
        key("x", "examples", "Examples", "Run an example query"),
        key("h", "history", "History", "Run an earlier query"),
        key("n", "page(1)", "Next", "Show the next page"),
        key("p", "page(-1)", "Previous", "Show the page before"),
        *EXPORT,
    ]

    def __init__(self) -> None:
        super().__init__()
        self._schema = Grid("Views", id="schema")
        self._editor = Editor()
        self._answer = Grid(id="answer", empty="Press x for examples, or e to write a query.")
        self._sql, self._offset = "", 0
        self._last = console.Answer([], [])
        self._cancel: threading.Event | None = None

    def body(self) -> ComposeResult:
        self._editor.entitle("Query")
        with Horizontal():
            yield self._schema
            yield Vertical(self._editor, self._answer, Prose(id="outcome"))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "page":
            return self._last.more or self._offset > 0
        return action != "leave_editor" or self.focused is self._editor

    def read(self) -> dict[str, list[str]]:
        return console.views(self.client.store.path)

    def show(self, state: dict[str, list[str]]) -> None:
        rows = []
        for view in sorted(state, key=lambda view: view != "results"):
            rows.append(Row((view, ""), [(view, f"bold {ACCENT}")]))
            rows += [Row((view, column), [f" {column}"]) for column in state[view]]
        self._schema.show(Sheet([Column(least=8)], rows))

    def table(self) -> Table | None:
        """The whole answer, and not only the page."""
        if not self._last.columns:
            return None
        answer = console.query(self.client.store.path, self._sql, limit=_EXPORTED)
        if answer.more:
            raise InputError(f"That is over {_EXPORTED:,} rows. Use `workbench sql`.")
        return Table(answer.columns, answer.rows)

    def action_run(self) -> None:
        # Letters that came in the same burst as this key are still in the editor's queue.
        self._editor.call_later(lambda: self._start(self._editor.text, 0))

    def action_page(self, step: int) -> None:
        if self._last.more if step > 0 else self._offset:
            self._start(self._sql, self._offset + step * PAGE)

    def _start(self, sql: str, offset: int) -> None:
        if self._cancel:
            self._cancel.set()
        self._cancel = threading.Event()
        self._ask(sql, offset, self._cancel)

    @background
    async def _ask(self, sql: str, offset: int, cancel: threading.Event) -> None:
        def ask() -> tuple[console.Answer, Sheet]:
            path = self.client.store.path
            answer = console.query(path, sql, offset=offset, limit=PAGE, cancelled=cancel)
            return answer, Sheet.of(Table(answer.columns, answer.rows))

        outcome, started = self.query_one("#outcome", Prose), time.monotonic()
        outcome.say(("Running… Escape cancels.", DIM))
        try:
            answer, sheet = await off_thread(ask)
        except EXPECTED as error:
            answer, sheet = console.Answer([], []), Sheet()
            outcome.say((f"✗ {error}", BAD))
        else:
            span = counted(len(answer.rows), "row")
            if offset or answer.more:
                span = f"Rows {offset + 1:,} to {offset + len(answer.rows):,}"
            took = time.monotonic() - started
            slow = f" It took {duration(took)}." * (took > _SLOW_SECONDS)
            outcome.say((f"{span}.{slow}{' Press n for more.' * answer.more}", DIM))
        self._cancel, self._sql, self._offset, self._last = None, sql, offset, answer
        self._answer.empty, self._answer.steered = "", False
        self._answer.show(sheet)
        if answer.rows:
            self._answer.focus()
        self.show_keys()
        if answer.columns and not offset:
            await off_thread(_remember, self._history, sql)

    def leave(self) -> None:
        if self._cancel:
            self._cancel.set()

    def on_unmount(self) -> None:
        self.leave()

    def on_screen_suspend(self) -> None:
        self.leave()  # while a query reads, the runner cannot write

    def action_leave_editor(self) -> None:
        if self._cancel:
            self.leave()
        else:
            self.set_focus(self._answer)

    def action_edit(self) -> None:
        self.set_focus(self._editor)

    def _load(self, sql: str | None) -> None:
        if sql:
            self._editor.text = printable(sql)
            self._start(self._editor.text, 0)

    async def action_open(self) -> None:
        if self.focused is self._schema and self._schema.key:
            view, column = self._schema.key
            if column:
                self._editor.insert(column)
                self.action_edit()
            else:
                self._load(f"SELECT * FROM {view}")
        elif self._answer.key is not None:
            row = zip(
                self._last.columns, map(shown, self._last.rows[self._answer.key]), strict=True
            )
            await self.app.push_screen(
                Notice("Row", facts((name, value[:5000]) for name, value in row))
            )

    async def action_examples(self) -> None:
        choices = [(example.sql, example.title, "") for example in EXAMPLES]
        await self.app.push_screen(Choose("Examples", choices), self._load)

    @background
    async def action_history(self) -> None:
        earlier = await off_thread(_recall, self._history)
        choices = [(sql, " ".join(sql.split()), "") for sql in earlier]
        await self.app.push_screen(Choose("History", choices), self._load)

    @property
    def _history(self) -> Path:
        return self.client.workspace.home / "sql-history.json"


def _recall(path: Path) -> Sequence[str]:
    with suppress(OSError, ValueError, TypeError):
        return [sql for sql in json.loads(path.read_text()) if isinstance(sql, str)]
    return []


def _remember(path: Path, sql: str) -> None:
    queries = list(dict.fromkeys([sql, *_recall(path)]))[:_REMEMBERED]
    with suppress(OSError), replacing(path) as draft:  # a read-only workspace keeps no history
        draft.write_text(json.dumps(queries))
