"""A matrix as a heat-coloured sheet, and one of its columns as a ranking."""

from collections.abc import Mapping, Sequence

from workbench.analysis.matrix import Matrix
from workbench.analysis.pairing import Mark
from workbench.text import duration
from workbench.tui import theme
from workbench.tui.theme import ACCENT, BOLD, DIM, GOOD, WARN
from workbench.tui.widgets import runs as shown
from workbench.tui.widgets.cells import Cell, bar, percent
from workbench.tui.widgets.sheet import Column, Row, Sheet

Marks = Mapping[str, Mark]
LEGEND = "* best  ≈ tied with it  ± over folds  ·  5 shows the tests"
_SIGNS = {"best": ("*", GOOD), "tie": ("≈", WARN), None: (" ", "")}


def numbers(matrix: Matrix, column: str, marks: Marks) -> dict[str, float]:
    """A column's numbers by row, the best first. Of equal ones, that which is marked so."""
    runs, sign = matrix.column(column), 1 if matrix.lower_is_better else -1
    found = {row: n for row, run in runs.items() if (n := getattr(run, matrix.value)) is not None}
    best = marked_best(matrix, column, marks)
    return {
        row: found[row] for row in sorted(found, key=lambda r: (sign * found[r], r not in best))
    }


def marked_best(matrix: Matrix, column: str, marks: Marks) -> list[str]:
    return [row for row, run in matrix.column(column).items() if marks.get(run.run_id) == "best"]


def heat_sheet(
    matrix: Matrix, order: Sequence[str], ranks: Mapping[str, float], marks: Marks, plain: bool
) -> Sheet:
    """Colours run from each column's worst to its best."""
    down = [_column(matrix, column, marks, plain) for column in matrix.columns]
    ranked = len(matrix.columns) > 1 and len(ranks) > 1
    rows = [
        Row(
            row,
            [row, *(cells.get(row, "") for cells in down)]
            + [f"{ranks[row]:.1f}" if row in ranks else ""] * ranked,
        )
        for row in order
    ]
    shares = [matrix.majority(column) for column in matrix.columns]
    baseline: list[Cell] = [("majority class", DIM), *((f"  {percent(s)}", DIM) for s in shares)]
    foot = [Row(None, baseline + [""] * ranked)] if any(s is not None for s in shares) else []
    columns = [Column(least=22), *(Column(f"  {c}", width=11, least=14) for c in matrix.columns)]
    return Sheet(columns + [Column("mean rank", right=True)] * ranked, rows, foot)


def _column(matrix: Matrix, column: str, marks: Marks, plain: bool) -> dict[str, Cell]:
    values = numbers(matrix, column, marks)
    best, worst = next(iter(values.values()), 0), next(reversed(values.values()), 0)
    cells: dict[str, Cell] = {}
    for row, run in matrix.column(column).items():
        if row in values:
            share = (values[row] - worst) / (best - worst) if best != worst else 1
            style = f"{BOLD} " * (values[row] == best) + theme.heat(share, plain)
            cells[row] = f"{_SIGNS[marks.get(run.run_id)][0]} {matrix.text(row, column)}", style
        elif run.status == "running":
            cells[row] = f"▶ {run.folds_done}/{run.n_folds} folds", ACCENT
        elif run.status != "done":
            cells[row] = shown.STATES[run.status]
    return cells


def headline(matrix: Matrix, column: str, marks: Marks) -> str:
    """Who wins the column, where its runs have been tested against one best."""
    runs, best = matrix.column(column), marked_best(matrix, column, marks)
    tied = [row for row, run in runs.items() if marks.get(run.run_id) == "tie"]
    if len(best) != 1 or len({run.test_key for run in runs.values()}) > 1:
        return f"{column}: ranking"
    so_far = " so far" * any(not run.ended for run in runs.values())
    if not tied:
        return f"{column}: {best[0]} is best{so_far}, by more than chance"
    others = tied[0] if len(tied) == 1 else f"{len(tied):,} others"
    return f"{column}: {best[0]} leads{so_far}, but is tied with {others}"


def ranking(matrix: Matrix, column: str, marks: Marks, length: int) -> Sheet:
    """Each run's number as a bar, beside what it costs. A score's bar starts at the baseline."""
    values = numbers(matrix, column, marks)
    start = 0 if matrix.lower_is_better else matrix.majority(column) or 0
    span = max(values.values(), default=0) - start
    rows = []
    for row, value in values.items():
        run = matrix.cells[row, column]
        mark = _SIGNS[marks.get(run.run_id)]
        cells: list[Cell] = [
            row,
            bar((value - start) / span if span > 0 else 0, length, mark[1] or ACCENT)[0],
            mark,
            matrix.text(row, column),
            duration(run.seconds or 0),
            f"{run.peak_mb or 0:,.0f} MB",
        ]
        rows.append(Row(row, cells))
    columns = [
        Column(least=16),
        Column("above the majority class" * bool(start), width=length, least=length, optional=1),
        Column(),
        Column(matrix.metric(column)),
        Column("a fold", right=True),
        Column("memory", right=True, optional=2),
    ]
    return Sheet(columns, rows)
