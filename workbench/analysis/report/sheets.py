"""One of a study's tables: our figure in each cell, how it was got, and the published one."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import fmean

from workbench.analysis.matrix import TIMES
from workbench.analysis.pairing import Mark
from workbench.analysis.tables import (
    FEW_FOLDS,
    MARKS,
    MARKS_CAPTION,
    METRIC_NAMES,
    Table,
    has_few_folds,
)
from workbench.store.records import Run
from workbench.studies.definition import Layout
from workbench.studies.published import Published
from workbench.text import counted, duration

MEAN = "mean"
_CLOSE, _FAR = 1.5, 3.0
_IN_POINTS = ("score", "error", "best_epoch")
_IN_SECONDS = (*TIMES, "seconds_to_best", "epoch_seconds")
_DESCRIPTIONS = {
    "score": "{} in %",
    "error": "Error in %: 100 less the {}",
    "best_epoch": "Accuracy in % at the epoch that is best on the test rows, so an upper bound",
    "seconds": "Time for a fold, from tokens to predictions",
    "fit_seconds": "Time to fit the vectorizer, for a fold",
    "transform_seconds": "Time to make a fold's vectors",
    "classify_seconds": "Time to train and apply a fold's classifier",
    "preprocess_seconds": "Time to preprocess the text",
    "seconds_to_best": "Time for a fold, until the epoch that is best on the test rows",
    "epoch_seconds": "Time for one epoch of the classifier",
    "peak_mb": "Peak memory in MB",
    "mean_length": "Tokens in a document, on average",
    "n_words": "Distinct tokens",
}


@dataclass(frozen=True)
class Entry:
    """A cell. Figures are in the units shown: per cent, seconds or counts."""

    runs: tuple[Run, ...] = ()
    """The finished runs behind it, one for each seed."""
    value: float | None = None
    spread: float | None = None
    departures: tuple[str, ...] = ()
    """How the runs differ from what the study asks for, such as "1 of 10 folds"."""
    status: str = ""
    """Why there is no value."""
    estimate: float | None = None
    """Seconds that it would take on one core."""
    guessed: bool = False
    """Whether the estimate is of a method that was never timed with these options."""
    published: float | None = None
    mark: Mark | None = None
    n_train: int | None = None
    leaky: bool = False


@dataclass(frozen=True)
class Sheet:
    layout: Layout
    entries: Mapping[tuple[str, str], Entry]
    """By row and column, in the order of the study."""
    credits: tuple[str, ...] = ()

    @classmethod
    def of(
        cls, layout: Layout, entries: Mapping[tuple[str, str], Entry], published: Published
    ) -> "Sheet":
        cells = _differences(entries, layout.baseline) if layout.baseline else dict(entries)
        if layout.margins:
            cells |= _means({at: e for at, e in cells.items() if at[0] != layout.baseline})
        columns = {column for _, column in cells}
        for (row, column), figure in published.figures.items():
            quoted = row not in (*layout.rows, MEAN) and column in columns
            if (row, column) in cells or quoted:
                cells[row, column] = replace(cells.get((row, column), Entry()), published=figure)
        return cls(layout, cells, published.credits)

    @property
    def rows(self) -> list[str]:
        present = dict.fromkeys(row for row, _ in self.entries)
        return [row for row in dict.fromkeys((*self.layout.rows, *present)) if row in present]

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys(column for _, column in self.entries))

    @property
    def runs(self) -> list[Run]:
        return [run for entry in self.entries.values() for run in entry.runs]

    @property
    def in_seconds(self) -> bool:
        return self.layout.value in _IN_SECONDS

    @property
    def description(self) -> str:
        metrics = {METRIC_NAMES[run.metric]: None for run in self.runs} or {"score": None}
        if len(metrics) > 1:
            by = {
                c: METRIC_NAMES[run.metric] for (_, c), e in self.entries.items() for run in e.runs
            }
            metrics = {f"{m} ({', '.join(c for c in by if by[c] == m)})": None for m in metrics}
        text = _DESCRIPTIONS[self.layout.value].format(", ".join(metrics))
        return text if text.startswith("PR") else text[0].upper() + text[1:]

    def number(self, row: str, value: float) -> str:
        if self.in_seconds and value >= 100:  # minutes would round published times away
            return f"{value:,.0f} s"
        if self.in_seconds:
            return duration(value) if value >= 0.01 else f"{1000 * value:.1f} ms"
        if self.layout.baseline and row != self.layout.baseline:
            return f"{value:+.1f}"
        return f"{value:,.0f}" if self.layout.value in ("n_words", "peak_mb") else f"{value:.1f}"

    def parts(self, row: str, column: str) -> tuple[str, str, str]:
        """A cell's text: our figure, the published one, and what the reader must know of ours."""
        entry = self.entries.get((row, column), Entry())
        ours, remarks = entry.status, entry.departures
        if entry.value is not None:
            spread = "" if entry.spread is None else f" ±{entry.spread:.1f}"
            leaky = "!" * (entry.leaky and self.layout.value in _IN_POINTS)
            # The mark goes first: after the figure, = would seem to say that it equals the next.
            mark = MARKS.get(entry.mark, "")
            ours = f"{mark} {self.number(row, entry.value)}{spread}{leaky}".strip()
        elif entry.estimate is not None:
            remarks = (f"{'perhaps' if entry.guessed else 'about'} {duration(entry.estimate)}",)
        theirs = "" if entry.published is None else f"({self.number(row, entry.published)})"
        return ours, theirs, ", ".join(remarks)

    def table(self) -> Table:
        def text(ours: str, theirs: str, remarks: str) -> str:
            return " ".join(filter(None, (ours, theirs, remarks and f"[{remarks}]")))

        rows = [[row, *(text(*self.parts(row, c)) for c in self.columns)] for row in self.rows]
        return Table(["", *self.columns], rows, self.caption())

    def footnoted(self) -> Table:
        """With numbers for the runs' departures, for a page on which cells cannot wrap."""
        numbers: dict[str, str] = {}
        entries = dict(self.entries)
        for at, entry in entries.items():
            if entry.runs:
                notes = (numbers.setdefault(d, str(len(numbers) + 1)) for d in entry.departures)
                entries[at] = replace(entry, departures=tuple(notes))
        table = replace(self, entries=entries).table()
        key = "".join(f" [{number}] {departure}." for departure, number in numbers.items())
        return replace(table, caption=table.caption + key)

    def records(self) -> Table:
        """A row of plain numbers for each cell."""
        columns = ["row", "column", self.layout.value, "std", "published", "status", "departures"]
        rows = [
            [
                *(*at, e.value, e.spread, e.published, e.status or "done" * (e.value is not None)),
                *("; ".join(e.departures), e.estimate, int(e.leaky), e.mark),
                " ".join(run.run_id for run in e.runs),
            ]
            for at, e in self.entries.items()
        ]
        return Table([*columns, "estimated_seconds", "leaky", "mark", "run_ids"], rows)

    def caption(self) -> str:
        entries, baseline = self.entries.values(), self.layout.baseline
        leaky = self.layout.value in _IN_POINTS and any(entry.leaky for entry in entries)
        seeds = any(len(entry.runs) > 1 for entry in entries)
        said = {
            f"{self.description}.": True,
            f'Other rows are differences in points from "{baseline}".': baseline,
            f"± is the standard deviation over {'seeds, or else over ' * seeds}folds.": any(
                entry.spread is not None for entry in entries
            ),
            "! marks a leaky protocol.": leaky,
            MARKS_CAPTION: any(entry.mark for entry in entries),
            FEW_FOLDS: has_few_folds(e.runs[0] for e in entries if e.runs and e.mark == "tie"),
            f"In parentheses: {'; '.join(self.credits)}.": any(
                entry.published is not None for entry in entries
            ),
            "A remark in a cell says how its run departs from the study.": any(
                entry.departures for entry in entries if entry.runs
            ),
            "Estimated times are for one core.": any(entry.estimate for entry in entries),
            '"Perhaps" marks a method that was not timed with these options.': any(
                entry.guessed for entry in entries
            ),
        }
        return " ".join(sentence for sentence, wanted in said.items() if wanted)

    def agreement(self) -> str:
        """How near ours are to the published figures."""
        gaps = {
            at: entry.value - entry.published
            for at, entry in self.entries.items()
            if entry.value is not None and entry.published is not None and MEAN not in at
        }
        if not gaps or self.layout.value not in _IN_POINTS:
            return ""
        close = sum(abs(gap) <= _CLOSE for gap in gaps.values())
        far = [f"{row} on {c} ({gap:+.1f})" for (row, c), gap in gaps.items() if abs(gap) > _FAR]
        return (
            f"Within {_CLOSE} points of the published figure: "
            f"{close} of {counted(len(gaps), 'cell')}. "
            f"More than {_FAR:g} points away: {', '.join(far) or 'none'}."
        )


