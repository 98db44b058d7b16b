"""Key bindings. Each is declared once, for the footer, the help and the command palette."""

from textual.binding import Binding


def key(keys: str, action: str, label: str = "", help: str = "") -> Binding:
    """A `label` shows in the footer, and `help` in the help and the palette.

    A slow link delivers keys in bursts. With priority, each has taken effect before the next is
    routed, so that the letters after `/` reach the filter. Text fields still get their letters.
    """
    return Binding(keys, action, label, show=bool(label), priority=True, tooltip=help)


_NAMES = {
    "escape": "esc",
    "slash": "/",
    "question_mark": "?",
    "plus": "+",
    "minus": "-",
    "colon": ":",
}


def name(binding: Binding) -> str:
    first = binding.key.partition(",")[0]
    return _NAMES.get(first, first.replace("ctrl+", "^"))
