"""Which differences between runs are real, and what the better ones cost."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean, median

from workbench.analysis.matrix import AXES, short
from workbench.analysis.pairing import Paired
from workbench.analysis.statistics import ALPHA, Difference, Interval
from workbench.errors import InputError
from workbench.store.reader import Reader
from workbench.store.records import Run


@dataclass(frozen=True)
class Entry:
    run: Run
    name: str
    score: float
    interval: Interval
    difference: Difference | None
    """From the best, which has none."""
    p: float | None
    """The difference's p-value, after Holm's correction."""
    seconds: float
    """For the median fold, since a worker's first fold also pays for imports and compilation."""
    on_front: bool
    """Whether every faster run scores less."""

    @property
    def tied(self) -> bool:
        """Whether it is the best, or cannot be told from it."""
        return self.p is None or self.p >= ALPHA


@dataclass(frozen=True)
class Group:
    """Runs that scored the same rows, the best first. Tests never cross from one to another."""

    dataset: str
    metric: str
    test: str
    entries: tuple[Entry, ...]

    @property
    def best(self) -> Entry:
        return self.entries[0]

    @property
    def cheapest_tied(self) -> Entry:
        return min((each for each in self.entries if each.tied), key=lambda e: e.seconds)


@dataclass(frozen=True)
class Ranking:
    """The methods that ran on every data set."""

    mean_ranks: Mapping[str, float]
    """The best first; 1 is the best."""
    n_datasets: int
    p: float | None
    """Friedman's test, given at least three methods and three data sets."""
    critical_difference: float | None
    """Nemenyi's: mean ranks further apart than this differ."""


@dataclass(frozen=True)
class Comparison:
    groups: tuple[Group, ...]
    ranking: Ranking | None


@dataclass(frozen=True)
class Disagreement:
    document: int
    """The row's number in the loaded data set, from 0."""
    label: str
    first: str
    second: str


def compare(
    store: Reader,
    runs: Sequence[Run],
    metric: str | None = None,
    names: Mapping[str, str] | None = None,
) -> Comparison:
    """Compare the finished runs by `metric`, or by their own. `names` has one for each run id."""
    done = [run for run in runs if run.status == "done"]
    names = names or method_names(done)
    groups = tuple(_group(store, paired, names) for paired in Paired.groups(store, done, metric))
    return Comparison(groups, _ranking(groups))


def disagreements(store: Reader, first: Run, second: Run) -> list[Disagreement]:
    """The documents that two runs class differently."""
    if first.test_key != second.test_key or {first.status, second.status} != {"done"}:
        raise InputError(
            f"{first.run_id} and {second.run_id} have not scored the same documents. "
            "Choose finished runs with the same data set, protocol and seed."
        )
    pairs = zip(store.predictions(first.run_id), store.predictions(second.run_id), strict=True)
    return [
        Disagreement(one.document, one.label, one.predicted, other.predicted)
        for one, other in pairs
        if one.predicted != other.predicted
    ]


def method_names(runs: Sequence[Run]) -> dict[str, str]:
    """By run id: the vectorizer, and whatever else varies among runs on one data set."""

    def varies(axis: str) -> bool:
        pairs = {(run.dataset, getattr(run, axis)) for run in runs}
        return len(pairs) > len({run.dataset for run in runs})

    axes = ["vectorizer", *(a for a in AXES if a not in ("dataset", "vectorizer") and varies(a))]
    return {run.run_id: "  ".join(getattr(run, axis) for axis in axes) for run in runs}


def _group(store: Reader, paired: Paired, names: Mapping[str, str]) -> Group:
    entries, fastest = [], float("inf")
    tests: list[tuple[Difference | None, float | None]] = [(None, None), *paired.against_best()]
    for run, (difference, p) in zip(paired.runs, tests, strict=True):
        score, seconds = paired.score(run), median(store.fold_seconds(run.run_id))
        estimates = score, paired.interval(run), difference, p
        entries.append(Entry(run, names[run.run_id], *estimates, seconds, seconds < fastest))
        fastest = min(fastest, seconds)
    return Group(short(paired.runs[0].dataset), paired.metric, paired.test, tuple(entries))


def _ranking(groups: Sequence[Group]) -> Ranking | None:
    """A data set counts once, however many seeds and splits it ran with."""
    scores: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for group in groups:
        for entry in group.entries:
            scores[entry.name][entry.run.dataset].append(entry.score)
    datasets = list({dataset: None for each in scores.values() for dataset in each})
    table = {
        name: [fmean(each[dataset]) for dataset in datasets]
        for name, each in scores.items()
        if len(each) == len(datasets)
    }
    metrics = {(entry.run.dataset, group.metric) for group in groups for entry in group.entries}
    if len(table) < 2 or len(datasets) < 2 or len(metrics) > len(datasets):
        return None
    from scipy import stats

    ranks = stats.rankdata([[-score for score in row] for row in table.values()], axis=0)
    means = dict(sorted(zip(table, ranks.mean(axis=1).tolist(), strict=True), key=lambda p: p[1]))
    count = len(table)
    if min(count, len(datasets)) < 3 or not ranks.std():
        return Ranking(means, len(datasets), None, None)
    spread = stats.studentized_range.ppf(1 - ALPHA, count, float("inf"))
    critical = spread * (count * (count + 1) / (12 * len(datasets))) ** 0.5
    p = stats.friedmanchisquare(*table.values()).pvalue
    return Ranking(means, len(datasets), float(p), float(critical))
