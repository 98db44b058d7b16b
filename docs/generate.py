"""Write docs/reference.md from the built-in plugins: `python docs/generate.py`."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from workbench.analysis.tables import Table, to_markdown
from workbench.catalog.descriptions import Description
from workbench.catalog.manifest import Manifest
from workbench.catalog.reference import COLUMNS, option_rows
from workbench.workspace import Workspace

PAGE = Path(__file__).with_name("reference.md")
_HEADINGS = {
    "vectorizer": "Vectorizers",
    "evaluator": "Evaluators",
    "preprocessor": "Preprocessors",
    "protocol": "Protocols",
    "dataset": "Data sets",
}
_INTRODUCTION = """\
# Reference

Every built-in plugin and option. `python docs/generate.py` writes this page from the code, and \
`workbench plugins show NAME` gives the same for any plugin.

A spec is `name` or `name:option=value,option=value`. Put a value that holds `,` or `+` in quotes, \
and a nested spec in parentheses: `concat:parts=(bow:ngrams=2,norm=l2)+doc2vec`.
"""


def page() -> str:
    with TemporaryDirectory() as home:
        manifest = Manifest.load(replace(Workspace.locate(), home=Path(home)))
    if manifest.problems:
        raise SystemExit(f"{manifest.problems[0].source}: {manifest.problems[0].error}")
    built_in = [d for d in manifest.descriptions.values() if d.source.label == "built-in"]
    blocks = [_INTRODUCTION]
    for kind, heading in _HEADINGS.items():
        found = sorted((d for d in built_in if d.kind == kind), key=lambda d: d.name)
        blocks += [f"## {heading}", ", ".join(f"[`{d.name}`](#{d.name})" for d in found)]
        blocks += [block for description in found for block in _entry(description)]
    return "\n\n".join(block.rstrip() for block in blocks if block) + "\n"


def _entry(description: Description) -> Iterator[str]:
    yield f"### {description.name}"
    yield description.help
    yield description.citation and f"Source: {description.citation}."
    if description.name != description.plugin:
        yield f"A preset of [`{description.plugin}`](#{description.plugin})."
    elif description.options:
        yield to_markdown(Table(COLUMNS, option_rows(description)))


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
