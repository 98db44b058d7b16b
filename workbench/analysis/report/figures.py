"""The figures of a report."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from matplotlib.axes import Axes

from workbench.analysis.comparison import Group
from workbench.analysis.profile import Profile
from workbench.analysis.report.contents import Contents, Projection, Section
from workbench.analysis.report.drawing import COLOURS, Picture, label, logarithmic, panels
from workbench.analysis.report.sheets import MEAN, Entry, Sheet
from workbench.catalog import specs
from workbench.store.records import Detail, Run

_MOST_ROWS = 40
_CLASSES_NAMED = 10

Lines = Mapping[str, Sequence[tuple[float, float]]]


def of_section(section: Section, details: Mapping[Run, Detail]) -> list[Picture]:
    sheet = section.sheet
    if len(sheet.rows) > _MOST_ROWS:
        return []
    if sheet.layout.baseline:
        return _heat_map(sheet)
    if sheet.layout.curve:
        return _curves(sheet, details)
    if section.curves:
        return _epochs(section)
    if section.comparison:
        return _boxes(section) + _front(sheet, section.comparison.groups)
    return _bars(sheet) if sheet.in_seconds else []


def of_data(contents: Contents) -> list[Picture]:
    def lengths(axes: Axes, profile: Profile) -> None:
        names = [f"{b.shortest}-{b.longest}" for b in profile.lengths]
        axes.bar(names, [b.count for b in profile.lengths], width=0.9)
        axes.tick_params("x", labelrotation=60, labelsize=8)
        axes.set(xlabel="tokens", ylabel="documents")

    def zipf(axes: Axes, profiles: Mapping[str, Profile]) -> None:
        for name, profile in profiles.items():
            axes.plot(*zip(*profile.zipf, strict=True), label=label(name))
        logarithmic(axes, "x", "y")
        axes.set(xlabel="rank", ylabel="occurrences")

    worded = {name: profile for name, profile in contents.profiles.items() if profile.zipf}
    return [
        *panels("Document lengths. The last bar takes the long tail.", contents.profiles, lengths),
        *panels(
            "Words by frequency (Zipf plot).", {"": worded} if worded else {}, zipf, legend=True
        ),
        *panels(
            "Test documents of the first fold, on the first two principal components of their "
            "vectors (PCA). Classes that overlap here may still be separable in more dimensions.",
            contents.projections,
            _scatter,
            height=3.3,
        ),
    ]


def _by_column(sheet: Sheet) -> dict[str, dict[str, Entry]]:
    columns: dict[str, dict[str, Entry]] = defaultdict(dict)
    for (row, column), entry in sheet.entries.items():
        if entry.runs and entry.value is not None:
            columns[column][row] = entry
    return columns


def _boxes(section: Section) -> list[Picture]:
    error = section.sheet.layout.value == "error"

    def draw(axes: Axes, entries: Mapping[str, Entry]) -> None:
        for place, entry in enumerate(entries.values()):
            scores = [score for run in entry.runs for score in section.fold_scores[run.run_id]]
            scores = [100 - score for score in scores] if error else scores
            if len(scores) > 2:
                axes.boxplot(
                    scores, positions=[place], orientation="horizontal", widths=0.6,
                    medianprops={"color": COLOURS[0]}, flierprops={"markersize": 3},
                )  # fmt: skip
            else:
                axes.plot(scores, [place] * len(scores), "o", color=COLOURS[0])
            if entry.published is not None:
                axes.plot(entry.published, place, "D", color=COLOURS[3], markersize=4)
        axes.set_yticks(range(len(entries)), map(label, entries))
        axes.set(ylim=(len(entries) - 0.5, -0.5), xlabel="error, %" if error else "%")

    columns = _by_column(section.sheet)
    published = any(e.published is not None for each in columns.values() for e in each.values())
    caption = "Scores over the folds." + " A red diamond is the published figure." * published
    return panels(caption, columns, draw, **_for_rows(columns))


def _bars(sheet: Sheet) -> list[Picture]:
    def draw(axes: Axes, entries: Mapping[str, Entry]) -> None:
        for place, entry in enumerate(entries.values()):
            axes.plot(max(entry.value or 0, 1e-4), place, "o", color=COLOURS[0])
        axes.set_yticks(range(len(entries)), map(label, entries))
        axes.set(ylim=(len(entries) - 0.5, -0.5), xlabel="seconds")
        axes.grid(axis="y", linewidth=0.3)
        logarithmic(axes, "x")

    columns = _by_column(sheet)
    return panels(f"{sheet.description}.", columns, draw, **_for_rows(columns))


def _for_rows(columns: Mapping[str, Mapping[str, Entry]]) -> dict[str, Any]:
    """Room for a named line for each row."""
    longest = max((len(row) for rows in columns.values() for row in rows), default=0)
    most = max(map(len, columns.values()), default=0)
    return {"across": 3 if longest < 18 else 2, "height": math.ceil(0.8 + 0.22 * most)}


def _front(sheet: Sheet, groups: Sequence[Group]) -> list[Picture]:
    def draw(axes: Axes, group: Group) -> None:
        points = {e: (max(e.seconds, 1e-3), 100 * e.score) for e in group.entries}
        front = sorted(point for entry, point in points.items() if entry.on_front)
        axes.step(*zip(*front, strict=True), where="post", color="grey", linewidth=0.8)
        for entry in sorted(points, key=lambda entry: sheet.rows.index(entry.name)):
            place = sheet.rows.index(entry.name)
            marker, colour = "os^"[place // 20], COLOURS[place % 20]
            axes.plot(*points[entry], marker, color=colour, label=label(entry.name))
        logarithmic(axes, "x")
        axes.set(xlabel="seconds a fold", ylabel="%")

    largest: dict[str, Group] = {}
    for group in (group for group in groups if group.entries[1:]):
        if len(group.entries) > len(largest.setdefault(group.dataset, group).entries):
            largest[group.dataset] = group
    caption = "Score against cost. The line joins the methods that nothing faster equals."
    return panels(caption, largest, draw, legend=True, height=max(3, 0.2 * len(sheet.rows)))


def _heat_map(sheet: Sheet) -> list[Picture]:
    rows = [row for row in sheet.rows if row not in (sheet.layout.baseline, MEAN)]
    columns = [column for column in sheet.columns if column != MEAN]
    values = {
        (down, across): entry.value
        for down, row in enumerate(rows)
        for across, column in enumerate(columns)
        if (entry := sheet.entries.get((row, column))) and entry.value is not None
    }

    def draw(axes: Axes, _: None) -> None:
        grid = [
            [values.get((y, x), math.nan) for x in range(len(columns))] for y in range(len(rows))
        ]
        reach = max(*map(abs, values.values()), 5)
        axes.imshow(grid, cmap="RdBu", vmin=-reach, vmax=reach, aspect="auto", interpolation="none")
        for (y, x), value in values.items():
            colour = "white" if abs(value) > 0.6 * reach else "black"
            axes.text(x, y, f"{value:+.1f}", ha="center", va="center", color=colour)
        axes.set_xticks(range(len(columns)), map(label, columns))
        axes.set_yticks(range(len(rows)), map(label, rows))

    caption = f'Differences in points from "{sheet.layout.baseline}": red is worse, blue is better.'
    return panels(caption, {"": None} if values else {}, draw, height=0.8 + 0.45 * len(rows))


def _curves(sheet: Sheet, details: Mapping[Run, Detail]) -> list[Picture]:
    """Against an option of the data set in one panel, or of the protocol in one a data set."""
    option = sheet.layout.curve
    lines: dict[str, dict[str, list[tuple[float, float]]]] = defaultdict(lambda: defaultdict(list))
    for column, entries in _by_column(sheet).items():
        for row, entry in entries.items():
            run, options = entry.runs[0], details[entry.runs[0]].options
            if option in options["dataset"]:
                panel, line, x = "", row, options["dataset"][option]
            else:
                first = next(
                    r for r, e in entries.items() if _but(e.runs[0], option) == _but(run, option)
                )
                x = next((o[option] for o in options.values() if option in o), None)
                panel, line = column, first.rpartition("  ")[0] or first
                if option == "train_size":  # what it came to, where the data has fewer rows
                    x = entry.n_train
            if isinstance(x, int | float) and x > 0 and entry.value is not None:
                lines[panel][line].append((x, entry.value))
    return _line_panels(f"{sheet.description}, against {option}.", lines, option, marker="o")


def _but(run: Run, option: str) -> list[object]:
    """All that defines a run's method, but for this option."""
    parsed = map(specs.parse, (run.vectorizer, run.evaluator, run.protocol))
    return [run.preprocessor, *((name, options | {option: ""}) for name, options in parsed)]


