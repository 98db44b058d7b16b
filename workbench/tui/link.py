"""Sending the terminal only what it does not show already, as curses does.

Textual resends a changed line from its widget's left edge, and a whole widget when its title or
focus changes, with the full colour codes for every piece. On a slow link that is the lag.
"""

import re
from collections import defaultdict
from functools import lru_cache
from typing import Any

from rich.cells import cell_len
from textual.drivers.linux_driver import LinuxDriver

_MOVE = r"\x1b\[(\d+);(\d+)H"
_FRAME = re.compile(_MOVE)
_OTHER_CODE = re.compile(r"\x1b(?!\[[\d;]*m|\[\d+;\d+H)")
_TOKEN = re.compile(rf"{_MOVE}|\x1b\[([\d;]*)m|([^\x1b\n]+)")
_COLOUR = r"(?:2;\d+;\d+|5);\d+"
_COLOURED = re.compile(rf"((?:;[1-9])*)(;38;{_COLOUR})(;48;{_COLOUR})")  # attributes, ink, paper
# Latin, punctuation, arrows, box drawing and braille: one cell each, in any terminal.
_NARROW = re.compile("[ -~\xae-\u024f\u2010-\u2027\u2039\u203a\u2190-\u22ff─-●✓✗\u2800-\u28ff]+")


class Frames:
    def __init__(self) -> None:
        self._shown: dict[int, list[object]] = defaultdict(list)

    def forget(self) -> None:
        """The terminal may show anything now, so the next frames are sent whole."""
        self._shown.clear()

    def thin(self, data: str) -> str:
        """Output that leaves the same screen as `data` would."""
        if not _FRAME.match(data):
            return data
        if _OTHER_CODE.search(data):
            self.forget()
            return data
        sent: list[str] = []
        x = y = 0
        style = ""
        pen, cursor = "", None
        for row, column, codes, text in _TOKEN.findall(data):
            if row:
                x, y = int(column), int(row)
            elif not text:
                style = "" if codes in ("", "0") else f"{style};{codes}"
            else:
                skipped, new, width = self._changed(x, y, text, style)
                if new:
                    sent += [f"\x1b[{y};{x + skipped}H"] * (cursor != (x + skipped, y))
                    sent.append(_restyling(pen, style))
                    # Terminals disagree on how wide an emoji is: blank its cells, and move anew.
                    narrow = _NARROW.fullmatch(new)
                    sent.append(new if narrow else f"\x1b[{width}X{new}")
                    pen, cursor = style, (x + skipped + len(new), y) if narrow else None
                x += width
        return "".join([*sent, "\x1b[0m" * bool(pen), f"\x1b[{y};{x}H"])

    def _changed(self, x: int, y: int, text: str, style: str) -> tuple[int, str, int]:
        """Note a piece. Returns where its changed part starts, that part, and the whole width."""
        narrow = _NARROW.fullmatch(text)
        width = len(text) if narrow else cell_len(text)
        cells: list[object] = [(each, style) for each in text] if narrow else []
        cells = cells or [(text, style, place) for place in range(width)]
        line = self._shown[y]
        line += [None] * (x + width - len(line))
        before, line[x : x + width] = line[x : x + width], cells
        if before == cells:
            return 0, "", width
        if not narrow:
            del line[x + width :]  # it may have spilled over its neighbours
            return 0, text, width
        differing = [place for place in range(width) if before[place] != cells[place]]
        return differing[0], text[differing[0] : differing[-1] + 1], width


@lru_cache(1024)
def _restyling(old: str, new: str) -> str:
    """The code that changes the style. A colour that stays is left out: it is 17 bytes."""
    if old == new:
        return ""
    before, after = _COLOURED.fullmatch(old), _COLOURED.fullmatch(new)
    if not (before and after) or before[1] not in ("", after[1]):
        return f"\x1b[0{new}m"
    changed = (now for was, now in zip(before.groups(), after.groups(), strict=True) if now != was)
    return f"\x1b[{''.join(changed)[1:]}m"


class Link(LinuxDriver):
    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self.frames: Frames = self._app.frames  # type: ignore[attr-defined]
        self._drawn_at: object = None

    def write(self, data: str) -> None:
        # Between a resize and its new layout, frames of the old size can land anywhere.
        size = [screen.size for screen in self._app.screen_stack[-1:] if screen.size]
        if size and size != self._drawn_at:
            self._drawn_at = size
            self.frames.forget()
        super().write(self.frames.thin(data))

    def start_application_mode(self) -> None:
        self.frames.forget()
        super().start_application_mode()
