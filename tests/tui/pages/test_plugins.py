from tests.tui.user import opened


async def test_a_broken_plugin_is_listed_and_reloaded_once_mended(empty):
    path = empty.plugins / "toys.py"
    sound = path.read_text()
    path.write_text("raise RuntimeError('[/half] written')\n")
    async with opened(empty) as user:
        await user.press("7")
        await user.sees("✗ error", "[/half] written", "bow")
        path.write_text(sound)
        await user.press("r")
        await user.is_told("with 0 errors")
        await user.press("slash", "h", "a", "s", "h", "e", "d", "enter")
        await user.reads(r"size +64 +How many columns")
        await user.reads(r"version +[0-9a-f]{6}")
        assert "✗ error" not in user.screen
