"""The SQL editor."""

from pygments.lexers.sql import SqlLexer
from pygments.token import Token
from rich.text import Text
from textual.widgets import TextArea
from textual.widgets.text_area import Edit, EditResult

from workbench.text import printable
from workbench.tui.theme import DIM, GOOD, WARN
from workbench.tui.widgets.canvas import Titled

_STYLES = {
    Token.Keyword: "bold magenta",
    Token.String: GOOD,
    Token.Number: WARN,
    Token.Comment: DIM,
}
_LEXER = SqlLexer()


class Editor(TextArea, Titled):
    """Coloured by Pygments, which Rich brings, where `TextArea` would need tree-sitter."""

    def __init__(self) -> None:
        super().__init__(placeholder="SELECT * FROM results", highlight_cursor_line=False)
        self.cursor_blink = False

    def edit(self, edit: Edit) -> EditResult:
        edit.text = printable(edit.text)  # a paste may hold control codes
        return super().edit(edit)

    def get_line(self, line_index: int) -> Text:
        line = super().get_line(line_index)
        for start, token, word in _LEXER.get_tokens_unprocessed(line.plain):
            for kind, style in _STYLES.items():
                if token in kind:
                    line.stylize(style, start, start + len(word))
        return line
