"""A comparison in tables and in plain sentences."""

from collections.abc import Sequence

from workbench.analysis.comparison import Comparison, Entry, Group, Ranking
from workbench.analysis.matrix import baseline
from workbench.analysis.statistics import ALPHA
from workbench.analysis.tables import FEW_FOLDS, METRIC_NAMES, Table, has_few_folds
from workbench.text import counted, duration

_NAMED = 6


def title(group: Group) -> str:
    run = group.best.run
    split = counted(run.n_folds, "fold") if run.n_folds > 1 else "one split"
    seed = f", seed {run.seed}" * (not _seeds_vary(group))
    return f"{group.dataset}: {METRIC_NAMES[group.metric]} in %, {split}{seed}"


def group_table(group: Group) -> Table:
    def row(entry: Entry) -> list[str]:
        gap = entry.difference
        verdict = "best" if gap is None else "tied" if entry.tied else "worse"
        return [
            entry.name + f"  seed {entry.run.seed}" * _seeds_vary(group),
            f"{100 * entry.score:.1f}{'!' * entry.run.leaky}",
            "{:.1f} to {:.1f}".format(*(100 * end for end in entry.interval)),
            "{:+.1f} ({:+.1f} to {:+.1f})".format(*(100 * x for x in (gap.value, *gap.interval)))
            if gap
            else "",
            "" if entry.p is None else _p(entry.p),
            verdict if len(group.entries) > 1 else "alone on this split",
            duration(entry.seconds) + " +" * entry.on_front,
            entry.run.run_id,
        ]

    columns = ["", "score", "95% interval", "from the best", "p", "", "a fold", "run"]
    caption = f"p: {group.test}, Holm-corrected. + nothing faster scores as much."
    leaky = " ! a leaky protocol." * any(entry.run.leaky for entry in group.entries)
    few = f" {FEW_FOLDS}" * has_few_folds(entry.run for entry in group.entries[1:] if entry.tied)
    return Table(columns, [row(entry) for entry in group.entries], caption + leaky + few)


def ranking_table(ranking: Ranking) -> Table:
    caption = f"Of the methods that ran alike on all {ranking.n_datasets} data sets. "
    if ranking.p is None:
        caption += "Friedman's test needs three methods that differ, and three data sets."
    elif ranking.p < ALPHA:
        caption += f"The methods differ (Friedman's test, p {_p(ranking.p)}), and two of them do "
        caption += f"where their ranks are over {ranking.critical_difference:.2f} apart (Nemenyi)."
    else:
        caption += f"Friedman's test finds no difference (p {_p(ranking.p)})."
    rows = [[name, f"{rank:.2f}"] for name, rank in ranking.mean_ranks.items()]
    return Table(["", "mean rank"], rows, caption)


def records(comparison: Comparison) -> Table:
    """A row of plain numbers for each run, for programs to read."""
    ranking = comparison.ranking
    columns = """run_id dataset method metric seed leaky score score_low score_high best_run_id
        difference difference_low difference_high test p p_holm tied seconds on_front mean_rank
        friedman_p""".split()  # noqa: SIM905
    rows = [
        [
            *(e.run.run_id, e.run.dataset, e.name, group.metric, e.run.seed, e.run.leaky),
            *(e.score, *e.interval, group.best.run.run_id),
            *((gap.value, *gap.interval, group.test, gap.p) if gap else [None] * 5),
            *(e.p, e.tied, e.seconds, e.on_front),
            *((ranking.mean_ranks.get(e.name), ranking.p) if ranking else (None, None)),
        ]
        for group in comparison.groups
        for e in group.entries
        for gap in [e.difference]
    ]
    return Table(columns, rows)


def sentences(group: Group) -> list[str]:
    """The best, its ties, the cheapest of those, and how far they are above guessing."""
    best, cheapest = group.best, group.cheapest_tied
    low, high = (100 * end for end in best.interval)
    said = [
        f"The best is {best.name}, with {100 * best.score:.1f}% {METRIC_NAMES[group.metric]} "
        f"(95% interval {low:.1f} to {high:.1f}){', on a leaky protocol' * best.run.leaky}."
    ]
    if ties := [entry for entry in group.entries[1:] if entry.tied]:
        named = listed([f"{entry.name} ({100 * entry.score:.1f})" for entry in ties])
        said.append(f"This data cannot tell it from {named}.")
        cost = f"{duration(cheapest.seconds)} a fold"
        if cheapest is best:
            said.append(f"It is also the cheapest of these, at {cost}.")
        else:
            against = duration(best.seconds)
            said.append(f"The cheapest of these is {cheapest.name}, at {cost} against {against}.")
    elif len(group.entries) > 1:
        cost = duration(best.seconds)
        said.append(f"It beats every other by more than chance, and takes {cost} a fold.")
    return [*said, _above_majority(group, [best, *ties])]


def listed(names: Sequence[str]) -> str:
    if len(names) > _NAMED:
        names = [*names[: _NAMED - 1], f"{len(names) - _NAMED + 1} more"]
    return ", ".join(names[:-1]) + " or " * (len(names) > 1) + names[-1]


def _seeds_vary(group: Group) -> bool:
    """They can on an official split, which no seed changes."""
    return len({entry.run.seed for entry in group.entries}) > 1


def _above_majority(group: Group, leaders: Sequence[Entry]) -> str:
    best = group.best
    floor = baseline(group.metric, best.run.majority, best.run.n_classes) or 0
    majority = f"the majority baseline ({100 * floor:.1f}), which always answers one class"
    if best.interval[0] <= floor:
        return f"Nothing here is clearly above {majority}. Check the labels, or add documents."
    leads = dict.fromkeys(f"{100 * (entry.score - floor):.1f}" for entry in (leaders[-1], best))
    subject = "They are" if len(leaders) > 1 else "It is"
    return f"{subject} {' to '.join(leads)} points above {majority}."


def _p(value: float) -> str:
    return "<0.001" if value < 0.001 else f"{value:.3f}"
