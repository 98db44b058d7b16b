"""Plugins as plain data, and a choice of one with all its options settled."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from workbench.catalog import specs
from workbench.catalog.options import Kind, Option

FILE_READER = "file"
"""The data set plugin that a bare path stands for."""


@dataclass(frozen=True)
class Source:
    """Somewhere that plugins come from: an entry point's target, or a file's path."""

    target: str
    label: str

    @property
    def is_file(self) -> bool:
        return self.target.startswith("/")


@dataclass(frozen=True)
class Description:
    kind: Kind
    name: str
    help: str
    citation: str
    options: Mapping[str, Option]
    source: Source
    plugin: str
    """The registered class's name. A catalogue entry presets the options of a reader."""
    origin: str
    """The file that defines it."""
    version: str
    """A hash of its code, the code that it imports, and `libraries`."""
    libraries: Mapping[str, str] = field(default_factory=dict)
    missing: str = ""
    """Why it cannot run in this environment, if it cannot."""
    traits: frozenset[str] = frozenset()
    """Of: tokenizer, supervised, stateless, gives-words, takes-words, fit-transform."""

    @property
    def summary(self) -> str:
        return self.help.partition("\n")[0]

    @property
    def is_reader(self) -> bool:
        """Whether this is a way to read data sets, not one that can be run as it is."""
        return self.kind == "dataset" and any(o.required for o in self.options.values())


@dataclass(frozen=True)
class Problem:
    """A plugin that could not be loaded, or whose name was taken."""

    source: str
    error: str
    name: str = ""


@dataclass(frozen=True)
class Report:
    """What one source offers. It holds for as long as `files` keep their `stamp`."""

    descriptions: tuple[Description, ...]
    problems: tuple[Problem, ...]
    files: tuple[str, ...]
    stamp: str


@dataclass(frozen=True, eq=False)
class Choice:
    """A component and the value of every option. Nested components are choices too."""

    description: Description
    values: Mapping[str, Any]

    @cached_property
    def spec(self) -> str:
        """The canonical spec: the options that differ from the defaults, sorted."""
        description = self.description
        written = {
            key: option.write(self.values[key])
            for key, option in description.options.items()
            if option.required or option.write(self.values[key]) != option.write(option.default)
        }
        if (description.kind, description.name) == ("dataset", FILE_READER):
            return specs.write(specs.unquote(written.pop("path")), written)
        return specs.write(description.name, written)

    def __str__(self) -> str:
        return self.spec

    def options(self, nested: Callable[["Choice"], Any] = str) -> dict[str, Any]:
        """The values, with `nested` applied to each that is a component."""

        def convert(value: Any) -> Any:
            if isinstance(value, list):
                return [convert(item) for item in value]
            return nested(value) if isinstance(value, Choice) else value

        return {key: convert(value) for key, value in self.values.items()}

    def family(self) -> Iterator["Choice"]:
        """This choice, and those nested in it at any depth."""
        yield self
        children: list[Choice] = []
        self.options(children.append)
        for child in children:
            yield from child.family()
