"""New study."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import ClassVar

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical

from workbench.catalog.descriptions import Description
from workbench.catalog.manifest import Manifest
from workbench.catalog.options import Kind
from workbench.errors import InputError
from workbench.experiment.study import Study
from workbench.text import matcher
from workbench.tui.background import background, off_thread
from workbench.tui.keys import key
from workbench.tui.pages.page import FILTER, Page
from workbench.tui.study.draft import FLAGS, Draft, Outlook, outlook
from workbench.tui.study.offer import offered
from workbench.tui.study.picker import Picker
from workbench.tui.theme import ACCENT, BAD, BOLD, DIM, WARN
from workbench.tui.widgets.about import about
from workbench.tui.widgets.cells import Cell, text
from workbench.tui.widgets.grid import Grid
from workbench.tui.widgets.panel import Prose


@dataclass(frozen=True)
class Checked:
    manifest: Manifest
    offers: Mapping[Kind, Sequence[Description]]
    verdict: list[Cell]


class NewPage(Page[Checked]):
    """Pick data sets and vectorizers with space, and press r. Every combination is run.

    To compare settings of one method, press o on it once for each. Each picked preprocessor is
    a separate run; to chain them, type one with t, as in no-stop+stem.
    """

    BINDINGS: ClassVar = [
        key("space", "open", "Pick", "Pick or unpick the row"),
        key("r", "run", "Run", "Queue the study"),
        key("a", "add", "Add a file", "Add your own file or folder as a data set"),
        key("o", "options", "Options", "Set the options of the row"),
        key("b", "studies", "Studies", "Run a built-in study, or a study file"),
        key("s", "settings", "Settings", "Set the name, metric, seeds, workers and backend"),
        FILTER,
        key("t", "type", "Type", "Type a spec, a chain of preprocessors or a path"),
        key("d", "dry_run", "Dry run", "Read the data and show what would run"),
        key("y", "copy", "Copy", "Copy the equivalent command"),
        key("w", "save", "Save", "Save the study as a file"),
        key("left", "aside(-1)"),
        key("right", "aside(1)"),
    ]

    def __init__(self) -> None:
        super().__init__()
        self.pickers = {kind: Picker(kind) for kind in FLAGS}
        self._picker = self.pickers["dataset"]
        self._settings = Draft()
        self._manifest: Manifest | None = None

    @property
    def draft(self) -> Draft:
        picked = {kind: tuple(picker.picked) for kind, picker in self.pickers.items()}
        return replace(self._settings, picked=picked)

    def body(self) -> ComposeResult:
        datasets, vectorizers, *others = self.pickers.values()
        with Horizontal(id="pickers"):
            yield datasets
            yield vectorizers
            yield Vertical(*others)
        yield Prose(id="about")
        yield Prose(("Looking for plugins…", DIM), id="study")

    def read(self) -> Checked:
        manifest = self.client.manifest()
        offers = {kind: offered(self.client.workspace, manifest, kind) for kind in FLAGS}
        return Checked(manifest, offers, self._verdict(manifest, self.draft))

    def _verdict(self, manifest: Manifest, draft: Draft) -> list[Cell]:
        try:
            verdict = _summary(outlook(self.client, manifest, draft.study()))
        except InputError as error:
            started = draft.picked["dataset"] and draft.picked["vectorizer"]
            hint = "" if draft.picked["dataset"] else " Or press a to add your own file."
            return [(f"✗ {error}", BAD) if started else f"{error}{hint}"]
        return [*verdict, "\n", ("$ ", DIM), (draft.command(), ACCENT)]

    def show(self, state: Checked) -> None:
        self._manifest = state.manifest
        for kind, picker in self.pickers.items():
            filtered = picker is self._picker and self.words
            matches = matcher(self.words if filtered else "")
            picker.offer(state.offers[kind], matches, self.noted() if filtered else "")
        study = self.query_one("#study", Prose)
        study.entitle(f"Study {self._settings.name}".strip())
        study.say(*state.verdict)

    def on_descendant_focus(self) -> None:
        if isinstance(self.focused, Picker) and self.focused is not self._picker:
            self._picker = self.focused
            self._describe()
            if self.words:
                self.words = ""
                self.reload()

    def on_resize(self) -> None:
        self.call_later(self._describe)  # by then the page knows whether it is tall

    def on_grid_moved(self, event: Grid.Moved) -> None:
        if event.grid is self._picker:
            self._describe()

    def _describe(self) -> None:
        description, panel = self._picker.description, self.query_one("#about", Prose)
        blocks = about(description) if description else [text(self._picker.key or "")]
        panel.entitle(description.name if description else "")
        panel.show(*blocks[: None if self.has_class("-tall") else 1], top=0)

    @property
    def _focused(self) -> Picker:
        return self.focused if isinstance(self.focused, Picker) else self._picker

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "aside" or not self._filtered

    def action_aside(self, step: int) -> None:
        (self.focus_next if step > 0 else self.focus_previous)()

    async def action_open(self) -> None:
        self._focused.toggle()
        self.reload()

    def pick_dataset(self, name: str | None) -> None:
        if name:
            self.pickers["dataset"].pick(name)
            self.pickers["vectorizer"].focus()
            self.reload()

    async def action_add(self) -> None:
        from workbench.tui.dialogs.add_dataset import AddDataset

        await self.app.push_screen(AddDataset(self.client), self.pick_dataset)

    async def action_options(self) -> None:
        await self._edit(typed=False)

    async def action_type(self) -> None:
        await self._edit(typed=True)

    async def _edit(self, typed: bool) -> None:
        from workbench.tui.study.forms import options_form, spec_form

        picker = self._focused
        spec, description = picker.key or "", picker.description

        def pick(new: str | None) -> None:
            if new:
                picker.pick(new, instead_of="" if typed else spec)
                self.reload()

        if not self._manifest:
            return
        if typed or not description or (picker.kind == "preprocessor" and "+" in spec):
            await self.app.push_screen(spec_form(self._manifest, picker.kind, spec), pick)
        elif description.options:
            await self.app.push_screen(options_form(self._manifest, description, spec), pick)
        else:
            self.notify(f"{description.name} has no options.")

    async def action_settings(self) -> None:
        from workbench.tui.study.forms import settings_form

        def settle(settings: Draft | None) -> None:
            self._settings = settings or self._settings
            self.reload()

        await self.app.push_screen(settings_form(self._settings), settle)

    @background
    async def action_run(self) -> None:
        self._queue(await off_thread(self.draft.study))

    def _queue(self, study: Study | None) -> None:
        if study:
            self.workbench.queue(study, self._settings.placement)

    @background
    async def action_dry_run(self) -> None:
        from workbench.tui.study.launching import DryRun, preview

        study = await off_thread(self.draft.study)
        with self.workbench.busy("Planning") as progress:
            planned = await off_thread(self.client.plan, study, progress)
        dialog = DryRun("Dry run", *await off_thread(preview, self.client, planned))
        await self.app.push_screen(dialog, lambda agreed: self._queue(study if agreed else None))

    async def action_studies(self) -> None:
        from workbench import studies
        from workbench.tui.dialogs.dialog import Choose
        from workbench.tui.study.launching import Written, study_form

        async def narrow(name: str | None) -> None:
            if name is not None:
                form = study_form(self.client, name, known[name], self.draft.picked["dataset"])
                await self.app.push_screen(form, queue)

        def queue(written: Written | None) -> None:
            if written:
                self.workbench.queue(written[0], self._settings.placement, terms=written[1])

        known = await off_thread(studies.built_in) | {"": "A TOML file, such as one saved here."}
        names = sorted(known, key=lambda name: name != "recommend")
        choices = [(name, name or "a study file", known[name]) for name in names]
        await self.app.push_screen(Choose("Studies", choices).add_class("-broad"), narrow)

    @background
    async def action_copy(self) -> None:
        await off_thread(self.draft.study)
        self.copy(self.draft.command(), "the command")

    @background
    async def action_save(self) -> None:
        from workbench.tui.dialogs.files import Save

        content, name = await off_thread(self.draft.file), self._settings.name or "study"
        await self.app.push_screen(
            Save("Save the study", f"{name}.toml", {".toml": lambda: content})
        )


def _summary(outlook: Outlook) -> list[Cell]:
    return [(str(outlook), BOLD), *((f" Skipped: {why}", WARN) for why in outlook.skipped[:1])]
