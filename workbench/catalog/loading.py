"""From a spec to a live component. This imports plugins, so clients leave it to a child."""

from typing import Any

from workbench.api import Component
from workbench.catalog import discovery
from workbench.catalog.descriptions import Choice
from workbench.catalog.manifest import Manifest
from workbench.catalog.options import Kind
from workbench.workspace import Workspace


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
    return instantiate(Manifest.load(workspace or Workspace.locate()).choose(kind, spec))
