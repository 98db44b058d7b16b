"""Pages that list documents."""

from collections.abc import Callable
from typing import ClassVar

from textual.app import ComposeResult

from workbench.analysis.tables import Table
from workbench.tui.keys import key
from workbench.tui.pages.page import EXPORT, FILTER, Page
from workbench.tui.widgets.documents import Documents, listing
from workbench.tui.widgets.sheet import Sheet


class DocumentsPage(Page[tuple[Table, Sheet]]):
    """The filter searches labels and texts. Tab goes to the text below, to scroll it."""

    BINDINGS: ClassVar = [key("escape", "back", "Back", "Go back"), FILTER, *EXPORT]

    def __init__(self, title: str, find: Callable[[str], Table]) -> None:
        """`find` is given the filter's words, off the UI thread."""
        super().__init__()
        self._title, self._find = title, find
        self._documents = Documents()

    def body(self) -> ComposeResult:
        self._documents.grid.entitle(self._title)
        yield self._documents

    def read(self) -> tuple[Table, Sheet]:
        table = self._find(self.words)
        return table, listing(table)

    def show(self, state: tuple[Table, Sheet]) -> None:
        self._documents.show(*state, empty=self.nothing("There are none."))
        self._documents.grid.entitle(self._title, self.noted(state[0].caption))

    def table(self) -> Table:
        return self._documents.table
