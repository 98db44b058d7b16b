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
        super().__init__(value, one_line(placeholder), suggester=suggester, id=id, compact=True)
        self.cursor_blink = False  # an idle app sends nothing

    def validate_value(self, value: str) -> str:
        """`Input` would send a pasted control code to the terminal."""
        return one_line(value)
