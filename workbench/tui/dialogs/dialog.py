"""The frame of every dialog, and the two simplest."""

from collections.abc import Hashable, Sequence
from typing import Any, ClassVar, TypeVar

from rich.console import RenderableType
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Vertical
from textual.screen import ModalScreen

from workbench.tui.keys import key
from workbench.tui.theme import DIM
from workbench.tui.widgets.bars import Bar, hint
from workbench.tui.widgets.canvas import Titled
from workbench.tui.widgets.grid import Grid
from workbench.tui.widgets.panel import Prose, Reading
from workbench.tui.widgets.sheet import Column, Row, Sheet

T = TypeVar("T")
_CLOSE = key("escape", "close", "Close")


class Frame(Vertical, Titled):
    pass


class Dialog(ModalScreen[T | None]):
    """Its result is None when the user backs out."""

    BINDINGS: ClassVar = [_CLOSE]

    def __init__(self, title: str) -> None:
        super().__init__()
        self._title = title

    def body(self) -> ComposeResult:
        raise NotImplementedError

    def compose(self) -> ComposeResult:
        with Frame() as frame:
            frame.entitle(self._title)
            yield from self.body()
            bar = Bar()
            own = [hint(each) for each in self.BINDINGS if isinstance(each, Binding) and each.show]
            bar.show(own, [hint(_CLOSE)])
            yield bar

    def action_close(self) -> None:
        self.dismiss(None)


class Confirm(Dialog[bool]):
    """Enter does not agree, since it may be left over from the step before."""

    BINDINGS: ClassVar = [key("y", "agree", "Yes"), key("n", "close", "No")]

    def __init__(self, title: str, question: str) -> None:
        super().__init__(title)
        self._question = question

    def body(self) -> ComposeResult:
        yield Prose(self._question)

    def action_agree(self) -> None:
        self.dismiss(True)


class Choose(Dialog[Any]):
    BINDINGS: ClassVar = [key("enter", "open", "Choose")]

    def __init__(
        self, title: str, choices: Sequence[tuple[Hashable, str, str]], current: Hashable = None
    ) -> None:
        """Each choice is a value, its name, and a few words about it."""
        super().__init__(title)
        rows = [Row(value, [name, (about, DIM)]) for value, name, about in choices]
        self._sheet, self._current = Sheet([Column(least=30), Column(least=10)], rows), current

    def body(self) -> ComposeResult:
        yield Grid(id="choices", empty="There are none yet.")

    def on_mount(self) -> None:
        self.query_one(Grid).show(self._sheet, self._current)

    def action_open(self) -> None:
        self.dismiss(self.query_one(Grid).key)


class Notice(Dialog[bool]):
    """Something to read."""

    BINDINGS: ClassVar = [key("q,enter,question_mark", "close")]

    def __init__(self, title: str, *blocks: RenderableType) -> None:
        super().__init__(title)
        self._blocks = blocks

    def body(self) -> ComposeResult:
        yield Reading()

    def on_mount(self) -> None:
        self.query_one(Reading).show(*self._blocks)
