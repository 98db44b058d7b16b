from tests.tui.user import opened

COUNTING = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n{}) SELECT {} FROM n"


async def ask(user, query):
    await user.press("e", "f7")
    await user.paste(query)
    await user.pilot.press("ctrl+r")


async def test_the_schema_examples_and_history(finished):
    async with opened(finished) as user:
        await user.press("8", "enter")
        await user.sees("SELECT * FROM results", "6 rows.")
        await user.press("enter")
        await user.reads(r"n_documents +180")
        await user.press("escape", "x", "enter")
        await user.sees("2 rows.", "hashed")
    async with opened(finished) as user:
        await user.press("8", "h", "down", "enter")
        await user.sees("SELECT * FROM results", "6 rows.")


async def test_it_is_paged_cancellable_and_read_only(finished, sql):
    async with opened(finished) as user:
        await user.press("8")
        await ask(user, COUNTING.format(" WHERE i < 600", "i"))
        await user.sees("Rows 1 to 500")
        await user.press("n")
        await user.sees("Rows 501 to 600")
        await user.press("y", "down", "enter")
        assert user.app.clipboard.split() == ["i", *map(str, range(1, 601))]

        for leave_editor in (False, True):
            await ask(user, COUNTING.format("", "count(*)"))
            await user.sees("Running…")
            await user.pilot.press(*["tab"] * leave_editor, "escape")
            await user.sees("The query was cancelled.")
            await user.press(*["escape"] * (not leave_editor))

        await ask(user, "DELETE FROM run")
        await user.sees("read-only")
    assert sql(finished, "SELECT count(*) FROM runs") == [(6,)]
