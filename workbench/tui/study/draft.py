"""A study as it is being picked, and what can be said of it without reading any data."""

import shlex
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, NoReturn

from workbench.catalog.manifest import Manifest
from workbench.catalog.options import Kind
from workbench.client import Client
from workbench.client.estimates import planned_time
from workbench.errors import InputError
from workbench.experiment.cache import Cache
from workbench.experiment.keys import Keys
from workbench.experiment.planning import PlannedRun, PlannedStudy, check, plan_study
from workbench.experiment.study import Recipe, Study
from workbench.runner.placement import Placement
from workbench.text import counted, duration

FLAGS: dict[Kind, str] = {
    "dataset": "-d",
    "vectorizer": "-v",
    "preprocessor": "-p",
    "evaluator": "-e",
    "protocol": "--protocol",
}
_LOOKED_UP = 2_000


@dataclass(frozen=True)
class Draft:
    picked: Mapping[Kind, Sequence[str]] = field(default_factory=dict)
    name: str = ""
    metric: str | None = None
    seeds: tuple[int, ...] = (Recipe.seed,)
    placement: Placement = field(default_factory=Placement)

    def study(self) -> Study:
        return Study.grid(*self._arguments())

    def file(self) -> str:
        from workbench.studies import grid_file

        return grid_file(*self._arguments())

    def _arguments(self) -> tuple[Any, ...]:
        datasets, vectorizers, *others = (self.picked.get(kind, ()) for kind in FLAGS)
        if not (datasets and vectorizers):
            raise InputError(f"Pick a {'vectorizer' if datasets else 'data set'}, with space.")
        return datasets, vectorizers, *others, self.metric, self.seeds, self.name

    def command(self) -> str:
        """What does the same in a shell."""
        pairs: list[tuple[str, object]] = [
            (flag, spec)
            for kind, flag in FLAGS.items()
            if list(specs := self.picked.get(kind, ())) != [getattr(Recipe, kind, None)]
            for spec in specs
        ]
        pairs += [("--seed", seed) for seed in self.seeds if self.seeds != (Recipe.seed,)]
        pairs += [("--metric", self.metric), ("--name", self.name or None)]
        pairs += [("--workers", self.placement.workers), ("--backend", self.placement.backend)]
        words = (str(word) for pair in pairs if pair[1] is not None for word in pair)
        return shlex.join(["workbench", "run", *words])


@dataclass(frozen=True)
class Outlook:
    runs: int
    done: int
    skipped: Sequence[str]
    seconds: float | None
    """Known once every run has been planned."""

    def __str__(self) -> str:
        left = f" The rest take about {duration(self.seconds)} on one core." if self.seconds else ""
        return f"{counted(self.runs, 'run')}, {self.done:,} already done.{left}"


class _NeverAsked(Exception):
    pass


def outlook(client: Client, manifest: Manifest, study: Study) -> Outlook:
    """Ticking a box must download nothing. A run that was never planned cannot be done, though."""

    def refuse(*_: Any) -> NoReturn:
        raise _NeverAsked

    checked, skipped = check(study, manifest)
    keys = Keys(Cache(client.workspace), refuse, trusting=True)
    planned: list[PlannedRun] = []
    for recipe, _ in checked[:_LOOKED_UP]:
        with suppress(_NeverAsked):
            planned += plan_study(Study((recipe,)), manifest, keys).runs
    ids = list({run.plan.run_id for run in planned})
    done = sum(run.status == "done" for run in client.store.runs(ids))
    known = PlannedStudy(study, tuple(planned), (), ())
    seconds = planned_time(client, known).seconds if len(planned) == len(checked) else None
    return Outlook(len(checked) - len(planned) + len(ids), done, skipped, seconds)
