"""Asking for a path, and saving text there."""

import os
from collections.abc import Callable, Mapping
from pathlib import Path

from textual.suggester import Suggester

from workbench.errors import InputError
from workbench.text import printable
from workbench.tui.background import EXPECTED, off_thread
from workbench.tui.dialogs.form import Field, Form, Values


class Paths(Suggester):
    """Suggests the first file that starts so. The right arrow accepts."""

    def __init__(self) -> None:
        super().__init__(use_cache=False, case_sensitive=True)

    async def get_suggestion(self, value: str) -> str | None:
        return await off_thread(_completed, value)


def _completed(typed: str) -> str | None:
    start = typed.rpartition("/")[2]
    try:
        folder = Path(typed.removesuffix(start)).expanduser()
        found = min(path for path in folder.iterdir() if path.name.startswith(start))
        rest = found.name.removeprefix(start) + "/" * found.is_dir()
    except (OSError, ValueError, RuntimeError):
        return None
    return typed + rest if printable(rest) == rest else None


class Save(Form[Path]):
    def __init__(self, title: str, name: str, writers: Mapping[str, Callable[[], str]]) -> None:
        """`writers` give the text for each file extension."""
        self._writers = writers
        about = f"On this host. It ends in {' or '.join(writers)}."
        fields = [
            Field("file", name, about),
            Field("replace", "no", "If it exists.", ("no", "yes")),
        ]
        super().__init__(title, fields, self._place)

    def _place(self, values: Values) -> tuple[Path, str]:
        path = Path(os.path.expanduser(values["file"])).absolute()  # noqa: PTH111 (it never raises)
        if path.suffix not in self._writers:
            raise InputError(f"End the name in {' or '.join(self._writers)}.")
        if not path.parent.is_dir():
            raise InputError(f"There is no folder {path.parent}.")
        if path.exists() and values["replace"] == "no":
            raise InputError(f"{path} exists. Choose another name, or set replace to yes.")
        return path, str(path)

    async def accepted(self, result: Path) -> None:
        try:
            await off_thread(lambda: result.write_text(self._writers[result.suffix](), "utf-8"))
        except EXPECTED as error:
            self.judge(str(error), good=False)
        else:
            self.app.notify(f"Saved {result}.")
            self.dismiss(result)
