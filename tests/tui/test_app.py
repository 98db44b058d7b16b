import subprocess
import sys

import pytest

from tests.tui.user import User, opened
from workbench.client import Client
from workbench.errors import InputError
from workbench.tui.app import Workbench

EMPTY_STATES = {
    "1": "Pick a data set",
    "2": "No runs yet. Press 1",
    "3": "Nothing has run yet. Press 1",
    "4": "No results yet. Press 1",
    "5": "No finished runs. Press 1",
    "6": "Press Enter for its figures",
    "7": "Words, hashed into columns.",
    "8": "Press x for examples",
}


async def test_every_empty_screen_says_what_to_do_and_has_help(empty):
    async with opened(empty, (80, 24)) as user:
        for digit, hint in EMPTY_STATES.items():
            await user.press(digit)
            await user.sees(hint)
            await user.press("question_mark")
            await user.sees(
                "─ Help ─", " ".join(type(user.app.screen_stack[0]).__doc__.split()[:3])
            )
            await user.press("escape")
    assert not empty.database.exists()


@pytest.mark.slow
async def test_no_key_breaks_an_empty_screen(empty):
    async with opened(empty, (80, 24)) as user:
        for digit in EMPTY_STATES:
            await user.press(digit)
            own = {binding.key.partition(",")[0] for binding in user.app.screen.commands()}
            # Moving comes last: further down are data sets that `f` would download.
            for key in [*sorted(own - {"p"} | {"enter"}), "down", "right", "G"]:
                await user.press(key, "escape")
                assert user.app.is_running and len(user.app.screen_stack) == 1, (digit, key)


async def test_the_palette_runs_a_screens_own_commands(finished):
    async with opened(finished) as user:
        await user.press("4", "colon", *"wrong")
        await user.sees("Mistakes: read the documents that the run got wrong")
        await user.press("enter")
        await user.sees("The most confident first")


async def test_the_keys_return_when_the_filter_is_left_by_tab(finished):
    async with opened(finished) as user:
        await user.press("7", "slash", "h")
        await user.sees("enter Keep")
        await user.press("tab")
        assert "r Reload" in user.screen


async def test_a_screen_built_out_of_sight_follows_a_new_size_and_theme(finished):
    async def drawn(size, theme, first_size):
        async with opened(finished, first_size) as user:
            await user.pilot.resize_terminal(*size)
            user.app.theme = theme
            await user.until(lambda: user.app.screen.outer_size == size)
            await user.press("1")
            return user.screen, user.app.focused.base.bgcolor

    screen, background = await drawn((160, 48), "textual-light", (80, 24))
    assert (screen, background) == await drawn((160, 48), "textual-light", (160, 48))
    assert min(background.triplet) > 200


async def test_a_damaged_database_is_one_message(workspace):
    workspace.database.write_text("not a database, though long enough to be taken for one" * 9)
    with Client(workspace) as client:
        app = Workbench(client)
        async with app.run_test() as pilot:
            await User(pilot).until(lambda: app.return_value)
    assert isinstance(app.return_value, InputError)
    assert "results.db cannot be read" in str(app.return_value)


TOUR = """
import asyncio, sys
from tests.tui.user import opened
from workbench.workspace import Workspace

async def tour():
    async with opened(Workspace.locate()) as user:
        await user.press("1", "space", "tab", "space", "3", "4", "m", "5", "6", "enter", "7", "8")
        await user.press("6")
        await user.sees("Audit")

asyncio.run(tour())
print(*sys.modules)
"""


def test_the_app_imports_nothing_heavy(finished, pytestconfig):
    loaded = subprocess.check_output([sys.executable, "-c", TOUR], cwd=pytestconfig.rootpath)
    heavy = {"tensorflow", "keras", "gensim", "sklearn", "nltk", "numba", "scipy", "matplotlib"}
    modules = set(loaded.decode().split())
    assert "workbench.tui.pages.compare" in modules
    assert not heavy & modules