def _epochs(section: Section) -> list[Picture]:
    lines = {
        column: {
            row: [
                (point.elapsed, 100 * point.accuracy) for point in section.curves[e.runs[0].run_id]
            ]
            for row, e in entries.items()
        }
        for column, entries in _by_column(section.sheet).items()
    }
    caption = (
        "Accuracy in % on the test rows after each epoch, against the time since fitting began."
    )
    return _line_panels(caption, lines, "seconds")


def _line_panels(
    caption: str, lines: Mapping[str, Lines], x: str, marker: str = ""
) -> list[Picture]:
    names = list(dict.fromkeys(name for panel in lines.values() for name in panel))

    def draw(axes: Axes, panel: Lines) -> None:
        for name, points in panel.items():
            colour = COLOURS[names.index(name) % len(COLOURS)]
            axes.plot(
                *zip(*sorted(points), strict=True), marker=marker, color=colour, label=label(name)
            )
        logarithmic(axes, "x")
        axes.set_xlabel(label(x))

    return panels(caption, lines, draw, legend=True, height=max(3, 0.2 * len(names)))


def _scatter(axes: Axes, projection: Projection) -> None:
    for place, (name, _) in enumerate(Counter(sorted(projection.labels)).most_common()):
        points = [p for p, c in zip(projection.points, projection.labels, strict=True) if c == name]
        named = place < _CLASSES_NAMED
        colour = COLOURS[place] if named else "lightgrey"
        axes.plot(
            *zip(*points, strict=True), ".", color=colour, markersize=3, alpha=0.7,
            label=label(name) if named else None, zorder=2 if named else 1,
        )  # fmt: skip
    axes.legend(fontsize=6, markerscale=2, handletextpad=0, frameon=True)
    first, second = (f"{share:.0%} of the variance" for share in projection.shares)
    axes.set(xticks=[], yticks=[], xlabel=first, ylabel=second)
