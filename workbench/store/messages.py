"""All that can change the database: requests from clients and events from workers.

Fields hold JSON values. Each `dict` is a row, keyed by the columns of the table that it goes to.
"""

from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

Row = dict[str, Any]


def now() -> str:
    """The time in UTC, as SQLite's date functions write it."""
    return datetime.now(UTC).strftime("%Y-%m-%d %H:%M:%S.%f")[:-3]


@dataclass(frozen=True, kw_only=True)
class Message:
    at: str = field(default_factory=now)


@dataclass(frozen=True, kw_only=True)
class Request(Message):
    pass


@dataclass(frozen=True)
class Enqueue(Request):
    """Add the runs that are new, and queue on `site` each of `run_ids` that is not finished.

    A run that is already queued stays where it is, unless its site is among the `abandoned`.
    """

    site: Row
    run_ids: list[str]
    attempt: str
    abandoned: list[str] = field(default_factory=list)
    runs: list[Row] = field(default_factory=list)
    details: list[Row] = field(default_factory=list)
    study: Row | None = None
    members: list[Row] = field(default_factory=list)
    time_limit: float | None = None


@dataclass(frozen=True)
class Merge(Request):
    """Add finished runs from another database: rows by table. A run that is done here stays."""

    tables: dict[str, list[Row]]


@dataclass(frozen=True)
class Cancel(Request):
    run_ids: list[str]


@dataclass(frozen=True)
class Delete(Request):
    run_ids: list[str]


@dataclass(frozen=True)
class MoveToFront(Request):
    run_ids: list[str]


@dataclass(frozen=True)
class Configure(Request):
    """Set a site's `paused`, or its `workers` until its queue is next empty."""

    site: Row


@dataclass(frozen=True)
class Event(Message):
    """News of one task. It is ignored if the run has since been queued anew."""

    run_id: str
    fold: int
    attempt: str


@dataclass(frozen=True)
class Progressed(Event):
    state: Row
    epochs: list[Row]
    """Those that ended since the last event."""


@dataclass(frozen=True)
class Finished(Event):
    result: Row
    outcome: Row
    epochs: list[Row]


@dataclass(frozen=True)
class Failed(Event):
    error: str


@dataclass(frozen=True)
class Interrupted(Event):
    """The task stopped through no fault of its own, and waits to start again."""


TYPES: dict[str, type[Message]] = {
    cls.__name__: cls for base in (Request, Event) for cls in base.__subclasses__()
}
