"""A plugin's help and options, as New and Plugins show them."""

from rich.console import RenderableType

from workbench.catalog.descriptions import Description
from workbench.catalog.options import Option
from workbench.tui.theme import ACCENT, BOLD, DIM, WARN
from workbench.tui.widgets.cells import Cell, text
from workbench.tui.widgets.panel import facts


def default(option: Option) -> str:
    return "required" if option.required else option.write(option.default)


def about(description: Description) -> list[RenderableType]:
    paragraphs = [
        part if part.startswith(" ") or "\n " in part else " ".join(part.split())
        for part in description.help.split("\n\n")[1:]
    ]
    options: list[tuple[Cell, Cell]] = [
        ((name, ACCENT), [(default(option), BOLD), (f"  {option.help}", DIM)])
        for name, option in description.options.items()
    ]
    blocks: list[RenderableType] = [text((description.summary, BOLD))]
    blocks += [text((description.missing, WARN))] if description.missing else []
    blocks += [text("\n", paragraph) for paragraph in paragraphs]
    blocks += [text(), facts(options)] if options else []
    blocks += [text((f"\n{description.citation}", DIM))] if description.citation else []
    return blocks
