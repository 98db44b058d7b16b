"""How long runs will take: their components' guesses, corrected by this workspace's timings."""

import heapq
import math
from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass

from workbench.client.client import Client
from workbench.experiment.plan import Plan
from workbench.experiment.planning import PlannedStudy
from workbench.store.records import Run, Timing

_HISTORY = 1_000
_PECULIARITY = 1.5
"""A guess that is off by up to this factor says more about that data set than about the next."""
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
    work = {run.plan.run_id: run.plan for run in planned.runs}
    return _estimate(client, list(work.values()), client.store.runs(list(work)), shared)


def queued_time(client: Client, runs: Sequence[Run] | None = None) -> Estimate:
    """For these stored runs, or for the whole queue."""
    waiting = [
        run for run in (client.store.unfinished() if runs is None else runs) if not run.ended
    ]
    plans = client.store.plans([run.run_id for run in waiting])
    return _estimate(client, list(plans.values()), waiting, True)


def _estimate(
    client: Client, work: Sequence[Plan], stored: Sequence[Run], shared: bool
) -> Estimate:
    history = _History(client.store.timings(_HISTORY))
    traits = {d.name: d.traits for d in client.manifest().of_kind("vectorizer")} if work else {}
    folds_done = {run.run_id: run.folds_done for run in stored}
    seconds, guessed = {}, set()
    made: set[Hashable] = set()
    for plan in sorted(work, key=lambda plan: plan.cost):
        fit, transform, classify, timed = history.fold(plan)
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

    def fold(self, plan: Plan) -> tuple[float, float, float, bool]:
        """Seconds to fit, transform and classify, and whether these very options were timed."""
        classifiers = _alike(plan.vectorizer.spec, plan.evaluator.spec)
        fitted, classified = self._closest(_alike(plan.vectorizer.spec)), self._closest(classifiers)
        fit, transform, classify = (
            _corrected(plan.guess[stage], [(t.guess[stage], t.seconds[stage]) for t in timings])
            for stage, timings in enumerate((fitted, fitted, classified))
        )
        return fit, transform, classify, classifiers[0] in self._by

    def _closest(self, keys: Sequence[Hashable]) -> list[Timing]:
        return next((self._by[key] for key in keys if key in self._by), [])


def _alike(vectorizer: str, evaluator: str | None = None) -> list[Hashable]:
    """Keys of runs that cost about the same, the most alike first."""
    if evaluator is None:
        return [vectorizer, (_name(vectorizer),)]
    return [(vectorizer, evaluator, 0), (_name(vectorizer), _name(evaluator), 1)]


def _corrected(guess: float, pairs: Sequence[tuple[float, float]]) -> float:
    """Scaled as the earlier guesses nearest to it were, of which a large one tells most."""
    known = [(guessed, took) for guessed, took in pairs if guessed]
    if not guess or not known:
        return guess
    nearest = heapq.nsmallest(3, known, key=lambda pair: abs(math.log(pair[0] / guess)))
    ratio = sum(took for _, took in nearest) / sum(guessed for guessed, _ in nearest)
    if abs(math.log(nearest[0][0] / guess)) > 0.1:
        ratio /= min(max(ratio, 1 / _PECULIARITY), _PECULIARITY)
    # Fixed costs and caches make a small run a poor guide to a far larger one.
    trust = min(1, 10 * max(guessed for guessed, _ in nearest) / guess)
    return guess * ratio**trust


def _name(spec: str) -> str:
    return spec.partition(":")[0]