def _differences(
    entries: Mapping[tuple[str, str], Entry], baseline: str
) -> dict[tuple[str, str], Entry]:
    def less(entry: Entry, base: Entry) -> Entry:
        if entry.value is None:
            return entry
        if base.value is None:
            return replace(entry, value=None, status=f"{entry.value:.1f}, with no baseline")
        return replace(entry, value=entry.value - base.value, spread=None)

    return {
        (row, column): entry
        if row == baseline
        else less(entry, entries.get((baseline, column), Entry()))
        for (row, column), entry in entries.items()
    }


def _means(entries: Mapping[tuple[str, str], Entry]) -> dict[tuple[str, str], Entry]:
    cells: dict[tuple[str, str], list[Entry]] = {}
    for margin in (lambda r, c: (r, MEAN), lambda r, c: (MEAN, c), lambda r, c: (MEAN, MEAN)):
        for at, entry in entries.items():
            cells.setdefault(margin(*at), []).append(entry)
    return {at: _mean(each) for at, each in cells.items()}


def _mean(entries: Sequence[Entry]) -> Entry:
    known = [entry for entry in entries if entry.value is not None]
    if not known:
        return Entry(status="not run")
    return Entry(
        value=fmean(entry.value or 0 for entry in known),
        departures=(f"of {counted(len(known), 'cell')}",),
        leaky=any(entry.leaky for entry in known),
    )
