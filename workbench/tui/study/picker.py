"""The list from which components of one kind are picked."""

from collections.abc import Callable, Sequence

from workbench.analysis.matrix import short
from workbench.catalog.descriptions import Description
from workbench.catalog.options import Kind
from workbench.experiment.study import Recipe
from workbench.tui.theme import BOLD, DIM, GOOD, WARN
from workbench.tui.widgets.grid import Grid
from workbench.tui.widgets.sheet import Column, Row, Sheet


class Picker(Grid):
    """Its rows are specs: each plugin by name, and under it any variants with options set."""

    def __init__(self, kind: Kind) -> None:
        self.kind = kind
        self._name_of_kind = f"{kind.replace('dataset', 'data set').capitalize()}s"
        super().__init__(self._name_of_kind, id=kind, empty="Looking…")
        default = getattr(Recipe, kind, None)
        self.picked: list[str] = [default] if default else []
        self.descriptions: dict[str, Description] = {}
        self._variants: list[str] = []
        self._matches: Callable[..., bool] = lambda *_: True
        self._filter = ""

    @property
    def description(self) -> Description | None:
        return self.descriptions.get(_plugin(self.key or ""))

    def offer(
        self, offered: Sequence[Description], matches: Callable[..., bool], note: str
    ) -> None:
        self.descriptions = {description.name: description for description in offered}
        self._matches, self._filter, self.empty = matches, note, "None"
        self._list()

    def toggle(self) -> None:
        if self.key in self.picked:
            self.picked.remove(self.key)
        elif self.key:
            self.picked.append(self.key)
        self._list()

    def pick(self, spec: str, instead_of: str = "") -> None:
        for specs in (self.picked, self._variants):
            specs[:] = [each for each in specs if each not in (spec, instead_of)] + [spec]
        self._list()
        self.go(self.sheet.places.get(spec, self.row))

    def _list(self) -> None:
        places = {name: place for place, name in enumerate(self.descriptions)}
        specs = dict.fromkeys([*self.descriptions, *self._variants, *self.picked])
        rows = []
        for spec in sorted(specs, key=lambda spec: places.get(_plugin(spec), -1)):
            description = self.descriptions.get(spec)
            about = (description.summary, DIM) if description else ""
            if description and description.missing:
                about = ("Not installed", WARN)
            name = short(spec) if self.kind == "dataset" else spec
            box = (
                [("[x] ", GOOD), (name, BOLD)]
                if spec in self.picked
                else [("[ ] ", DIM), (name, "")]
            )
            if self._matches(spec, description.summary if description else ""):
                rows.append(Row(spec, [box, about]))
        self.show(Sheet([Column(least=24), Column(least=22, optional=1)], rows))
        self.entitle(
            self._name_of_kind + f" ({len(self.picked)})" * bool(self.picked), self._filter
        )


def _plugin(spec: str) -> str:
    return spec.partition(":")[0]
