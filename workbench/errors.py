"""The errors that users are meant to read."""

import signal
from collections.abc import Iterable
from pathlib import Path


class InputError(ValueError):
    """Bad usage or input. The message names the cause and the next step; no traceback shows."""


class PluginError(Exception):
    """A plugin's code went wrong."""

    @classmethod
    def of(cls, error: BaseException) -> "PluginError":
        """One line that says what was raised, and at which line of the plugin."""
        import traceback

        if isinstance(error, InputError | PluginError):
            return cls(str(error))
        # The framework calls the plugin, and the plugin calls libraries.
        framework = (f"{Path(__file__).parent}/", "<frozen", "/importlib/", "/pluggy/", "/click/")
        frames = traceback.extract_tb(error.__traceback__)
        outside = [f for f in frames if not any(part in f.filename for part in framework)]
        own = [f for f in outside if f.filename == outside[0].filename]
        place = f" ({own[-1].filename}, line {own[-1].lineno})" if own else ""
        return cls(f"{type(error).__name__}: {error}{place}")


class Crashed(PluginError):
    """The process that ran a plugin ended without an answer."""

    def __init__(self, status: int) -> None:
        how = f"by {signal.Signals(-status).name}" if status < 0 else f"with status {status}"
        super().__init__(f"The process that ran the plugin ended {how}.")
        self.status = status


def unknown(what: str, name: str, known: Iterable[str]) -> InputError:
    """The error for a name that does not exist, with the nearest one that does."""
    import difflib

    names = sorted(known)
    if nearest := difflib.get_close_matches(name.lower(), names, n=1):
        hint = f'Did you mean "{nearest[0]}"?'
    else:
        hint = f"Choose from: {', '.join(names)}." if names else "There are none."
    return InputError(f'Unknown {what} "{name}". {hint}')
