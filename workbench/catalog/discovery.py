"""Importing plugins and describing them. This runs in child processes, never in a client."""

import inspect
import sys
import traceback
from functools import cache
from importlib import import_module, metadata, util
from pathlib import Path
from typing import Any

import pluggy

from workbench.api import Component, Evaluator, Tokenizer, Vectorizer, hooks
from workbench.api.component import declared_options
from workbench.catalog import local, manifest, versions
from workbench.catalog.descriptions import Description, Problem, Report, Source
from workbench.catalog.options import Kind
from workbench.catalog.stamps import stamp
from workbench.errors import PluginError
from workbench.experiment.cache import Cache
from workbench.workspace import Workspace

_KINDS: tuple[Kind, ...] = ("dataset", "preprocessor", "vectorizer", "evaluator")
Classes = dict[tuple[Kind, str], type[Component]]


def entry_points() -> list[Source]:
    """The installed sources, the built-in ones first."""
    found = {
        Source(point.value, "built-in" if package == "docvec-workbench" else package)
        for point in metadata.entry_points(group="workbench")
        for package in [point.dist.name if point.dist else point.name]
    }
    return sorted(found, key=lambda source: (source.label != "built-in", source.target))


@cache
def load(source: Source) -> tuple[Classes, list[Problem]]:
    """Import one source and call its hooks. A bad class spoils only itself."""
    plugin = _import(source)
    if source == manifest.PROTOCOLS:
        return {(cls.kind, cls.name): cls for cls in plugin.PROTOCOLS}, []
    manager = pluggy.PluginManager("workbench")
    manager.add_hookspecs(hooks)
    manager.register(plugin)
    manager.check_pending()
    classes: Classes = {}
    problems: list[Problem] = []
    for kind in _KINDS:
        offered: list[Any] = []
        getattr(manager.hook, f"register_{kind}s")(register=offered.append)
        for cls in offered:
            try:
                _check(cls, kind, classes)
                classes[kind, cls.name] = cls
            except (TypeError, ValueError, NameError) as error:
                problems.append(Problem(source.target, str(error), getattr(cls, "name", "")))
    if not (classes or problems):
        problems.append(Problem(source.target, manifest.REGISTERS_NOTHING))
    return classes, problems


def describe(source: Source) -> Report:
    before = set(sys.modules)
    descriptions: list[Description] = []
    own = [source.target] if source.is_file else []
    files, as_imported, lasting = set(own), stamp(own), True
    try:
        classes, problems = load(source)
        for cls in classes.values():
            code = code_of(cls, source)
            descriptions.append(_description(cls, source, code))
            files.update(map(str, code.files | code.absent))
    except BaseException as error:  # a plugin may even call sys.exit()
        problems = [Problem(source.target, _explained(error, source))]
        lasting = not isinstance(error, MemoryError | KeyboardInterrupt)
        files.update(frame.filename for frame in traceback.extract_tb(error.__traceback__))
        files.update(str(getattr(error, place, "")) for place in ("filename", "path"))
        if source.is_file:  # the cure may be a neighbour that is yet to be written
            files.add(str(Path(source.target).parent))
    root = _root(source)
    for name, module in list(sys.modules.items()):
        if name == root or (name not in before and _top(name) == _top(root)):
            files.add(getattr(module, "__file__", None) or source.target)
    watched = tuple(sorted(file for file in files if file.startswith("/")))
    stamped = stamp(watched)
    if not lasting or stamp(own) != as_imported:  # saved again during a slow import
        stamped = manifest.TRY_AGAIN
    return Report(tuple(descriptions), tuple(problems), watched, stamped)


def code_of(cls: type, source: Source | None = None) -> versions.Code:
    """Where the class and its bases are written, and all that those files import."""
    tops = _top(cls.__module__), versions.BUILT_IN
    modules = {base.__module__ for base in cls.__mro__ if _top(base.__module__) in tops}
    modules = {name for name in modules if not name.startswith("workbench.api")}
    # A class that a function made takes its settings from the file that registers it.
    made = getattr(sys.modules[cls.__module__], cls.__name__, None) is not cls
    if source and (made or source.is_file):
        modules.add(_root(source))
    return versions.code_of(modules, _distributions)


def _root(source: Source) -> str:
    if source.is_file:
        return local.module_name(Path(source.target))
    return source.target.partition(":")[0]


def _top(module: str) -> str:
    return module.partition(".")[0]


def _import(source: Source) -> Any:
    if not source.is_file:
        return metadata.EntryPoint("", source.target, "workbench").load()
    local.mount(Path(source.target).parent)
    return import_module(_root(source))


def _explained(error: BaseException, source: Source) -> str:
    message = str(PluginError.of(error))
    name = error.name if isinstance(error, ModuleNotFoundError) else None
    if source.is_file and name and Path(source.target).with_name(f"{name}.py").exists():
        return f"{message}. Import a neighbouring file as: from . import {name}"
    return message


def _check(cls: Any, kind: Kind, taken: Classes) -> None:
    if not (inspect.isclass(cls) and issubclass(cls, Component) and cls.kind == kind):
        raise TypeError(f"register_{kind}s takes a subclass of {kind.title()}, not {cls!r}.")
    name = getattr(cls, "name", "")
    if not isinstance(name, str) or not manifest.NAME.fullmatch(name):
        raise TypeError(
            f'{cls.__name__} needs a name of letters, digits and dashes: name = "mine".'
        )
    if other := taken.get((kind, name)):
        raise TypeError(f'{other.__name__} and {cls.__name__} are both named "{name}".')
    declared_options(cls)


def _description(cls: type[Component], source: Source, code: versions.Code) -> Description:
    traits = {"tokenizer": issubclass(cls, Tokenizer)}
    if issubclass(cls, Vectorizer):
        traits |= {
            "supervised": cls.supervised is True,
            "stateless": cls.stateless is True,
            "gives-words": cls.word_vectors is not Vectorizer.word_vectors,
            "fit-transform": cls.fit_transform is not Vectorizer.fit_transform,
        }
    if issubclass(cls, Evaluator):
        traits["takes-words"] = cls.takes == "words"
    absent = {module: how for module, how in cls.requires.items() if not util.find_spec(module)}
    missing = f"{cls.name} needs {' and '.join(absent)}: {next(iter(absent.values()), '')}"
    return Description(
        kind=cls.kind,
        name=cls.name,
        help=inspect.cleandoc(vars(cls).get("__doc__") or ""),
        citation=cls.citation,
        options=declared_options(cls),
        source=source,
        plugin=cls.name,
        origin=sys.modules[cls.__module__].__file__ or source.target,
        version=code.version,
        libraries=code.libraries,
        missing=missing if absent else "",
        traits=frozenset(trait for trait, holds in traits.items() if holds),
    )


def _distributions(module: str) -> list[str]:
    return _installed().get(module, [])


@cache
def _installed() -> dict[str, list[str]]:
    key = ("packages", manifest.installation())
    return Cache(Workspace.locate()).get(key, lambda: dict(metadata.packages_distributions()))
