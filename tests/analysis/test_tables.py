"""Users' text stays text in every format."""

import csv
import io
import shutil
import subprocess

import pytest
from markdown_it import MarkdownIt

from workbench.analysis.tables import Table, markdown_paragraph, to_csv, to_latex, to_markdown

HOSTILE = [
    "<script>alert(1)</script> &amp;",
    "a | b **c** _d_ `e` ~~f~~ ![g](h) [i]: j",
    "[3pt] \\input{missing} \\\\ & 100% #1 $x^2$ ~ ^^5c }",
    "* starred",
]


def _rendered(markdown):
    """The kinds of token that a Markdown parser finds, and the text between them."""
    tokens = MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(markdown)
    inline = [token.children for token in tokens if token.type == "inline"]
    assert {part.type for parts in inline for part in parts} == {"text"}
    return {token.tag for token in tokens}, ["".join(p.content for p in parts) for parts in inline]


def test_markdown_cells():
    table = Table(["name"], [[text] for text in [*HOSTILE, "two\nlines"]])
    assert _rendered(to_markdown(table))[1] == ["name", *HOSTILE, "two lines"]


@pytest.mark.parametrize("text", [*HOSTILE, "# one", "- two", "3. four", "---", "> five", "6.5 up"])
def test_markdown_paragraphs(text):
    assert _rendered(markdown_paragraph(f"     {text}")) == ({"p", ""}, [text])


def test_a_spreadsheet_gets_no_formula_and_keeps_its_numbers():
    cells = ["=1+1", " @SUM(A1)", "+cmd", "-2+3", "\t=1", "-2.5", -2.5, 'a,"b"\nc']
    [_, row] = csv.reader(io.StringIO(to_csv(Table(list("abcdefgh"), [cells]))))
    assert row == [*(f"'{cell}" for cell in cells[:5]), "-2.5", "-2.5", cells[-1]]


@pytest.mark.skipif(
    not (shutil.which("pdflatex") and shutil.which("pdftotext")), reason="needs LaTeX and poppler"
)
def test_latex_prints_commands_and_does_not_run_them(tmp_path):
    table = to_latex(Table(["name"], [[text] for text in HOSTILE], "one\n\\input{missing}"))
    (tmp_path / "t.tex").write_text(
        f"\\documentclass{{article}}\\begin{{document}}\n{table}\\end{{document}}"
    )
    subprocess.run(["pdflatex", "-halt-on-error", "t.tex"], cwd=tmp_path, check=True, input=b"")
    printed = subprocess.check_output(["pdftotext", "t.pdf", "-"], cwd=tmp_path, text=True)
    for text in ("<script>", "[3pt] \\input{missing} \\\\ & 100% #1", "* starred"):
        assert text in printed
