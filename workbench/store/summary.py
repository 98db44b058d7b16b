"""A finished run's figures, from its folds'."""

import json
import sqlite3
from statistics import fmean, stdev

from workbench.scores import from_cells
from workbench.store.messages import Row

_SECONDS = ("preprocess_seconds", "fit_seconds", "transform_seconds", "classify_seconds")


def summarise(db: sqlite3.Connection, run_id: str) -> Row:
    """Accuracy, PR-AUC and times are means over the folds.

    Macro-F1 and balanced accuracy come from all folds' predictions together. A mean over folds
    would flatter them wherever a rare class is missing from some.
    """
    folds = db.execute(
        """SELECT fold.*, confusion FROM fold JOIN outcome USING (run_id, fold)
           WHERE run_id = ? ORDER BY fold""",
        [run_id],
    ).fetchall()
    [(metric,)] = db.execute("SELECT metric FROM run WHERE run_id = ?", [run_id]).fetchall()

    def values(column: str) -> list[float]:
        return [fold[column] for fold in folds if fold[column] is not None]

    def spread(column: str) -> float | None:
        return stdev(values(column)) if len(values(column)) > 1 else None

    summary: Row = from_cells(cell for fold in folds for cell in json.loads(fold["confusion"]))
    for column in ("accuracy", "pr_auc", *_SECONDS):
        summary[column] = fmean(values(column)) if values(column) else None
    return summary | {
        "score": summary[metric],
        "score_std": spread(metric),
        "accuracy_std": spread("accuracy"),
        "peak_mb": max(values("peak_mb")),
    }
