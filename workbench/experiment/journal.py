"""What components report while a task runs: epochs, progress, resolved values and warnings."""

import json
import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from workbench.api import Component
from workbench.api.component import Context
from workbench.experiment import clock
from workbench.store.messages import Row


@dataclass
class Entry:
    """What one step cost and reported. It is cached with the step's product, and replayed."""

    seconds: float = 0.0
    epochs: list[Row] = field(default_factory=list)
    recorded: dict[str, Any] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)


class Journal(Context):
    def __init__(self, seed: int, show: Callable[[str, float | None, Row | None], None]) -> None:
        """`show` is given the stage, how far it has come, and any epoch that has just ended."""
        super().__init__(seed)
        self._show = show
        self._entry = Entry()
        self._stage = ""
        self._watched: Component | None = None
        self._test_scores: Callable[[], dict[str, float]] = dict
        self._mark = 0.0

    @contextmanager
    def step(
        self,
        stage: str,
        component: Component | None = None,
        test_scores: Callable[[], dict[str, float]] = dict,
    ) -> Iterator[Entry]:
        """Time a step, and keep the epochs of `component` (not those of models inside it)."""
        outer = self._entry, self._stage, self._watched, self._test_scores, self._mark
        entry = self._entry = Entry()
        self._stage, self._watched, self._test_scores = stage, component, test_scores
        self._show(stage, None, None)
        self._mark = clock.now()
        with clock.discounting():
            yield entry
        entry.seconds += clock.now() - self._mark
        self._entry, self._stage, self._watched, self._test_scores, self._mark = outer

    def epoch(self, sender: Component, epoch: int, epochs: int, values: dict[str, float]) -> None:
        if sender is not self._watched:
            return
        seconds = clock.now() - self._mark
        extra = {name: value if math.isfinite(value) else None for name, value in values.items()}
        row = {
            "kind": sender.kind,
            "component": sender.name,
            "epoch": int(epoch),
            "seconds": seconds,
        }
        row |= {column: extra.pop(column, None) for column in ("loss", "validation_score")}
        row |= {"extra": extra, **self._test_scores()}
        self._entry.seconds += seconds
        self._entry.epochs.append(row)
        self._show(self._stage, epoch / max(epochs, 1), row)
        self._mark = clock.now()  # scoring for the display is not the method's cost

    def progress(self, what: str, done: float, total: float) -> None:
        self._show(what, float(done / total) if total else None, None)

    def record(self, values: dict[str, Any]) -> None:
        text = json.dumps(values, default=lambda v: v.tolist() if hasattr(v, "tolist") else str(v))
        self._entry.recorded.update(json.loads(text, parse_constant=lambda _: None))

    def warn(self, message: str) -> None:
        self._entry.warnings.append(message)
