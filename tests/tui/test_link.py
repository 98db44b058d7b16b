import pyte
from hypothesis import given, settings
from hypothesis import strategies as st

from workbench.tui.link import Frames

STYLES = ["", "1", "7;31"] + [
    f"{attributes}38;{ink};48;{paper}"
    for attributes in ("", "1;", "7;")
    for ink, paper in (("2;1;2;3", "2;4;5;6"), ("5;9", "2;4;5;6"), ("5;9", "5;12"))
]
piece = st.tuples(st.sampled_from(STYLES), st.text("ab ─é字ש", min_size=1, max_size=4))
line = st.tuples(st.integers(1, 2), st.lists(piece, min_size=1, max_size=3))


def frame(lines):
    """As Textual writes one: whole lines, each piece with its own style."""
    return "\n".join(
        f"\x1b[{y};1H"
        + "".join(f"\x1b[{style}m{text}\x1b[0m" if style else text for style, text in pieces)
        + " " * 8
        for y, pieces in lines
    )


def shown(data):
    screen = pyte.Screen(40, 3)
    pyte.Stream(screen).feed(data)
    return [[screen.buffer[y][x] for x in range(40)] for y in range(3)], screen.cursor.attrs


@settings(max_examples=150)
@given(st.lists(st.lists(line, min_size=1, max_size=2), min_size=2, max_size=4))
def test_the_terminal_shows_the_same(updates):
    whole, frames = list(map(frame, updates)), Frames()
    assert shown("".join(map(frames.thin, whole))) == shown("".join(whole))


def test_only_the_changed_digit_is_sent_until_the_screen_is_in_doubt():
    frames = Frames()
    before, after = (frame([(1, [("1", "accuracy "), ("32", n)])]) for n in ("81.5", "81.7"))
    frames.thin(before)
    assert frames.thin(after) == "\x1b[1;13H\x1b[0;32m7\x1b[0m\x1b[1;22H"
    assert frames.thin("\x1b[?2026h") == "\x1b[?2026h"
    assert "accuracy" not in frames.thin(after)
    assert frames.thin(unknown := "\x1b[1;1H\x1b[2K") == unknown
    assert "accuracy" in frames.thin(after)
