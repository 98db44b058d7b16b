"""A plugin's options in words, for `plugins show` and the generated reference."""

from workbench.catalog.descriptions import Description
from workbench.catalog.options import Option

COLUMNS = ("option", "default", "values", "about")
_SIGNS = {"ge": "≥", "gt": ">", "le": "≤", "lt": "<"}
_TYPES = {"bool": "true, false", "str": "text", "location": "name or path"}


def option_rows(description: Description) -> list[tuple[str, str, str, str]]:
    return [
        (o.name, "required" if o.required else o.write(o.default), _allowed(o), o.help)
        for o in description.options.values()
    ]


def _allowed(option: Option) -> str:
    words = [", ".join(map(str, option.choices)) or _TYPES.get(option.type, option.type)]
    for relation, sign in _SIGNS.items():
        if (bound := getattr(option, relation)) is not None:
            words.append(f"{sign} {bound}")
    return " ".join(words) + ", joined by +" * option.many + ", none" * option.nullable
