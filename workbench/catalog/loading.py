"""From a spec to a live component. This imports plugins, so clients leave it to a child."""

from typing import Any

from workbench.api import Component
from workbench.catalog import discovery, local
from workbench.catalog.descriptions import Choice, Source
from workbench.catalog.manifest import Manifest
from workbench.catalog.options import Kind
from workbench.workspace import Workspace

_imported: dict[Source, str] = {}


def instantiate(choice: Choice) -> Any:
    """A new, unfitted component, with the seed of the active context."""
    description = choice.description
    classes, _ = discovery.load(description.source)
    component: Component = classes[description.kind, description.plugin](
        **choice.options(instantiate)
    )
    vars(component)["name"] = description.name  # a catalogue entry's, not its reader's
    return component


def build(kind: Kind, spec: str, workspace: Workspace | None = None) -> Any:
    return instantiate(refreshed(workspace).choose(kind, spec))


def refreshed(workspace: Workspace | None = None) -> Manifest:
    """The manifest, for a long-lived process: edited workspace plugins will be imported again."""
    manifest = Manifest.load(workspace or Workspace.locate())
    stamps = {source: stamp for source, stamp in manifest.stamps.items() if source.is_file}
    if stamps != _imported:
        local.unmount()
        discovery.load.cache_clear()
        _imported.clear()
        _imported.update(stamps)
    return manifest
