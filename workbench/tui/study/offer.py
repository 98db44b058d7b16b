"""The order in which components are listed."""

from contextlib import suppress

from workbench.catalog import catalogue
from workbench.catalog.descriptions import Description
from workbench.catalog.manifest import Manifest
from workbench.catalog.options import Kind
from workbench.errors import InputError
from workbench.workspace import Workspace


def offered(workspace: Workspace, manifest: Manifest, kind: Kind) -> list[Description]:
    """The user's own come first."""
    added = {}
    with suppress(InputError):  # Plugins lists a broken catalogue with its error
        added = catalogue.section(workspace.catalogue, "datasets") if kind == "dataset" else {}
    return sorted(
        manifest.of_kind(kind), key=lambda d: d.source.label == "built-in" and d.name not in added
    )
