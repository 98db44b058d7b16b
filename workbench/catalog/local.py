"""A folder of plugin files, imported as a package so that its files shadow no library."""

import sys
from collections.abc import Sequence
from importlib import abc, machinery, util
from pathlib import Path
from typing import Any

PACKAGE = "workbench_local"
"""The package that the workspace's `plugins/` is."""

_DOT = "·"  # stands for a dot in a file's name, which would otherwise mean a subpackage


def module_name(file: Path) -> str:
    return f"{PACKAGE}.{file.stem.replace('.', _DOT)}"


def mount(folder: Path, package: str = PACKAGE) -> None:
    """Make `folder` importable as `package`, in place of any other."""
    if getattr(sys.modules.get(package), "__path__", None) == [str(folder)]:
        return
    unmount(package)
    spec = machinery.ModuleSpec(package, None, is_package=True)
    spec.submodule_search_locations = [str(folder)]
    sys.modules[package] = util.module_from_spec(spec)
    if _FINDER not in sys.meta_path:
        sys.meta_path.insert(0, _FINDER)


def unmount(package: str = PACKAGE) -> None:
    """Forget the package's modules, so that they are read again."""
    for name in [name for name in sys.modules if name.partition(".")[0] == package]:
        del sys.modules[name]


class _Finder(abc.MetaPathFinder):
    def find_spec(
        self, fullname: str, path: Sequence[str] | None, target: object = None
    ) -> machinery.ModuleSpec | None:
        if not (path and fullname.startswith(PACKAGE)):
            return None
        stem = fullname.rpartition(".")[2].replace(_DOT, ".")
        for file in (Path(path[0], stem, "__init__.py"), Path(path[0], f"{stem}.py")):
            if file.is_file():
                loader = _FreshLoader(fullname, str(file))
                return util.spec_from_file_location(fullname, file, loader=loader)
        return None


class _FreshLoader(machinery.SourceFileLoader):
    """Bytecode is checked by whole seconds and size, which misses a quick one-digit edit."""

    def get_code(self, fullname: str) -> Any:
        return self.source_to_code(self.get_data(self.path), self.path)


_FINDER = _Finder()
