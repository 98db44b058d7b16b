"""Adding a file as a data set, with a preview of its columns."""

import os
import re
from pathlib import Path

from textual.app import ComposeResult
from textual.widgets import Input

from workbench.analysis.tables import Table
from workbench.client import Client, datasets
from workbench.errors import InputError
from workbench.text import one_line
from workbench.tui.background import EXPECTED, background, off_thread
from workbench.tui.dialogs.files import Paths
from workbench.tui.dialogs.form import Field, Form, Values
from workbench.tui.widgets.choices import Choices
from workbench.tui.widgets.grid import Grid
from workbench.tui.widgets.sheet import Sheet

_UNSET = {"text": "detect", "label": "detect", "group": "none"}
_NO_PREVIEW = "The file's first rows will show here."
_FIELDS = [
    Field(
        "path",
        help="CSV, TSV, xlsx, JSON, Parquet, or a folder for each class. Options may follow "
        "(a.csv:encoding=cp1252). The right arrow completes.",
        placeholder="reviews.csv",
        suggester=Paths(),
    ),
    Field("name", help="What you will call it. The file stays where it is."),
    Field("text", "detect", "The column of texts. Choose with the arrows.", ["detect"]),
    Field("label", "detect", "The column of labels. Choose with the arrows.", ["detect"]),
    Field("group", "none", "A column, such as the author, to keep in one fold.", ["none"]),
]


class AddDataset(Form[str]):
    """Its result is the new data set's name."""

    def __init__(self, client: Client) -> None:
        super().__init__("Add a data set", _FIELDS, self._plausible)
        self._client = client
        self._preview = Grid(id="preview", empty=_NO_PREVIEW, inert=True)

    def below_fields(self) -> ComposeResult:
        yield self._preview

    def _plausible(self, values: Values) -> tuple[str, str]:
        if not values["path"]:
            raise InputError("Type the path of a file or folder on this host.")
        if not _place(values["path"]).exists():
            raise InputError(f"There is no file or folder {_place(values['path']).absolute()}.")
        name = values["name"] or _name_for(values["path"])
        return name, f"Enter reads it, and adds it as {name}."

    def on_input_changed(self, event: Input.Changed) -> None:
        if event.input is self.fields["path"]:
            self._look(event.value.strip())

    @background
    async def _look(self, path: str) -> None:
        def first_rows() -> Table:
            is_file = _place(path).is_file()
            return Table(*datasets.preview(self._client, path)) if is_file else Table([], [])

        try:
            table, self._preview.empty = await off_thread(first_rows), _NO_PREVIEW
        except EXPECTED as error:
            table, self._preview.empty = Table([], []), one_line(str(error))
        self._preview.show(Sheet.of(table))
        for name, field in self.fields.items():
            if isinstance(field, Choices):
                field.offer(list(dict.fromkeys([_UNSET[name], *table.columns])))
            elif name == "name":
                field.placeholder = one_line(_name_for(path))

    async def accepted(self, result: str) -> None:
        values = self.values
        chosen = {name: self.fields[name].value for name in _UNSET if values[name] != _UNSET[name]}
        self.judge("Reading…", good=True)
        try:
            card = await off_thread(datasets.add, self._client, result, values["path"], chosen)
        except EXPECTED as error:
            self.judge(str(error), good=False)
            return
        dropped = (f"Left out {count:,}: {why}." for why, count in card.dropped.items())
        self.app.notify(
            " ".join([f"Added {result}: {datasets.size(card)}.", *card.notes, *dropped]), timeout=8
        )
        self.dismiss(result)


def _place(typed: str) -> Path:
    """The path, without any options after it."""
    return Path(os.path.expanduser(re.split(r":\w+=", typed)[0]))  # noqa: PTH111 (it never raises)


def _name_for(path: str) -> str:
    return re.sub(r"[^\w-]+", "-", _place(path).name.partition(".")[0]).strip("-")
