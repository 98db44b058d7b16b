"""What all plugins share: a name, typed options, and a line back to the run."""

import inspect
import typing
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from types import NoneType, UnionType
from typing import Annotated, Any, ClassVar, Literal, TypeVar, dataclass_transform

from workbench.catalog.options import Kind, Option, OptionType
from workbench.errors import InputError, unknown

T = TypeVar("T")

Location = Annotated[str, "location"]
"""An option that is either a name (in the catalogue, on a model hub) or a path."""


@dataclass(frozen=True)
class _Declared:
    default: Any
    details: Mapping[str, Any]


def option(
    default: T = ...,  # type: ignore[assignment]
    help: str = "",
    *,
    ge: float | None = None,
    gt: float | None = None,
    le: float | None = None,
    lt: float | None = None,
    transform_only: bool = False,
) -> T:
    """Give a field its help and bounds: `window: int = option(5, "Words each side.", ge=1)`.

    An option with no default is required. Vectorizers that differ only in `transform_only`
    options share one fitted model, so `fit` must not read those.
    """
    bounds = {"ge": ge, "gt": gt, "le": le, "lt": lt}
    details = {"help": help, "transform_only": transform_only, **bounds}
    return typing.cast(T, _Declared(default, details))


@dataclass
class Context:
    """The run that a component works for. Outside a run, what it is told goes nowhere."""

    seed: int = 0
    fetched: dict[str, Path] = field(default_factory=dict)
    """Catalogue files by name. An exported model brings its own."""

    def epoch(self, sender: "Component", epoch: int, epochs: int, values: dict[str, float]) -> None:
        pass

    def progress(self, what: str, done: float, total: float) -> None:
        pass

    def record(self, values: dict[str, Any]) -> None:
        pass

    def warn(self, message: str) -> None:
        pass

    @contextmanager
    def active(self) -> Iterator[None]:
        token = _context.set(self)
        try:
            yield
        finally:
            _context.reset(token)


_context: ContextVar[Context] = ContextVar("context")


def current() -> Context:
    return _context.get(None) or Context()


@dataclass_transform(kw_only_default=True, eq_default=False)
class Component:
    """A plugin class. Its annotated fields are its options; names that end in `_` are state.

    Options may be `bool`, `int`, `float`, `str`, `Literal[...]`, `Path`, `Location` or another
    component, a `Sequence` of one of those, and `... | None`. The docstring is the help.
    """

    kind: ClassVar[Kind]
    name: ClassVar[str]
    citation: ClassVar[str] = ""
    requires: ClassVar[Mapping[str, str]] = {}
    """Modules imported inside methods that may be absent, each with how to install it."""

    def __init__(self, **values: Any) -> None:
        options = declared_options(type(self))
        for key in values.keys() - options.keys():
            raise unknown(f"option of {self.name}", key, options)
        for key, declared in options.items():
            if declared.required and key not in values:
                raise InputError(f"{self.name} needs the option {key}. {declared.help}".strip())
            value = declared.check(values.get(key, declared.default))
            if declared.type == "path" and value is not None:
                value = [Path(item) for item in value] if declared.many else Path(value)
            setattr(self, key, value)
        self.seed_ = current().seed
        self.validate()

    def validate(self) -> None:
        """Raise `InputError` for options that do not go together. Runs before queueing."""

    def files(self) -> Sequence[Path] | None:
        """Fetch and return every file or folder that the result depends on.

        Runs before queueing, where there is a network. The files' content is part of the run's
        key. `Path` options are included by default. A data set that cannot list its inputs
        returns None, and is read again for every study.
        """
        paths: list[Path] = []
        for key, declared in declared_options(type(self)).items():
            if declared.type == "path" and (value := getattr(self, key)):
                paths += value if declared.many else [value]
        return paths

    def pack(self) -> Sequence[Path]:
        """Get ready to be exported, and return the files to export too: by default, `files`.

        In the loaded model, `fetch`, options and `Path` attributes lead to the copies.
        """
        return self.files() or ()

    @property
    def seed(self) -> int:
        """The run's seed. Take all randomness from it."""
        return self.seed_

    def report(self, epoch: int, epochs: int, **values: float) -> None:
        """Say that epoch `epoch` (from 1) of at most `epochs` has ended.

        `loss`, `validation_score` and any other values show live and reach SQL. An evaluator
        must be ready to predict: the framework scores it on the test rows, for display only.
        """
        current().epoch(self, epoch, epochs, {key: float(v) for key, v in values.items()})

    def progress(self, what: str, done: float, total: float) -> None:
        """Show how far a long step without epochs has come."""
        current().progress(what, done, total)

    def record(self, **values: Any) -> None:
        """Store with the run the JSON-ready values that were resolved or chosen while fitting."""
        current().record({f"{self.name}.{key}": value for key, value in values.items()})

    def warn(self, message: str) -> None:
        """Store with the run something that its reader should know."""
        current().warn(f"{self.name}: {message}")

    def __repr__(self) -> str:
        changed = (
            f"{key}={getattr(self, key)!r}"
            for key, declared in declared_options(type(self)).items()
            if getattr(self, key) != declared.default
        )
        return f"{type(self).__name__}({', '.join(changed)})"


def declared_options(cls: type) -> dict[str, Option]:
    """A component's options. A subclass that only changes a default keeps the help and bounds."""
    return _declared_options(cls)  # `cache` would hide this signature from type checkers


@cache
def _declared_options(cls: type) -> dict[str, Option]:
    options = {}
    for name, hint in typing.get_type_hints(cls, include_extras=True).items():
        framework = name in ("name", "citation") or typing.get_origin(hint) is ClassVar
        if framework or name.startswith("_") or name.endswith("_"):
            continue
        if name in vars(Component):
            raise TypeError(f"{cls.__name__}.{name} cannot be an option: the name is taken.")
        found = _from_hint(name, hint)
        default: Any = ...
        for base in reversed(cls.__mro__):
            default = vars(base).get(name, default)
            if isinstance(default, _Declared):
                found, default = replace(found, **default.details), default.default
        required = default is ...
        default = None if required else found.check(default)
        options[name] = replace(found, default=default, required=required)
    return options


def _from_hint(name: str, hint: Any) -> Option:
    origin, arguments = typing.get_origin(hint), typing.get_args(hint)
    if hint == Location:
        return Option(name, "location")
    if origin is Annotated:
        return _from_hint(name, arguments[0])
    if origin in (UnionType, typing.Union) and len(arguments) == 2 and NoneType in arguments:
        inner = next(argument for argument in arguments if argument is not NoneType)
        found = _from_hint(name, inner)
        if "none" in found.choices:
            raise TypeError(
                f'In a spec, {name}=none would mean both None and the choice "none". '
                "Rename that choice."
            )
        return replace(found, nullable=True)
    if origin in (list, tuple, Sequence):
        return replace(_from_hint(name, arguments[0]), many=True)
    if origin is Literal:
        return replace(_from_hint(name, type(arguments[0])), choices=arguments)
    if inspect.isclass(hint) and issubclass(hint, Component):
        return Option(name, hint.kind)
    if hint in (bool, int, float, str, Path):
        return Option(name, typing.cast(OptionType, hint.__name__.lower()))
    raise TypeError(
        f"The option {name} has the type {hint}. Use bool, int, float, str, Literal or Path, "
        f"or name it {name}_ if it is fitted state."
    )
