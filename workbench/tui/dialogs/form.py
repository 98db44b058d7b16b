"""A form that is checked as it is filled in."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar, TypeVar

from textual import events, on
from textual.app import ComposeResult
from textual.containers import HorizontalGroup, VerticalScroll
from textual.suggester import Suggester
from textual.widgets import Input, Label

from workbench.tui.background import EXPECTED, background, off_thread
from workbench.tui.dialogs.dialog import Dialog
from workbench.tui.keys import key
from workbench.tui.theme import BAD, DIM, GOOD
from workbench.tui.widgets.cells import text
from workbench.tui.widgets.choices import Choices
from workbench.tui.widgets.line import Line
from workbench.tui.widgets.panel import Prose

T = TypeVar("T")
Values = Mapping[str, str]


@dataclass(frozen=True)
class Field:
    name: str
    value: str = ""
    help: str = ""
    choices: Sequence[str] = ()
    placeholder: str = ""
    suggester: Suggester | None = None


class Form(Dialog[T]):
    AUTO_FOCUS = "Input, Choices"
    BINDINGS: ClassVar = [
        key("enter", "accept", "Accept"),
        key("tab,down", "app.focus_next", "Next field"),
        key("shift+tab,up", "app.focus_previous"),
    ]

    def __init__(
        self, title: str, fields: Sequence[Field], check: Callable[[Values], tuple[T, str]]
    ) -> None:
        """`check` runs off the UI thread. It gives the result and a line about it, or raises."""
        super().__init__(title)
        self._check, self._accepting = check, False
        self._help = {field.name: field.help for field in fields}
        self.fields = {field.name: _widget(field) for field in fields}
        self._untouched = {field.name: field.value for field in fields}

    def body(self) -> ComposeResult:
        with VerticalScroll(id="fields", can_focus=False):
            for name, widget in self.fields.items():
                yield HorizontalGroup(Label(text(name)), widget)
        yield from self.below_fields()
        yield Prose(id="help")
        yield Prose(id="verdict")

    def below_fields(self) -> ComposeResult:
        return ()

    @property
    def values(self) -> Values:
        return {name: widget.value.strip() for name, widget in self.fields.items()}

    def on_mount(self) -> None:
        self.verify()

    def on_descendant_focus(self, event: events.DescendantFocus) -> None:
        for name, widget in self.fields.items():
            if widget is event.widget:
                self.query_one("#help", Prose).say((self._help[name], DIM))

    @on(Input.Changed)
    @on(Choices.Changed)
    def changed(self) -> None:
        self.verify()

    def action_accept(self) -> None:
        # Letters that came in the same burst as Enter are still in the field's queue.
        (self.focused or self).call_later(self.call_later, self.accept)

    @background
    async def verify(self) -> None:
        if not await self._checked() and self.values == self._untouched:
            self.judge("", good=True)  # nobody has made a mistake yet

    def accept(self) -> None:
        if not self._accepting:  # a second Enter would add or write the same again
            self._accepting = True
            self._accept()

    @background
    async def _accept(self) -> None:
        try:
            if found := await self._checked():
                await self.accepted(found[0])
        finally:
            self._accepting = False

    async def accepted(self, result: T) -> None:
        self.dismiss(result)

    def judge(self, line: str, good: bool) -> None:
        mark = ("✓ ", GOOD) if good else ("✗ ", BAD)
        self.query_one("#verdict", Prose).say(mark if line else "", (line, "" if good else BAD))

    async def _checked(self) -> tuple[T, str] | None:
        try:
            found = await off_thread(self._check, self.values)
        except EXPECTED as error:
            self.judge(str(error), good=False)
            return None
        self.judge(found[1], good=True)
        return found


def _widget(field: Field) -> Input | Choices:
    if field.choices:
        return Choices(field.choices, field.value)
    return Line(field.value, field.placeholder, field.suggester)
