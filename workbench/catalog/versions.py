"""A plugin's version: a hash of the code that computes its results.

The code is the plugin's file, whatever it imports from its own package (inside functions too),
and the versions of the libraries that those import. Comments and layout do not count.
"""

import ast
import sys
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from importlib import metadata
from pathlib import Path

from workbench.catalog.stamps import digest, stamp


@dataclass(frozen=True)
class Code:
    files: frozenset[Path]
    libraries: dict[str, str]
    version: str


def code_of(modules: Iterable[str], distributions: Callable[[str], list[str]]) -> Code:
    """The code behind these imported modules. `distributions` maps an import name to packages."""
    hashes: dict[Path, str] = {}
    imported: set[str] = set()
    pending = [(name, Path(sys.modules[name].__file__ or "")) for name in modules]
    while pending:
        name, path = pending.pop()
        if path in hashes:
            continue
        hashes[path], imports = _parse(path, stamp([path]))
        package = name if path.name == "__init__.py" else name.rpartition(".")[0]
        for level, target in imports:
            if level:
                target = f"{package.rsplit('.', level - 1)[0]}.{target}".rstrip(".")
            top = target.partition(".")[0]
            if top in sys.stdlib_module_names:
                continue
            if top == "workbench" and not target.startswith("workbench.experiment."):
                continue  # the framework's own revision is part of every key
            if top != name.partition(".")[0] and distributions(top):
                imported.add(top)
            elif found := _locate(target):
                pending.append((target, found))
    names = sorted({package for top in imported for package in distributions(top)})
    libraries = {package: _version(package) for package in names}
    return Code(frozenset(hashes), libraries, digest(sorted(hashes.values()), libraries)[:12])


_version = cache(metadata.version)


@cache
def _parse(path: Path, _stamp: str) -> tuple[str, list[tuple[int, str]]]:
    tree = ast.parse(path.read_bytes())
    return digest(ast.dump(tree)), list(_imports(tree))


def _imports(tree: ast.AST) -> Iterator[tuple[int, str]]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from ((0, alias.name) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = node.module or ""
            yield node.level, base
            yield from ((node.level, f"{base}.{alias.name}".lstrip(".")) for alias in node.names)


def _locate(module: str) -> Path | None:
    """The module's file, found without importing it."""
    from importlib.util import find_spec

    top, *rest = module.split(".")
    spec = find_spec(top)
    if spec is None:
        return None
    folders = spec.submodule_search_locations or []
    places = [Path(folder, *rest) for folder in folders] or [
        Path(spec.origin or "-").with_suffix("")
    ]
    candidates = (p for place in places for p in (place / "__init__.py", place.with_suffix(".py")))
    return next((path for path in candidates if path.is_file()), None)
