"""How runs are named and their states shown, the same on every screen."""

from collections.abc import Sequence

from workbench.analysis.matrix import short
from workbench.store.records import Fold, Run
from workbench.tui.theme import ACCENT, BAD, BOLD, DIM, GOOD, WARN
from workbench.tui.widgets.cells import Cell, Span, bar, percent

STATES: dict[str, Span] = {
    "queued": ("· queued", DIM),
    "running": ("▶ running", ACCENT),
    "done": ("✓ done", GOOD),
    "failed": ("✗ failed", BAD),
    "cancelled": ("- cancelled", WARN),
    "stranded": ("! stranded", BAD),
}


def specs(run: Run) -> list[str]:
    return [short(run.dataset), run.preprocessor, run.vectorizer, run.evaluator, run.protocol]


def methods(runs: Sequence[Run]) -> list[str]:
    """Each run's vectorizer, and whatever else but its data set tells it from the others."""
    parts = [
        [run.vectorizer, run.evaluator, run.preprocessor, run.protocol, f"seed {run.seed}"]
        for run in runs
    ]
    kept = [n for n, down in enumerate(zip(*parts, strict=True)) if not n or len(set(down)) > 1]
    return ["  ".join(each[n] for n in kept) for each in parts]


def names(runs: Sequence[Run]) -> list[str]:
    pairs = zip(runs, methods(runs), strict=True)
    return [f"{method} on {short(run.dataset)}" for run, method in pairs]


def progress(run: Run) -> Cell:
    share = run.folds_done / run.n_folds
    count = (f" {run.folds_done}/{run.n_folds}", "")
    return [*bar(share, 6, GOOD if run.status == "done" else ACCENT), count]


def stage(fold: Fold) -> str:
    return (fold.stage or "") + ("" if fold.progress is None else f" {fold.progress:.0%}")


def score(run: Run) -> Cell:
    if run.score is None:
        return ""
    spread = "" if run.score_std is None else f" ±{percent(run.score_std)}"
    return [(percent(run.score), BOLD), (spread, DIM), ("!" * run.leaky, WARN)]
