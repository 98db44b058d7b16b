"""Writing a report's folder."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from workbench.analysis import verdicts
from workbench.analysis.report import figures, provenance
from workbench.analysis.report.contents import Contents
from workbench.analysis.report.page import page
from workbench.analysis.report.sheets import Sheet
from workbench.analysis.tables import (
    latex_text,
    markdown_paragraph,
    markdown_text,
    to_csv,
    to_latex,
    to_markdown,
)
from workbench.errors import InputError

_PAGE = "report.html"
_PREAMBLE = r"""\documentclass{article}
\usepackage[landscape,margin=15mm]{geometry}
\usepackage{graphicx}
\usepackage[T1]{fontenc}
\IfFileExists{lmodern.sty}{\usepackage{lmodern}}{}
\setlength{\parindent}{0pt}
\setlength{\parskip}{1ex}
% Shrinks a table that is wider than the page.
\newcommand{\fitted}[1]{\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{#1}}
% pdfLaTeX stops at a script that it has no font for. Print a ? instead.
\makeatletter\def\UTFviii@undefined@err#1{?}\def\TextSymbolUnavailable#1{?}\makeatother
\begin{document}
"""
_ROWS_A_PAGE = 30


def write(contents: Contents, folder: Path) -> Path:
    """Write the page, the whole as Markdown and LaTeX, and each table and figure alone."""
    sheets: dict[str, Sheet] = {}
    for number, section in enumerate(contents.sections, 1):
        name = _slug(section.sheet.layout.name)
        sheets[f"{name}.{number}" if name in sheets else name] = section.sheet
    pictures = [figures.of_section(section, contents.details) for section in contents.sections]
    of_data = figures.of_data(contents)
    files = {
        _PAGE: page(contents, pictures, of_data),
        "report.md": "\n".join(_markdown(contents)),
        "report.tex": "\n\n".join(_latex(contents, list(sheets.values()))),
        "runs.csv": to_csv(provenance.runs(contents)),
    }
    for (name, sheet), section in zip(sheets.items(), contents.sections, strict=True):
        files[f"tables/{name}.md"] = "\n".join(_markdown_sheet(sheet))
        files[f"tables/{name}.tex"] = to_latex(sheet.footnoted())
        files[f"tables/{name}.csv"] = to_csv(sheet.records())
        if section.comparison and section.comparison.groups:
            files[f"tables/{name}.tests.csv"] = to_csv(verdicts.records(section.comparison))
    for name, drawn in zip((*sheets, "_data"), (*pictures, of_data), strict=True):
        files |= {f"figures/{name}-{n}.svg": picture.svg for n, picture in enumerate(drawn, 1)}
    _refuse_to_overwrite(folder, files)
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, "utf-8", errors="replace")
    return folder / _PAGE


def _refuse_to_overwrite(folder: Path, files: Mapping[str, str]) -> None:
    """An earlier report is replaced. Someone's own report.tex is not."""
    earlier = folder / _PAGE
    if earlier.is_file() and b'content="workbench"' in earlier.read_bytes()[:500]:
        return
    for name in files:
        if (folder / name).exists():
            raise InputError(f"{folder / name} exists, and is not a report's. Use another --out.")


def _markdown(contents: Contents) -> Iterator[str]:
    yield f"# {markdown_text(contents.name)}\n"
    yield from _markdown_paragraphs(contents.summary, contents.notes, *contents.problems)
    for sheet in (section.sheet for section in contents.sections):
        yield f"## {markdown_text(sheet.layout.name or 'Results')}\n"
        yield from _markdown_paragraphs(sheet.layout.notes)
        yield from _markdown_sheet(sheet)
    for heading, table in provenance.tables(contents).items():
        yield f"## {heading}\n\n{to_markdown(table)}"


def _markdown_sheet(sheet: Sheet) -> list[str]:
    return [to_markdown(sheet.table()), *_markdown_paragraphs(sheet.agreement())]


def _markdown_paragraphs(*texts: str) -> list[str]:
    return [f"{markdown_paragraph(each)}\n" for each in _paragraphs(*texts)]


def _latex(contents: Contents, sheets: Sequence[Sheet]) -> Iterator[str]:
    yield _PREAMBLE + f"\\section*{{{latex_text(contents.name)}}}"
    yield from map(latex_text, _paragraphs(contents.summary, contents.notes))
    for sheet in sheets:
        table = sheet.footnoted()
        yield f"\\subsection*{{{latex_text(sheet.layout.name or 'Results')}}}"
        yield from map(latex_text, _paragraphs(sheet.layout.notes))
        for start in range(0, len(table.rows), _ROWS_A_PAGE):
            part = replace(table, rows=table.rows[start : start + _ROWS_A_PAGE], caption="")
            yield f"\\fitted{{{to_latex(part).strip()}}}"
        yield from map(latex_text, _paragraphs(table.caption, sheet.agreement()))
    yield "\\end{document}\n"


def _paragraphs(*texts: str) -> list[str]:
    return [each.strip() for text in texts for each in text.split("\n\n") if each.strip()]


def _slug(name: str) -> str:
    return "-".join(re.findall("[a-z0-9]+", name.lower()))[:60] or "results"
