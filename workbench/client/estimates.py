"""How long runs will take, from what the same methods took before in this workspace."""

import math
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass

from workbench.client.client import Client
from workbench.experiment.plan import Plan
from workbench.experiment.planning import PlannedStudy
from workbench.store.records import Run, Timing

_HISTORY = 5_000
_SECONDS_BETWEEN_FOLDS = 0.05


@dataclass(frozen=True)
class Estimate:
    """Seconds on one core that are still to be spent. A shared fit counts for its first run."""

    by_run: Mapping[str, float]
    guessed: frozenset[str]
    """The runs whose method has never been timed here with these options."""

    @property
    def seconds(self) -> float:
        return sum(self.by_run.values())


def planned_time(client: Client, planned: PlannedStudy, *, shared: bool = True) -> Estimate:
    """Without `shared`, each run's time is what it would take alone."""
    work = {run.plan.run_id: (run.plan, run.outline.n_documents) for run in planned.runs}
    return _estimate(client, list(work.values()), client.store.runs(list(work)), shared)


def queued_time(client: Client, runs: Sequence[Run] | None = None) -> Estimate:
    """For these stored runs, or for the whole queue."""
    waiting = [
        run for run in (client.store.unfinished() if runs is None else runs) if not run.ended
    ]
    plans = client.store.plans([run.run_id for run in waiting])
    work = [(plans[run.run_id], run.n_documents) for run in waiting if run.run_id in plans]
    return _estimate(client, work, waiting, True)


def _estimate(
    client: Client, work: Sequence[tuple[Plan, int]], stored: Sequence[Run], shared: bool
) -> Estimate:
    history = _History(client.store.timings(_HISTORY))
    traits = {d.name: d.traits for d in client.manifest().of_kind("vectorizer")} if work else {}
    folds_done = {run.run_id: run.folds_done for run in stored}
    seconds, guessed = {}, set()
    made: set[Hashable] = set()
    for plan, n_documents in sorted(work, key=lambda pair: pair[0].cost):
        fit, transform, classify, timed = history.fold(plan, n_documents)
        stateless = "stateless" in traits.get(_name(plan.vectorizer.spec), ())
        total = 0.0
        for fold in range(folds_done.get(plan.run_id, 0), len(plan.fits)):
            rows = plan.dataset.key, plan.preprocessor.key, plan.protocol.key, plan.seed
            features = rows, plan.vectorizer.key, None if stateless else fold
            total += fit * ((features if stateless else plan.fits[fold]) not in made)
            total += transform * (features not in made) + classify + _SECONDS_BETWEEN_FOLDS
            made |= {plan.fits[fold], features}
        seconds[plan.run_id] = total
        if total and not timed:
            guessed.add(plan.run_id)
        if not shared:
            made.clear()
    return Estimate(seconds, frozenset(guessed))


class _History:
    def __init__(self, timings: Iterable[Timing]) -> None:
        self._by: dict[Hashable, list[Timing]] = defaultdict(list)
        for timing in timings:
            for key in {*_alike(timing.vectorizer), *_alike(timing.vectorizer, timing.evaluator)}:
                self._by[key].append(timing)

    def fold(self, plan: Plan, n_documents: int) -> tuple[float, float, float, bool]:
        """Seconds to fit, transform and classify, and whether these very options were timed."""
        vectorizers = _alike(plan.vectorizer.spec)
        classifiers = _alike(plan.vectorizer.spec, plan.evaluator.spec)
        fitted, classified = self._closest(vectorizers), self._closest(classifiers)
        guess = plan.cost / len(plan.fits)
        if fitted:
            fit = _scaled(fitted, plan.n_characters, lambda t: (t.n_characters, t.fit_seconds))
            transform = _scaled(
                fitted, plan.n_characters, lambda t: (t.n_characters, t.transform_seconds)
            )
        else:
            fit, transform = guess, 0.0
        if classified:
            # Dense features cost by the document, and sparse ones by the word.
            classify = _scaled(
                classified,
                math.sqrt(plan.n_characters * n_documents),
                lambda t: (math.sqrt(t.n_characters * t.n_documents), t.classify_seconds),
            )
        else:
            classify = guess / 2 if fitted else 0.0
        return fit, transform, classify, classifiers[0] in self._by

    def _closest(self, keys: Sequence[Hashable]) -> list[Timing]:
        return next((self._by[key] for key in keys if key in self._by), [])


def _alike(vectorizer: str, evaluator: str | None = None) -> list[Hashable]:
    """Keys of runs that cost about the same, the most alike first."""
    if evaluator is None:
        return [vectorizer, (_name(vectorizer),)]
    name = _name(vectorizer)
    return [
        (vectorizer, evaluator, 0),
        (name, evaluator, 1),
        (name, _name(evaluator), 2),
        ("", evaluator, 3),
    ]


def _scaled(
    timings: Sequence[Timing], size: float, point: Callable[[Timing], tuple[float, float]]
) -> float:
    """A power law through the nearest timings on each side; beyond them, in proportion to size."""
    points = [(max(x, 1), max(y, 1e-4)) for x, y in map(point, timings)]
    below = max((p for p in points if p[0] <= size), default=None, key=lambda p: p[0])
    above = min((p for p in points if p[0] > size), default=None, key=lambda p: p[0])
    if below and above:
        share = math.log(size / below[0]) / math.log(above[0] / below[0])
        return below[1] * (above[1] / below[1]) ** share
    nearest = below or above
    assert nearest is not None
    return nearest[1] * size / nearest[0]


def _name(spec: str) -> str:
    return spec.partition(":")[0]
