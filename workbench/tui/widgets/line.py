"""A field for one line of text."""

from textual.suggester import Suggester
from textual.widgets import Input

from workbench.text import one_line


class Line(Input):
    def __init__(
        self,
        value: str,
        placeholder: str,
        suggester: Suggester | None = None,
        id: str | None = None,
    ) -> None:
        value, placeholder = one_line(value), one_line(placeholder)
        super().__init__(value, placeholder, suggester=suggester, id=id, compact=True)
        self.cursor_blink = False  # an idle app sends nothing

    def replace(self, text: str, start: int, end: int) -> None:
        super().replace(one_line(text), start, end)  # a paste may hold control codes
