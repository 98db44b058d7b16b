"""A zip of fitted components, with the files that they read and the workspace code that they need.

    about.json     what it is; can be read without running anything
    value.pickle   the components
    files/...      each file under its absolute path, so that neighbours stay neighbours

Workspace plugins travel as source. Pickling them by value would lose what a method imports when
it runs, and would tie the file to one version of Python.
"""

import json
import os
import pickle
import sys
import weakref
from collections.abc import Iterable, Iterator, Mapping
from importlib import import_module
from pathlib import Path
from shutil import rmtree
from tempfile import mkdtemp
from types import ModuleType
from typing import IO, Any
from zipfile import BadZipFile, ZipFile

import cloudpickle

from workbench.api import Component
from workbench.api.component import Context, declared_options
from workbench.catalog import discovery, local
from workbench.catalog.stamps import walk
from workbench.errors import InputError, PluginError
from workbench.workspace import replacing

FORMAT = 1


def save(path: Path, about: Mapping[str, Any], value: Any, components: Iterable[Component]) -> None:
    """Write `value`, which holds these components."""
    family = [each for component in components for each in _family(component)]
    context = Context()
    with context.active():
        files = {file for each in family for root in each.pack() for file in walk(Path(root))}
    plugins = getattr(sys.modules.get(local.PACKAGE), "__path__", [None])[0]
    for cls in {type(each) for each in family if _is_local(type(each).__module__)}:
        files.update(file for file in discovery.code_of(cls).files if file.is_relative_to(plugins))
    files = {_absolute(file) for file in files}
    fetched = {name: file for name, file in context.fetched.items() if file in files}
    with replacing(path) as draft, ZipFile(draft, "w", strict_timestamps=False) as archive:
        header = {"format": FORMAT, "plugins": plugins, **about}
        archive.writestr("about.json", json.dumps(header, indent=2))
        with archive.open("value.pickle", "w", force_zip64=True) as stream:
            try:
                _Packer(stream, files, family).dump((value, fetched))
            except (TypeError, pickle.PicklingError) as error:
                raise PluginError(
                    f"The fitted model cannot be saved: {error}. Keep open files, locks and "
                    "sessions out of a plugin's attributes, or drop them in __getstate__."
                ) from None
        for file in sorted(files):
            archive.write(file, f"files{file}")


class Archive:
    """A saved file, opened. Its files stay unpacked for as long as this object lives."""

    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            with ZipFile(path) as archive:
                self.about: dict[str, Any] = json.loads(archive.read("about.json"))
        except (BadZipFile, KeyError, ValueError, IsADirectoryError):
            raise InputError(f"{path} is not a whole file from `workbench export`.") from None
        if self.about.pop("format", None) != FORMAT:
            raise InputError(f"{path} is from another version of workbench. Export it again.")
        self._plugins = self.about.pop("plugins")
        self.fetched: dict[str, Path] = {}

    def load(self) -> Any:
        """The saved value. This runs whatever code the file holds."""
        folder = Path(mkdtemp(prefix="workbench-model-"))
        package = f"{local.PACKAGE}_{os.urandom(6).hex()}"  # apart from the workspace's own
        weakref.finalize(self, _discard, folder, package, os.getpid())
        if self._plugins:
            local.mount(folder / f"files{self._plugins}", package)
        try:
            with ZipFile(self.path) as archive:
                archive.extractall(folder, [n for n in archive.namelist() if n.startswith("files")])
                with archive.open("value.pickle") as stream:
                    value, self.fetched = _Unpacker(stream, folder, package).load()
                    stream.read()  # the checksum is tested at the end
        except (BadZipFile, pickle.UnpicklingError):
            raise InputError(f"{self.path} is damaged. Copy or export it again.") from None
        except ModuleNotFoundError as error:
            raise InputError(
                f"{self.path} needs the Python module {error.name}. Install its package."
            ) from error
        return value


class _Packer(cloudpickle.Pickler):
    """Writes a reference in place of each path that leads to a packed file."""

    def __init__(self, stream: IO[bytes], files: set[Path], family: list[Component]) -> None:
        super().__init__(stream, protocol=5)
        self._places = {place for file in files for place in (file, *file.parents)}
        self._locations = {id(v) for each in family for v in _options(each, "location") if v}

    def persistent_id(self, value: Any) -> tuple[str, str] | None:
        if isinstance(value, Path) or id(value) in self._locations:
            place = _absolute(value)
            if place in self._places:
                return "path" if isinstance(value, Path) else "location", str(place)
        if isinstance(value, ModuleType) and _is_local(value.__name__):
            return "module", value.__name__
        return None


class _Unpacker(pickle.Unpickler):
    def __init__(self, stream: IO[bytes], folder: Path, package: str) -> None:
        super().__init__(stream)
        self._folder, self._package = folder, package

    def persistent_load(self, reference: tuple[str, str]) -> Any:
        kind, name = reference
        if kind == "module":
            return import_module(self._renamed(name))
        place = self._folder / f"files{name}"
        return place if kind == "path" else str(place)

    def find_class(self, module: str, name: str) -> Any:
        return super().find_class(self._renamed(module), name)

    def _renamed(self, module: str) -> str:
        return self._package + module.removeprefix(local.PACKAGE) if _is_local(module) else module


def _family(component: Component) -> Iterator[Component]:
    yield component
    for nested in _options(component, "preprocessor", "vectorizer", "evaluator"):
        if isinstance(nested, Component):
            yield from _family(nested)


def _options(component: Component, *types: str) -> Iterator[Any]:
    for name, option in declared_options(type(component)).items():
        if option.type in types and (value := getattr(component, name)) is not None:
            yield from value if option.many else [value]


def _is_local(module: str) -> bool:
    return module.partition(".")[0] == local.PACKAGE


def _absolute(path: str | Path) -> Path:
    return Path(os.path.abspath(path))  # noqa: PTH100 (a link keeps its name, and `..` goes)


def _discard(folder: Path, package: str, owner: int) -> None:
    if os.getpid() == owner:  # not when a forked child ends
        local.unmount(package)
        rmtree(folder, ignore_errors=True)
