"""A plugin's version: a hash of the code that computes its results.

The code is the plugin's file and whatever that imports, inside functions too. An installed library
counts by its version; the plugin's own package, a built-in plugin and a library that is being
edited count by their source. Comments and layout do not count.
"""

import ast
import sys
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from importlib import metadata, util
from pathlib import Path

from workbench.catalog.stamps import digest, stamp

BUILT_IN = "workbench_plugins"
_INSTALLED = {"site-packages", "dist-packages"}
Import = tuple[int, str, str]
"""How many dots lead it, the module, and the name taken from that if any."""


@dataclass(frozen=True)
class Code:
    files: frozenset[Path]
    absent: frozenset[Path]
    """Neighbours that it imports and that do not exist yet."""
    libraries: dict[str, str]
    version: str


def code_of(modules: Iterable[str], distributions: Callable[[str], list[str]]) -> Code:
    """The code behind these imported modules. `distributions` maps an import name to packages."""
    hashes: dict[Path, str] = {}
    packages: set[str] = set()
    absent: set[Path] = set()
    pending = [(name, Path(sys.modules[name].__file__ or "")) for name in modules]
    while pending:
        name, path = pending.pop()
        if path in hashes:
            continue
        hashes[path], imports = _parse(path, stamp([path]))
        package = name if path.name == "__init__.py" else name.rpartition(".")[0]
        for level, target, member in imports:
            if level:
                target = f"{package.rsplit('.', level - 1)[0]}.{target}".rstrip(".")
            top = target.partition(".")[0]
            if top in sys.stdlib_module_names or top == "__main__":
                continue
            if top == "workbench" and not target.startswith("workbench.experiment"):
                continue  # the framework's own revision is part of every key
            if top not in (name.partition(".")[0], BUILT_IN) and distributions(top):
                packages.update(distributions(top))
                if all(_INSTALLED.intersection(file.parts) for _, file in _places(top)):
                    continue
            places = [*_places(f"{target}.{member}"), *_places(target)]
            found = [(module, file) for module, file in places if file.is_file()]
            pending += found[:1]
            absent.update(file for _, file in places if not found)
    libraries = {package: _version(package) for package in sorted(packages)}
    version = digest(sorted(hashes.values()), libraries)[:12]
    return Code(frozenset(hashes), frozenset(absent), libraries, version)


_version = cache(metadata.version)


@cache
def _parse(path: Path, _stamp: str) -> tuple[str, list[Import]]:
    source = path.read_bytes()
    try:
        tree = ast.parse(source, path)
    except SyntaxError:  # in a module that only some runs import, which then report it
        return digest(source.hex()), []
    return digest(ast.dump(tree)), list(_imports(tree))


def _imports(tree: ast.AST) -> Iterator[Import]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from ((0, alias.name, "") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from ((node.level, node.module or "", alias.name) for alias in node.names)


def _places(module: str) -> Iterator[tuple[str, Path]]:
    """The files in which the module could be, found without importing it."""
    module = module.rstrip(".")
    top, *rest = module.split(".")
    try:
        spec = util.find_spec(top) if top else None
    except ValueError:  # a module that was made at run time
        return
    if spec and spec.submodule_search_locations:
        for folder in spec.submodule_search_locations:
            yield module, Path(folder, *rest, "__init__.py")
            if rest:
                yield module, Path(folder, *rest).with_suffix(".py")
    elif spec and spec.origin and spec.origin.endswith(".py") and not rest:
        yield module, Path(spec.origin)
