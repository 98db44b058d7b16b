"""A form's field with a few possible values, all in view."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

from textual.message import Message
from textual.strip import Strip
from textual.widget import Widget

from workbench.tui.keys import key
from workbench.tui.theme import ACCENT, DIM
from workbench.tui.widgets import cells


class Choices(Widget, can_focus=True):
    BINDINGS: ClassVar = [key("left", "step(-1)"), key("right,space", "step(1)")]

    @dataclass
    class Changed(Message):
        pass

    def __init__(self, choices: Sequence[str], value: str) -> None:
        super().__init__()
        self.choices, self.value = choices, value

    def offer(self, choices: Sequence[str]) -> None:
        self.choices = choices
        self.value = self.value if self.value in choices else choices[0]
        self.refresh()

    def action_step(self, step: int) -> None:
        place = self.choices.index(self.value) + step
        self.value = self.choices[place % len(self.choices)]
        self.refresh()
        self.post_message(self.Changed())

    def on_click(self) -> None:
        self.action_step(1)

    def render_line(self, y: int) -> Strip:
        spans = [
            (f"[{choice}]", f"bold {ACCENT}") if choice == self.value else (f" {choice} ", DIM)
            for choice in self.choices
        ]
        place, room = self.choices.index(self.value), self.size.width
        while place and cells.width(spans[: place + 1]) >= room:
            spans, place = spans[1:], place - 1
        strip = Strip(cells.segments(spans, room, self.rich_style))
        return strip.adjust_cell_length(room, self.rich_style)
