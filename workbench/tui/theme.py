"""Colours. Text names only the terminal's own sixteen, and each theme gives them its values."""

from rich.terminal_theme import TerminalTheme
from textual.theme import BUILTIN_THEMES, Theme

DIM, BOLD, ACCENT, GOOD, WARN, BAD = "dim", "bold", "cyan", "green", "yellow", "red"
SERIES = ("cyan", "yellow", "magenta", "green", "red", "blue")

_SHADES = ("14171f", "f07178", "9ece6a", "e5b567", "7aa2f7", "c099ff", "5fcfe0", "d4d9e6")
_COLOURS = [(r, g, b) for shade in _SHADES for r, g, b in [bytes.fromhex(shade)]]
ANSI = TerminalTheme(_COLOURS[0], _COLOURS[7], _COLOURS, [(110, 118, 140), *_COLOURS[1:]])

FULL = Theme(
    name="workbench",
    background="#14171f",
    surface="#1b1f2a",
    panel="#262c3b",
    foreground="#d4d9e6",
    primary="#5fcfe0",
    secondary="#7aa2f7",
    accent="#e5b567",
    success="#9ece6a",
    warning="#e5b567",
    error="#f07178",
    variables={"border-blurred": "#3a4257", "scrollbar": "#3a4257"},
)
PLAIN = BUILTIN_THEMES["ansi-dark"]
"""For sixteen colours or none: the terminal's own background, with reverse video as the cursor."""

_HEAT = ("#2b2f55", "#2c4468", "#265a70", "#20706e", "#2b8462", "#47964f")
_ALARM = ("#33232d", "#542b37", "#7a3341", "#a33d4b")
_PLAIN_HEAT = (BAD, WARN, GOOD)


def alarm(share: float, plain: bool) -> str:
    """The style of a number of mistakes that is `share` of the greatest."""
    if plain:
        return BAD if share > 0.5 else WARN
    return f"#ffffff on {_ALARM[min(int(share * len(_ALARM)), len(_ALARM) - 1)]}"


def heat(share: float, plain: bool) -> str:
    """The style of a number that is `share` of the way from the worst to the best."""
    ramp = _PLAIN_HEAT if plain else _HEAT
    colour = ramp[min(int(share * len(ramp)), len(ramp) - 1)]
    return colour if plain else f"#ffffff on {colour}"
