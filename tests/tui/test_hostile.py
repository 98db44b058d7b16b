"""Markup, control codes, emoji and right-to-left text show as what they are."""

from rich.cells import cell_len

from tests.tui.user import opened

TEXT = "[bold]a[/] \\x1b]0;owned\\x07 👩‍💻 \\u202eשלום"
LABELS = "[/x]", "\\x1b[31m😀"
ERROR = "[/oops] \\x1b[2J 💥 שלום"


async def shows(user, *phrases):
    await user.sees(*phrases)
    assert not set(user.screen) & set("\x1b\x07\u202e")
    assert {cell_len(line) for line in user.screen.split("\n")} == {user.app.size.width}


async def test_in_runs_documents_and_errors(hostile):
    async with opened(hostile, (160, 40)) as user:
        await user.press("slash", "f", "a", "i", "l", "enter")
        await shows(user, "[b]odd.csv", ERROR)
        await user.press("l")
        await shows(user, "[/log] \\x1b]0;owned\\x07", "Traceback", ERROR)
        await user.press("3")
        await shows(user, "[b]odd.csv")
        await user.press("4", "m")
        await shows(user, TEXT, *LABELS)
        await user.press("shift+tab")
        await shows(user, "Confusion", *LABELS)
        await user.press("escape", "d")
        await shows(user, "Delete 1 run?", "[b]odd.csv")
        await user.press("n", "5")
        await shows(user, "[b]odd.csv")
        await user.press("8", "e")
        await user.paste("SELECT class, '\x1b[5m' AS \"[/i]\" FROM class_scores")
        await user.press("ctrl+r")
        await shows(user, "[/i]", "\\x1b[5m", *LABELS)


async def test_in_forms_previews_and_notices(hostile):
    async with opened(hostile, (160, 40)) as user:
        await user.press("1", "a")
        await user.paste("[/a]\x1b[2J")
        await shows(user, "[/a]\\x1b[2J", "There is no file")
        await user.press("ctrl+u")
        await user.paste(str(hostile.home.parent / "[b]odd.csv"))
        await shows(user, TEXT, *LABELS)
        await user.press("enter")
        await user.is_told("[b]odd.csv")
        await user.press("6", "down", "enter")
        await shows(user, "Classes", *LABELS)
        await user.press("b")
        await shows(user, TEXT)
