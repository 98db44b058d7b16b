"""Which document representation to use, how sure that is, and what it costs.

These names are the Python API. Each is imported on first use, so that commands start at once.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from workbench.client.scripting import Results, export_model, results, run, sql
    from workbench.errors import InputError, PluginError
    from workbench.export.model import Model, load_model
    from workbench.export.transformer import TextVectorizer
    from workbench.store.records import Run

__all__ = [
    "InputError",
    "Model",
    "PluginError",
    "Results",
    "Run",
    "TextVectorizer",
    "export_model",
    "load_model",
    "results",
    "run",
    "sql",
]

_MODULES = {
    "client.scripting": ("Results", "export_model", "results", "run", "sql"),
    "errors": ("InputError", "PluginError"),
    "export.model": ("Model", "load_model"),
    "export.transformer": ("TextVectorizer",),
    "store.records": ("Run",),
}


def __getattr__(name: str) -> Any:
    for module, names in _MODULES.items():
        if name in names:
            return getattr(import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*globals(), *__all__]
