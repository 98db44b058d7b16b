"""One option of a component, as plain data: it validates specs, and gives help and forms."""

import math
import operator
from dataclasses import dataclass
from numbers import Integral, Real
from pathlib import Path
from typing import Any, Literal

from workbench.catalog import specs
from workbench.errors import InputError, unknown
from workbench.workspace import expanded

Kind = Literal["dataset", "preprocessor", "vectorizer", "evaluator", "protocol"]
OptionType = Literal["bool", "int", "float", "str", "path", "location"] | Kind

_BOOLEANS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_SCALARS: dict[str, tuple[type | tuple[type, ...], type, str]] = {
    "bool": (bool, bool, "true or false"),
    "int": (Integral, int, "a whole number"),
    "float": (Real, float, "a number"),
    "str": (str, str, "text"),
    "path": ((str, Path), str, "a path"),
    "location": ((str, Path), str, "a name or a path"),
}
_BOUNDS = {"ge": "at least", "gt": "above", "le": "at most", "lt": "below"}


@dataclass(frozen=True)
class Option:
    name: str
    type: OptionType
    default: Any = None
    help: str = ""
    required: bool = False
    nullable: bool = False
    many: bool = False
    choices: tuple[Any, ...] = ()
    ge: float | None = None
    gt: float | None = None
    le: float | None = None
    lt: float | None = None
    transform_only: bool = False

    @property
    def nested(self) -> bool:
        """Whether the value is itself a component."""
        return self.type not in _SCALARS

    def read(self, text: str) -> Any:
        """The checked value of `text`, as written in a spec. Nested specs stay text."""
        if self.nullable and text.lower() == "none":
            return None
        if self.many:
            items = specs.split(text, "+") if text else []
            return self.check([self._read(item.strip()) for item in items])
        return self.check(self._read(text))

    def write(self, value: Any) -> str:
        """The inverse of `read`."""
        if value is None:
            return "none"
        return "+".join(map(self._write, value)) if self.many else self._write(value)

    def check(self, value: Any) -> Any:
        """`value` as this option's plain type, or an error that says what is allowed."""
        if value is None and self.nullable:
            return None
        if not self.many:
            return self._check(value)
        items = value if isinstance(value, list | tuple) else [value]
        return [self._check(item) for item in items]

    def _read(self, text: str) -> Any:
        if self.nested:
            return specs.unnest(text)
        text = specs.unquote(text)
        if self.type in ("path", "location"):
            path = expanded(text)
            return str(path.resolve()) if self.type == "path" or (text and path.exists()) else text
        try:
            return _BOOLEANS[text.lower()] if self.type == "bool" else _SCALARS[self.type][1](text)
        except (KeyError, ValueError):
            return text  # `check` says what was expected

    def _write(self, value: Any) -> str:
        if self.nested:
            return specs.nest(str(value))
        if isinstance(value, str):
            return value if value in self.choices else specs.quote(value)
        return str(value).lower().removesuffix(".0")

    def _check(self, value: Any) -> Any:
        if self.nested:
            return value
        accepted, plain, expected = _SCALARS[self.type]
        if not isinstance(value, accepted) or (isinstance(value, bool) and plain is not bool):
            raise InputError(f'{self.name} must be {expected}, not "{value}".')
        value = plain(value)
        if plain is float and not math.isfinite(value):
            raise InputError(f"{self.name} must be a finite number, not {value}.")
        if self.choices and value not in self.choices:
            raise unknown(self.name, str(value), map(str, self.choices))
        for relation, words in _BOUNDS.items():
            bound = getattr(self, relation)
            if bound is not None and not getattr(operator, relation)(value, bound):
                raise InputError(f"{self.name} must be {words} {bound}, not {value}.")
        return value
