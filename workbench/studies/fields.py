"""Reading a study file's tables, so that every mistake is reported with its place."""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import product
from math import prod
from typing import Any, TypeVar

from workbench.catalog import specs
from workbench.errors import InputError, unknown

T = TypeVar("T")

MAX_RUNS = 20_000
AXES = ("dataset", "vectorizer", "preprocessor", "evaluator", "protocol")
_SINGULAR = {f"{key}s": key for key in (*AXES, "seed")}
_TYPES = {str: "text", int: "a whole number", bool: "true or false", dict: "a table"}


@dataclass(frozen=True)
class Term:
    """One value of an axis."""

    spec: str
    shown: str
    place: str = ""


class Section:
    """A TOML table. The keys of axes may be singular or plural."""

    def __init__(self, values: Mapping[str, Any], keys: Iterable[str], place: str = "") -> None:
        self.place = place
        self._values = {_SINGULAR.get(key, key): value for key, value in values.items()}
        self._written = {_SINGULAR.get(key, key): key for key in values}
        allowed = {*keys}
        for key in values:
            with at(f"{place}.{key}" if place else key):
                if _SINGULAR.get(key, key) not in allowed:
                    plurals = {one: many for many, one in _SINGULAR.items()}
                    raise unknown("key", key, (plurals.get(each, each) for each in allowed))
                if _SINGULAR.get(key) in values:
                    raise InputError(f"{_SINGULAR[key]} is set too. Keep one of them.")

    def __contains__(self, key: str) -> bool:
        return key in self._values

    def where(self, key: str) -> str:
        return ".".join(filter(None, (self.place, self._written.get(key, key))))

    def one(self, key: str, default: T) -> T:
        """The value, which must have the default's type."""
        return _typed(self._values.get(key, default), (type(default),), self.where(key))

    def each(self, key: str, *types: type) -> list[tuple[str, Any]]:
        """A list's items with their places. A single value stands for a list of one."""
        value, place = self._values.get(key, []), self.where(key)
        if key in self and value == []:
            raise InputError(f"{place}: The list is empty. Fill it, or remove it.")
        items = [(place, value)]
        if isinstance(value, list):
            items = [(f"{place}[{number}]", item) for number, item in enumerate(value, 1)]
        return [(place, _typed(item, types, place)) for place, item in items]

    def sections(self, key: str, keys: Iterable[str]) -> list["Section"]:
        return [Section(values, keys, place) for place, values in self.each(key, dict)]

    def terms(self, axis: str) -> list[Term]:
        found = []
        for place, value in self.each(axis, str, dict):
            with at(place):
                found += (
                    _sweep(value, place) if isinstance(value, dict) else [Term(value, value, place)]
                )
        return found


@contextmanager
def at(place: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None


def fill(template: str, fields: Mapping[str, str]) -> str:
    """`template` with each `{field}` replaced."""

    def value(found: re.Match[str]) -> str:
        if found[1] not in fields:
            raise unknown("field", found[1], fields)
        return fields[found[1]]

    return re.sub(r"\{(\w+)\}", value, template)


def refuse_above_limit(count: int) -> None:
    if count > MAX_RUNS:
        raise InputError(f"That makes over {MAX_RUNS:,} runs. Sweep fewer values, or use `search`.")


def _sweep(table: Mapping[str, Any], place: str) -> list[Term]:
    """`name` is a spec, `as` is what to call it, and the rest are options. A list sweeps one."""
    if not isinstance(table.get("name"), str):
        raise InputError('Name the component, as in { name = "bow", ngrams = [1, 2] }.')
    name, given = specs.parse(table["name"])
    swept = {
        key: [_written(key, each) for each in (value if isinstance(value, list) else [value])]
        for key, value in table.items()
        if key not in ("name", "as")
    }
    for key in (key for key, values in swept.items() if not values):
        raise InputError(f"The list of {key} is empty. Fill it, or remove it.")
    refuse_above_limit(prod(map(len, swept.values())))
    terms = []
    for values in product(*swept.values()):
        options = given | dict(zip(swept, values, strict=True))
        spec = specs.write(name, options)
        terms.append(Term(spec, fill(str(table["as"]), options) if "as" in table else spec, place))
    return terms


def _written(key: str, value: Any) -> str:
    if isinstance(value, str):
        return specs.quote(value) if len(specs.split(value, ",")) > 1 else value
    if not isinstance(value, int | float):
        raise InputError(f'{key} takes text, numbers or booleans. Write a sequence as "a+b".')
    return str(value).lower()


def _typed(value: Any, types: tuple[type, ...], place: str) -> Any:
    if type(value) not in types:
        expected = " or ".join(_TYPES[each] for each in types)
        raise InputError(f"{place}: Expected {expected}, but found {value!r:.60}.")
    return value
