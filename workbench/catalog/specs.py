"""The grammar of specs: `name:option=value,option=value`.

A value that holds `,` or `+` goes in quotes, and a nested spec in parentheses:
`concat:parts=(bow:ngrams=2,norm=l2)+doc2vec`.
"""

import re
from collections.abc import Mapping

from workbench.errors import InputError

# A quote opens only where a value starts, so the apostrophe in `text=author's note` is a letter.
_PIECE = re.compile(r"""(?<![^=+(,])(?:"(?:[^"]|"")*"|'[^']*')|.""", re.DOTALL)
_PLAIN = re.compile(r"""[^\s,+()"'](?:[^,+()"']*[^\s,+()"'])?""")


def split(text: str, separator: str) -> list[str]:
    """Cut `text` at each separator that is outside quotes and parentheses."""
    parts, depth = [""], 0
    for piece in _PIECE.findall(text):
        depth += (piece == "(") - (piece == ")")
        if piece == separator and depth == 0:
            parts.append("")
        else:
            parts[-1] += piece
    if depth:
        raise InputError(f'"{text}" has unbalanced parentheses. Put a literal one in quotes.')
    return parts


def parse(spec: str) -> tuple[str, dict[str, str]]:
    """A spec's name, and its options as they were written."""
    name, _, options = spec.partition(":")
    return name.strip(), parse_options(options)


def parse_options(text: str) -> dict[str, str]:
    options: dict[str, str] = {}
    for pair in split(text, ",") if text.strip() else ():
        key, equals, value = pair.partition("=")
        key = key.strip()
        if not equals or not key:
            raise InputError(
                f'Expected option=value in "{text}", but found "{pair}". '
                "Put a value that holds a comma in quotes."
            )
        if key in options:
            raise InputError(f'"{text}" sets {key} twice.')
        options[key] = value.strip()
    return options


def write(name: str, options: Mapping[str, str]) -> str:
    """The inverse of `parse`, with the options sorted."""
    pairs = ",".join(f"{key}={value}" for key, value in sorted(options.items()))
    return f"{name}:{pairs}" if pairs else name


def spelled(value: object) -> str:
    """An option's value for a reader, much as a spec would have it."""
    if isinstance(value, list):
        return "+".join(map(spelled, value))
    if isinstance(value, dict):
        return " ".join(f"{key}={spelled(each)}" for key, each in value.items())
    if isinstance(value, float):
        return f"{value:.4g}"
    return str(value).lower() if value is None or isinstance(value, bool) else str(value)


def quote(text: str) -> str:
    """`text` as a value that reads back unchanged."""
    plain = _PLAIN.fullmatch(text) and text.lower() != "none"
    return text if plain else '"' + text.replace('"', '""') + '"'


def unquote(value: str) -> str:
    if len(value) >= 2 and value[0] == value[-1] == '"':
        return value[1:-1].replace('""', '"')
    if len(value) >= 2 and value[0] == value[-1] == "'":
        return value[1:-1]
    return value


def nest(spec: str) -> str:
    """`spec` as the value of another spec's option."""
    return spec if _PLAIN.fullmatch(spec) else f"({spec})"


def unnest(value: str) -> str:
    return value[1:-1] if value.startswith("(") and value.endswith(")") else unquote(value)
