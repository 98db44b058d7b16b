"""A data set's profile and audit as plain text, for the command line and the app."""

import math
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from rich.cells import cell_len, set_cell_size

from workbench.experiment.plan import Card
from workbench.text import one_line

if TYPE_CHECKING:
    from workbench.analysis.audit import Finding
    from workbench.analysis.profile import Profile

_CLASSES_SHOWN = 20
_ZIPF_ROWS = 8


@dataclass(frozen=True)
class Overview:
    spec: str
    about: str
    citation: str
    card: Card
    profile: "Profile"
    findings: tuple["Finding", ...]
    against: tuple[str, ...] = ()
    """The data sets that it was compared with."""

    def sections(self, width: int = 80) -> dict[str, list[str]]:
        """Headings and their lines. No line is wider than `width`, or holds a control code."""
        profile, inner = self.profile, width - 2
        shown = profile.classes[:_CLASSES_SHOWN]
        more = len(profile.classes) - len(shown)
        name_width = min(max(cell_len(one_line(each.name)) for each in shown), inner // 3)
        lengths = [(_span(b.shortest, b.longest), b.count) for b in profile.lengths]
        sections = {
            "Figures": _figures(profile),
            "Classes": [
                *_bars([(each.name, each.count) for each in shown], profile.n_documents, inner),
                *[f"and {more:,} smaller"] * (more > 0),
            ],
            "Tokens in a document": _bars(lengths, profile.n_documents, inner),
            "Word counts by rank (Zipf plot, log scales)": [
                *_zipf(profile.zipf, inner),
                f"Most common: {' '.join(profile.commonest)}",
            ],
            "Examples": [f"{_fit(each.name, name_width)}  {each.example}" for each in shown],
            "Audit": list(self._audit(inner)),
        }
        return {
            heading: [f"  {_fit(line, inner)}".rstrip() for line in lines]
            for heading, lines in sections.items()
        }

    def text(self, width: int = 80) -> str:
        title = (self.spec, self.about, self.citation and f"Cite: {self.citation}")
        blocks = [[line for each in title for line in textwrap.wrap(one_line(each), width)]]
        blocks += [[heading, *lines] for heading, lines in self.sections(width).items()]
        return "\n\n".join(map("\n".join, blocks))

    def _audit(self, width: int) -> Iterator[str]:
        def item(sentence: str) -> list[str]:
            return textwrap.wrap(f"- {one_line(sentence)}", width, subsequent_indent="  ")

        for note in self.card.notes:
            yield from item(note)
        for why, count in self.card.dropped.items():
            yield from item(f"Left out {count:,}: {why}.")
        if self.card.leak:
            yield from item(f"Leaky: {self.card.leak}.")
        for found in self.findings:
            yield from item(
                f"{found.what[0].upper()}{found.what[1:]}: {found.count:,}. {found.consequence}"
            )
            if found.example:
                yield f"    e.g. {found.example}"
        kinds = {found.kind for found in self.findings}
        checks = {
            "repeated texts": {"repeats"},
            "conflicting labels": {"conflicts"},
            "suspicious lengths": {"empty", "long", "short", "cut"},
            **({"overlap between its parts": {"split"}} if self.profile.parts else {}),
            **({f"overlap with {', '.join(self.against)}": {"overlap"}} if self.against else {}),
        }
        if clean := [check for check, ours in checks.items() if not ours & kinds]:
            yield from item(f"Not found: {'; '.join(clean)}.")


def _figures(profile: "Profile") -> list[str]:
    parts = ", ".join(f"{name} {count:,}" for name, count in profile.parts.items())
    lengths = f"mean {profile.mean_length:.1f}, median {profile.median_length:g}"
    figures = {
        "Documents": f"{profile.n_documents:,}" + f" ({parts})" * bool(parts),
        "Fragments of others": profile.n_fragments and f"{profile.n_fragments:,}",
        "Unlabelled documents": profile.n_unlabelled and f"{profile.n_unlabelled:,}",
        "Groups": profile.n_groups and f"{profile.n_groups:,}",
        "Classes": f"{len(profile.classes):,}",
        "Majority baseline": f"{profile.majority:.1%} accuracy"
        + " on the test rows" * ("test" in profile.parts),
        "Tokens": f"{profile.n_tokens:,} (a document: {lengths})",
        "Distinct words": f"{profile.n_words:,}",
    }
    if (covered := profile.coverage) and profile.n_words:
        figures["Words with a vector"] = (
            f"{covered.words:,} ({covered.words / profile.n_words:.1%} of words, "
            f"{covered.tokens / profile.n_tokens:.1%} of tokens)"
        )
    return [f"{name:22}{value}" for name, value in figures.items() if value]


def _bars(rows: Sequence[tuple[str, int]], total: int, width: int) -> list[str]:
    names = min(max(cell_len(one_line(name)) for name, _ in rows), width // 3)
    most = max(count for _, count in rows)
    digits = len(f"{most:,}")
    room = width - names - digits - 11
    return [
        f"{_fit(name, names)}  {count:{digits},} {count / total:6.1%}  "
        + "█" * round(room * count / most)
        for name, count in rows
    ]


def _zipf(points: Sequence[tuple[int, int]], width: int) -> list[str]:
    if len(points) < 2:
        return []
    (_, most), (last, _) = points[0], points[-1]
    margin = len(f"{most:,}")
    columns = min(width - margin - 2, 60)
    rows = [[" "] * columns for _ in range(_ZIPF_ROWS)]
    for rank, count in points:
        height = round((_ZIPF_ROWS - 1) * math.log(count, max(most, 2)))
        rows[-1 - height][round((columns - 1) * math.log(rank, last))] = "•"
    ticks = [f"{most:,}", *[""] * (_ZIPF_ROWS - 2), "1"]
    return [
        *(f"{tick:>{margin}} │{''.join(row)}" for tick, row in zip(ticks, rows, strict=True)),
        f"{'':{margin}} └{'─' * columns}",
        f"{'':{margin}}  1{last:>{columns - 1},}",
    ]


def _span(shortest: int, longest: int) -> str:
    return f"{shortest:,}" if shortest == longest else f"{shortest:,}-{longest:,}"


def _fit(text: str, width: int) -> str:
    """Exactly `width` cells: padded, or cut with an ellipsis."""
    text = one_line(text)
    fits = cell_len(text) <= width
    return set_cell_size(text, width) if fits else set_cell_size(text, width - 1) + "…"
