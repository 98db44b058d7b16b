"""Writing a new plugin from a template, as a workspace file or an installable package."""

import re
from pathlib import Path

from workbench.catalog.manifest import Manifest
from workbench.catalog.options import Kind
from workbench.errors import InputError
from workbench.workspace import Workspace

_NAME = re.compile(r"[A-Za-z][A-Za-z0-9]*(?:[-_][A-Za-z0-9]+)*")
_PYPROJECT = """\
[build-system]
requires = ["setuptools>=77"]
build-backend = "setuptools.build_meta"

[project]
name = "workbench-{name}"
version = "0.1.0"
requires-python = ">=3.11"
dependencies = ["docvec-workbench"]

[project.entry-points.workbench]
{name} = "{module}"
"""
_TEST = """\
from workbench.testing import check_plugin
from {module} import {cls}


def test_keeps_the_contract():
    check_plugin({cls})
"""


def new_file(name: str, kind: Kind, workspace: Workspace, manifest: Manifest) -> Path:
    source = _source(name, kind, manifest)
    path = _unused(workspace.plugins / f"{name.replace('-', '_')}.py")
    workspace.create()
    path.write_text(source, "utf-8")
    return path


def new_package(name: str, kind: Kind, parent: Path, manifest: Manifest) -> Path:
    """The folder `workbench-NAME`, ready for `pip install`."""
    source = _source(name, kind, manifest)
    folder, module = _unused(parent / f"workbench-{name}"), f"workbench_{name.replace('-', '_')}"
    if module in ("workbench_plugins", "workbench_local"):
        raise InputError(f"The package {module} is the workbench's own. Choose another name.")
    files = {
        "pyproject.toml": _PYPROJECT.format(name=name, module=module),
        f"src/{module}/__init__.py": source,
        f"tests/test_{module}.py": _TEST.format(module=module, cls=_class_name(name, kind)),
    }
    for place, text in files.items():
        (folder / place).parent.mkdir(parents=True, exist_ok=True)
        (folder / place).write_text(text, "utf-8")
    return folder


def _source(name: str, kind: Kind, manifest: Manifest) -> str:
    if not _NAME.fullmatch(name):
        raise InputError(
            f'"{name}" cannot be a name. Use letters, digits and dashes, as in my-idea.'
        )
    if taken := manifest.descriptions.get((kind, name)):
        raise InputError(f'The {kind} "{name}" is in {taken.origin}. Choose another name.')
    template = Path(__file__).with_name("templates").joinpath(f"{kind}.py").read_text("utf-8")
    names = {"Template": _class_name(name, kind), "template": name}
    return re.sub("[Tt]emplate", lambda found: names[found[0]], template)


def _class_name(name: str, kind: Kind) -> str:
    """With the kind at its end, it is neither a keyword nor a name that the template imports."""
    return "".join(part.capitalize() for part in (*re.split("[-_]", name), kind))


def _unused(path: Path) -> Path:
    if path.exists():
        raise InputError(f"{path} already exists. Edit it, or choose another name.")
    return path
