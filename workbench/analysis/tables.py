"""A table as CSV, JSON, Markdown or LaTeX, with the user's text staying text in each."""

import csv
import io
import json
import math
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from workbench.analysis.matrix import Matrix
from workbench.store.records import Run
from workbench.text import one_line

METRIC_NAMES = {
    "accuracy": "accuracy",
    "macro_f1": "macro-F1",
    "balanced_accuracy": "balanced accuracy",
    "pr_auc": "PR-AUC",
}
MARKS: Mapping[str | None, str] = {"best": " *", "tie": " ="}
MARKS_CAPTION = "* is the best on its split, and = cannot be told from it."
FEW_FOLDS = "With fewer than five folds, even a wide gap can pass for a tie."
_LATEX = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "±": r"$\pm$"}
    | {"[": "{[}", "]": "{]}", "*": "{*}"}  # after a row's \\, these would be its arguments
)
_FORMULA = re.compile(r"(?![+-]?[\d.]+$)\s*[=+\-@]|[\t\r]")


@dataclass(frozen=True)
class Table:
    columns: Sequence[str]
    rows: Sequence[Sequence[Any]]
    caption: str = ""

    @classmethod
    def of(cls, matrix: Matrix, marks: Mapping[str, str] | None = None) -> "Table":
        """`marks` are by run id, as `pairing.marks` gives them."""

        def cell(row: str, column: str) -> str:
            run = matrix.cells.get((row, column))
            mark = marks.get(run.run_id) if marks and run else None
            return matrix.text(row, column) + MARKS.get(mark, "")

        rows = [[row, *(cell(row, column) for column in matrix.columns)] for row in matrix.rows]
        shares = [matrix.majority(column) for column in matrix.columns]
        if any(share is not None for share in shares):
            rows.append(
                ["majority class", *("" if s is None else f"{100 * s:.1f}" for s in shares)]
            )
        columns = ["", *matrix.columns]
        if len(matrix.columns) > 1 and len(ranks := matrix.mean_ranks()) > 1:
            columns.append("mean rank")
            rows = [[*row, f"{ranks[row[0]]:.1f}" if row[0] in ranks else ""] for row in rows]
        tied = (run for run in matrix.cells.values() if marks and marks.get(run.run_id) == "tie")
        caption = _caption(matrix) + f" {MARKS_CAPTION}" * bool(marks)
        return cls(columns, rows, caption + f" {FEW_FOLDS}" * has_few_folds(tied))


def has_few_folds(runs: Iterable[Run]) -> bool:
    """Whether a t-test on any of them has so few degrees of freedom that it finds little."""
    return any(1 < run.n_folds < 5 for run in runs)


def shown(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.6g}"
    if value is None:
        return ""
    text = value.hex() if isinstance(value, bytes) else str(value)
    return text if text.isprintable() else one_line(text)


def to_csv(table: Table) -> str:
    """Text that a spreadsheet would take for a formula starts with an apostrophe."""
    out = io.StringIO()
    csv.writer(out, lineterminator="\n").writerows(
        map(spreadsheet_cell, row) for row in (table.columns, *table.rows)
    )
    return out.getvalue()


def spreadsheet_cell(value: Any) -> Any:
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value


def to_json(table: Table) -> str:
    names = [
        f"{name}_{seen + 1}" if (seen := table.columns[:place].count(name)) else name
        for place, name in enumerate(table.columns)
    ]
    rows = ([None if v in (math.inf, -math.inf) else v for v in row] for row in table.rows)
    encode = json.JSONEncoder(default=bytes.hex).encode
    lines = (encode(dict(zip(names, row, strict=True))) for row in rows)
    return "[" + ",\n ".join(lines) + "]\n"


def markdown_text(value: Any) -> str:
    return re.sub(r"[\\`*\[\]<>|&~$]|(?<!\w)_|_(?!\w)", r"\\\g<0>", shown(value))


def markdown_paragraph(text: str) -> str:
    """At the start of a line, more characters have a meaning: they open a heading or a list."""
    return re.sub(
        r"^(\d*)((?<=\d)[.)](?= |$)|(?<!\d)[#+=-])", r"\1\\\2", markdown_text(text).strip()
    )


def latex_text(value: Any) -> str:
    return shown(value).translate(_LATEX)


def to_markdown(table: Table) -> str:
    def line(cells: Sequence[Any]) -> str:
        return f"| {' | '.join(map(markdown_text, cells))} |\n"

    lines = map(line, (table.columns, ["---"] * len(table.columns), *table.rows))
    return "".join(lines) + (f"\n{markdown_paragraph(table.caption)}\n" if table.caption else "")


def to_latex(table: Table) -> str:
    def line(cells: Sequence[Any]) -> str:
        return " & ".join(map(latex_text, cells)) + " \\\\\n"

    return (
        (f"% {one_line(table.caption)}\n" if table.caption else "")
        + f"\\begin{{tabular}}{{l{'r' * (len(table.columns) - 1)}}}\n\\hline\n"
        + f"{line(table.columns)}\\hline\n{''.join(map(line, table.rows))}"
        + "\\hline\n\\end{tabular}\n"
    )


WRITERS: dict[str, Callable[[Table], str]] = {
    "csv": to_csv,
    "json": to_json,
    "markdown": to_markdown,
    "latex": to_latex,
}


def _caption(matrix: Matrix) -> str:
    if matrix.lower_is_better:
        return f"{matrix.value}, for one fold."
    by_metric: dict[str, list[str]] = {}
    for column in matrix.columns:
        by_metric.setdefault(matrix.metric(column), []).append(column)
    several = len(by_metric) > 1
    what = "; ".join(f"{m} ({', '.join(c)})" if several else m for m, c in by_metric.items())
    leaky = " ! marks a leaky protocol." * any(run.leaky for run in matrix.cells.values())
    return f"{what} in %, ± its standard deviation over folds.{leaky}"
