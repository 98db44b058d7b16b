"""Users' text, made safe to show. Labels, documents, paths and errors are never markup or codes."""

import re
from collections.abc import Callable

# Control codes, and the marks that reorder the text around them.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """`text` with each control code spelled out, as `\\x1b`. Line breaks and tabs stay."""
    return _UNSAFE.sub(lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))


def one_line(text: str) -> str:
    return printable(text).replace("\n", " ").replace("\t", " ")


def duration(seconds: float) -> str:
    if seconds < 10:
        return f"{seconds:.2f} s" if seconds < 1 else f"{seconds:.1f} s"
    if seconds < 120:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 7200 else f"{seconds / 3600:.1f} h"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def matcher(query: str) -> Callable[..., bool]:
    """A test of whether some texts together hold each word of `query`, and no `-word`."""
    words = query.lower().split()
    wanted = [word for word in words if word[0] != "-"]
    unwanted = [word[1:] for word in words if word[0] == "-" and word[1:]]

    def matches(*texts: str) -> bool:
        whole = " ".join(texts).lower() if words else ""
        return all(w in whole for w in wanted) and not any(w in whole for w in unwanted)

    return matches


def size(count: float) -> str:
    """A number of bytes, in the binary units that Slurm and `df -h` use."""
    if count >= 2**30:
        return f"{count / 2**30:,.1f} GB"
    return f"{count / 2**20:.0f} MB" if count >= 2**20 else f"{count / 2**10:.0f} kB"
