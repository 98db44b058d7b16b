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


def numbers(matrix: Matrix, column: str) -> dict[str, float]:
    """A column's numbers by row, the best first."""
    found = [(row, n) for row in matrix.rows if (n := matrix.number(row, column)) is not None]
    return dict(sorted(found, key=lambda pair: pair[1], reverse=not matrix.lower_is_better))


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
    values = numbers(matrix, column)
    best, worst = next(iter(values.values()), 0), next(reversed(values.values()), 0)
    cells: dict[str, Cell] = {}
    for row in matrix.rows:
        if not (run := matrix.cells.get((row, column))):
            continue
        if row not in values:
            state, style = shown.STATES[run.status]
            running = f"▶ {run.folds_done}/{run.n_folds} folds"
            cells[row] = (
                ""
                if run.status == "done"
                else (running if run.status == "running" else state, style)
            )
            continue
        style = theme.heat((values[row] - worst) / (best - worst) if best != worst else 1, plain)
        is_best, mark = values[row] == best, _SIGNS[marks.get(run.run_id)][0]
        cells[row] = (f"{mark} {matrix.text(row, column)}", f"{BOLD} {style}" if is_best else style)
    return cells


def headline(matrix: Matrix, column: str, marks: Marks) -> str:
    """Who wins the column, where its runs have been tested against one best."""
    runs = {row: run for row in matrix.rows if (run := matrix.cells.get((row, column)))}
    best, tied = ([r for r in runs if marks.get(runs[r].run_id) == m] for m in ("best", "tie"))
    if len(best) != 1 or len({run.test_key for run in runs.values()}) > 1:
        return f"{column}: ranking"
    so_far = " so far" * any(not run.ended for run in runs.values())
    if not tied:
        return f"{column}: {best[0]} is best{so_far}, by more than chance"
    others = tied[0] if len(tied) == 1 else f"{len(tied):,} others"
    return f"{column}: {best[0]} leads{so_far}, but is tied with {others}"


def ranking(matrix: Matrix, column: str, marks: Marks, length: int) -> Sheet:
    """Each run's number as a bar, beside what it costs. A score's bar starts at the baseline."""
    values = numbers(matrix, column)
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
