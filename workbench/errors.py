"""The one error that users are meant to read."""

from collections.abc import Iterable


class InputError(ValueError):
    """Bad usage or input. The message names the cause and the next step; no traceback shows."""


def unknown(what: str, name: str, known: Iterable[str]) -> InputError:
    """The error for a name that does not exist, with the nearest one that does."""
    import difflib

    names = sorted(known)
    if nearest := difflib.get_close_matches(name.lower(), names, n=1):
        hint = f'Did you mean "{nearest[0]}"?'
    else:
        hint = f"Choose from: {', '.join(names)}." if names else "There are none."
    return InputError(f'Unknown {what} "{name}". {hint}')
