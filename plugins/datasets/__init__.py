"""The built-in datasets."""

from workbench.api import Register, hookimpl


@hookimpl
def register_datasets(register: Register) -> None:
    pass
