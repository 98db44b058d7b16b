"""Where, and within what limits, a user wants runs to be computed."""

import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any, Literal

from workbench.errors import InputError, unknown
from workbench.runner.allocation import on_node
from workbench.workspace import Workspace

_UNITS = {"s": 1, "m": 60, "h": 3600, "d": 86400}
_COUNT = r"[1-9]\d{0,3}", "a whole number from 1 to 9999"
_NAMES = r"[\w.,@+-]+", "a name"
# These are written into a batch script, so each is held to its form.
_FORMS = {
    "workers": _COUNT,
    "backend": ("local|slurm", "local or slurm"),
    "time_limit": (r"(?=.*[1-9])\d{1,6}(\.\d+)?[smhd]", "a time with a unit, such as 90s or 2h"),
    "partition": _NAMES,
    "account": _NAMES,
    "qos": _NAMES,
    "constraint": (r"[\w.,:&|*()\[\]+-]+", "a list of node features"),
    "time": (r"(\d+-)?\d+(:\d+){0,2}", "minutes, HH:MM:SS or D-HH:MM:SS"),
    "cpus": _COUNT,
    "memory": (r"[1-9]\d*[MGT]B?", "a size with a unit, such as 8G"),
    "gpus": (r"([\w.-]+:)?\d+", "a count, or TYPE:COUNT"),
    "jobs": _COUNT,
}


@dataclass(frozen=True)
class Slurm:
    """What each job asks for, and how many `jobs` there are at most. None is Slurm's default."""

    partition: str | None = None
    account: str | None = None
    qos: str | None = None
    constraint: str | None = None
    time: str | None = None
    cpus: int | None = None
    memory: str | None = None
    gpus: str | None = None
    jobs: int | None = None

    def __post_init__(self) -> None:
        _check(self)

    def over(self, defaults: "Slurm") -> "Slurm":
        return replace(defaults, **given(self))


@dataclass(frozen=True)
class Placement:
    """What is None is left to the workspace's `settings.toml`, whose keys are these fields."""

    workers: int | None = None
    """Folds at a time: here, or in each Slurm job."""
    backend: Literal["local", "slurm"] | None = None
    time_limit: str | None = None
    """For each fold."""
    slurm: Slurm = field(default_factory=Slurm)

    def __post_init__(self) -> None:
        _check(self)
        if self.backend == "local" and (names := given(self.slurm)):
            raise InputError(f"--{next(iter(names))} is for --backend slurm.")

    @property
    def seconds(self) -> float | None:
        limit = self.time_limit
        return float(limit[:-1]) * _UNITS[limit[-1]] if limit else None

    def settled(self, workspace: Workspace) -> "Placement":
        """With the gaps filled from the settings, and a backend for certain."""
        defaults, slurm = _settings(workspace)
        # Whoever is on a compute node means to use it, whatever suits the login node.
        usual = "local" if on_node() else defaults.backend or "local"
        backend = self.backend or ("slurm" if given(self.slurm) else usual)
        return Placement(
            self.workers or defaults.workers,
            backend,
            self.time_limit or defaults.time_limit,
            self.slurm.over(slurm) if backend == "slurm" else Slurm(),
        )


def given(values: object) -> dict[str, Any]:
    return {name: value for name, value in vars(values).items() if value is not None}


def _check(values: object) -> None:
    for name, value in given(values).items():
        pattern, form = _FORMS.get(name, (".*", ""))
        mistyped = (pattern, form) == _COUNT and not isinstance(value, int)
        if form and (mistyped or not re.fullmatch(pattern, str(value), re.ASCII)):
            raise InputError(f"{name.replace('_', ' ').capitalize()} is {form}, not {value!r}.")


def _settings(workspace: Workspace) -> tuple[Placement, Slurm]:
    try:
        table = tomllib.loads(workspace.settings.read_text(encoding="utf-8-sig"))
        slurm = _known(table.pop("slurm", {}), Slurm)
        return Placement(**_known(table, Placement)), Slurm(**slurm)
    except FileNotFoundError:
        return Placement(), Slurm()
    except OSError as error:
        raise InputError(f"{workspace.settings} cannot be read: {error.strerror}.") from None
    except ValueError as error:
        raise InputError(f"{workspace.settings}: {error}") from None


def _known(table: Any, kind: type) -> Mapping[str, Any]:
    if not isinstance(table, dict):
        raise InputError("write the Slurm settings as a table, [slurm].")
    names = [each.name for each in fields(kind)]
    for key in table.keys() - names:
        raise unknown("setting", key, names)
    return table
