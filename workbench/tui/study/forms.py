"""The forms of the New screen. A component's is generated from its options."""

from dataclasses import replace
from typing import Any

from workbench.catalog import specs
from workbench.catalog.descriptions import Description
from workbench.catalog.manifest import Manifest, chain_spec
from workbench.catalog.options import Kind, Option
from workbench.experiment.plan import METRICS
from workbench.tui.dialogs.files import Paths
from workbench.tui.dialogs.form import Field, Form, Values
from workbench.tui.study.draft import Draft
from workbench.tui.widgets.about import default

_EXAMPLES = {
    "dataset": "A name or a path, with options: reviews.csv:text=body,label=stars",
    "preprocessor": "Steps joined by +, as in no-stop+stem",
}
_SEEDS = Option("seeds", "int", many=True, ge=0, lt=2**31)
_WORKERS = Option("workers", "int", ge=1, le=4096)


def canonical(manifest: Manifest, kind: Kind, spec: str) -> str:
    if kind == "preprocessor":
        return chain_spec(manifest.chain(spec)).removeprefix("basic+")
    return manifest.choose(kind, spec).spec


def spec_form(manifest: Manifest, kind: Kind, spec: str) -> Form[str]:
    def check(values: Values) -> tuple[str, str]:
        found = canonical(manifest, kind, values["spec"])
        return found, found

    about = _EXAMPLES.get(kind, "A name, with any options: name:option=value,option=value")
    field = Field("spec", spec, about, suggester=Paths() if kind == "dataset" else None)
    return Form(f"Type a {kind.replace('dataset', 'data set')}", [field], check)


def options_form(manifest: Manifest, description: Description, spec: str) -> Form[str]:
    """An empty field stands for the option's default."""
    options, (_, written) = description.options, specs.parse(spec)

    def check(values: Values) -> tuple[str, str]:
        given = {name: _written(options[name], value) for name, value in values.items() if value}
        found = canonical(manifest, description.kind, specs.write(description.name, given))
        return found, found

    fields = [_field(option, written.get(name, "")) for name, option in options.items()]
    return Form(f"Options of {description.name}", fields, check)


def settings_form(draft: Draft) -> Form[Draft]:
    def check(values: Values) -> tuple[Draft, str]:
        seeds = _SEEDS.read("+".join(values["seeds"].replace(",", " ").split()) or "0")
        metric, backend = (
            None if values[n] == "auto" else values[n] for n in ("metric", "backend")
        )
        where: dict[str, Any] = {"backend": backend}
        where["workers"] = _WORKERS.read(values["workers"]) if values["workers"] else None
        placement = replace(draft.placement, **where)
        seeds = tuple(dict.fromkeys(seeds))
        return Draft(draft.picked, values["name"], metric, seeds, placement), ""

    fields = [
        Field("name", draft.name, "Lists these runs as a study.", placeholder="none"),
        Field(
            "metric",
            draft.metric or "auto",
            "With auto: accuracy, or macro-F1 where the classes are skewed.",
            ("auto", *METRICS),
        ),
        Field("seeds", " ".join(map(str, draft.seeds)), "One run for each, as in: 0 1 2"),
        _workers(draft.placement.workers),
        Field(
            "backend",
            draft.placement.backend or "auto",
            "On this host, or as Slurm jobs. With auto, the workspace's settings decide.",
            ("auto", "local", "slurm"),
        ),
    ]
    return Form("Settings of the study", fields, check)


def workers_form(workers: int | None) -> Form[int]:
    """Its result is 0 for all the cores."""

    def check(values: Values) -> tuple[int, str]:
        return _WORKERS.read(values["workers"]) if values["workers"] else 0, ""

    return Form("Workers on this host", [_workers(workers)], check)


def _workers(workers: int | None) -> Field:
    every = "all the cores that you may use"
    return Field("workers", str(workers or ""), "How many folds run at a time.", placeholder=every)


def _field(option: Option, written: str) -> Field:
    values = (False, True) if option.type == "bool" else option.choices
    if values and not (option.many or option.required):
        choices = [*map(option.write, values), *["none"] * option.nullable]
        return Field(option.name, written or default(option), option.help, choices)
    about = option.help + " Join several with +." * option.many
    value = written if option.many else specs.unnest(written)
    suggester = Paths() if option.type in ("path", "location") else None
    return Field(option.name, value, about, placeholder=default(option), suggester=suggester)


def _written(option: Option, typed: str) -> str:
    """In a form, a comma or a bracket needs no quotes."""
    if option.many or option.type in ("int", "float") or (option.nullable and typed == "none"):
        return typed
    return specs.nest(typed) if option.nested else specs.quote(typed)
