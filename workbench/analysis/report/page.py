"""A report as one HTML page, which loads nothing and runs nothing."""

from base64 import b64encode
from collections.abc import Iterable, Iterator, Sequence
from html import escape

from workbench.analysis import verdicts
from workbench.analysis.report import provenance
from workbench.analysis.report.contents import Contents, Section
from workbench.analysis.report.drawing import Picture
from workbench.analysis.report.sheets import Sheet
from workbench.analysis.tables import Table, shown
from workbench.text import printable

_HEAD = """<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta name="generator" content="workbench">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<style>
body { font: 15px/1.5 system-ui, sans-serif; color: #1c1e21; background: white;
       max-width: 72rem; margin: 2rem auto; padding: 0 1rem; }
h2 { margin-top: 2.5rem; border-bottom: 1px solid #ccc; }
p { max-width: 52rem; }
.scroll, pre { overflow-x: auto; }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; font-size: 14px; }
th, td { padding: .2rem .6rem; text-align: left; vertical-align: top; border-bottom: 1px solid #e6e6e6; }
thead th { border-bottom: 1px solid #555; }
tbody th { font-weight: normal; }
.figures td, .figures thead th { text-align: right; }
.figures td span { display: block; white-space: nowrap; }
.best { font-weight: bold; }
.best, .tie { background: #e9f4e9; }
.published { color: #9a3412; font-weight: normal; }
small { display: block; font-weight: normal; min-width: 5.5rem; }
small, .caption, figcaption { color: #5c6370; font-size: 13px; }
figure { margin: 1.5rem 0; }
img { max-width: 100%; }
summary { cursor: pointer; margin: .6rem 0; }
</style>
"""  # noqa: E501


def page(
    contents: Contents, pictures: Sequence[Sequence[Picture]], of_data: Sequence[Picture]
) -> str:
    """`pictures` has those of each section."""
    parts = [_HEAD, _tag("title", contents.name), "</head><body>", _tag("h1", contents.name)]
    parts += _paragraphs(contents.summary, contents.notes, *contents.problems)
    for section, drawn in zip(contents.sections, pictures, strict=True):
        parts += _section(section, drawn)
    if of_data:
        parts += [_tag("h2", "The data"), *map(_figure, of_data)]
    for heading, table in provenance.tables(contents).items():
        parts += [_tag("h2", heading), _table(table)]
    parts.append(_folded("Every run", [_table(provenance.runs(contents))]))
    if contents.definition:
        parts.append(_folded("The study file", [_tag("pre", contents.definition)]))
    return "\n".join([*parts, "</body></html>\n"])


def _section(section: Section, pictures: Sequence[Picture]) -> Iterator[str]:
    sheet, comparison = section.sheet, section.comparison
    yield _tag("h2", sheet.layout.name or "Results")
    yield from _paragraphs(sheet.layout.notes)
    yield _sheet(sheet)
    yield from _paragraphs(sheet.agreement())
    yield from map(_figure, pictures)
    for group in comparison.groups if comparison else ():
        if len(group.entries) > 1:
            inside = [
                *_paragraphs(" ".join(verdicts.sentences(group))),
                _table(verdicts.group_table(group)),
            ]
            yield _folded(f"Tests on {verdicts.title(group)}", inside, len(sheet.columns) == 1)
    if comparison and comparison.ranking:
        yield _folded(
            "Ranks across data sets", [_table(verdicts.ranking_table(comparison.ranking))]
        )


def _sheet(sheet: Sheet) -> str:
    def cell(row: str, column: str) -> str:
        ours, theirs, remarks = sheet.parts(row, column)
        entry = sheet.entries.get((row, column))
        return (
            f'<td class="{(entry and entry.mark) or ""}">{_tag("span", ours)} '
            f"{_tag('span', theirs, 'published')}{remarks and _tag('small', remarks)}</td>"
        )

    rows = (_tag("th", row) + "".join(cell(row, c) for c in sheet.columns) for row in sheet.rows)
    return _grid(["", *sheet.columns], rows, sheet.caption(), "figures")


def _table(table: Table) -> str:
    rows = ("".join(_tag("td", shown(value)) for value in row) for row in table.rows)
    return _grid(table.columns, rows, table.caption)


def _grid(columns: Sequence[str], rows: Iterable[str], caption: str, style: str = "") -> str:
    head = "".join(_tag("th", column) for column in columns)
    body = "\n".join(f"<tr>{row}</tr>" for row in rows)
    return (
        f'<div class="scroll"><table class="{style}"><thead><tr>{head}</tr></thead>\n'
        f"<tbody>{body}</tbody></table></div>{caption and _tag('p', caption, 'caption')}"
    )


def _figure(picture: Picture) -> str:
    source = f"data:image/svg+xml;base64,{b64encode(picture.svg.encode()).decode()}"
    image = f'<img src="{source}" alt="{escape(printable(picture.caption))}">'
    return f"<figure>{image}{_tag('figcaption', picture.caption)}</figure>"


def _folded(title: str, parts: Sequence[str], opened: bool = False) -> str:
    return f"<details{' open' * opened}>{_tag('summary', title)}{''.join(parts)}</details>"


def _paragraphs(*texts: str) -> list[str]:
    return [_tag("p", each) for text in texts for each in text.split("\n\n") if each.strip()]


def _tag(name: str, text: str, style: str = "") -> str:
    """The one way in for text, which is always escaped."""
    opening = f'{name} class="{style}"' if style else name
    return f"<{opening}>{escape(printable(text))}</{name}>"
