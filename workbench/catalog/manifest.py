"""Every plugin's description, read without importing any, and specs checked against them."""

import os
import re
import signal
import site
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from workbench.catalog import catalogue, specs
from workbench.catalog.descriptions import FILE_READER, Choice, Description, Problem, Report, Source
from workbench.catalog.options import Kind, Option
from workbench.catalog.stamps import digest, stamp
from workbench.errors import Crashed, InputError, PluginError, unknown
from workbench.experiment.cache import Cache
from workbench.isolated import Isolated
from workbench.workspace import Workspace, expanded

NAME = re.compile(r"\w[\w.-]*")
PROTOCOLS = Source("workbench.experiment.protocols", "built-in")
IMPORT_SECONDS = 60
REGISTERS_NOTHING = (
    "It registers nothing. Add a hook such as @hookimpl def register_vectorizers(register), "
    "or start its name with _ if it is only for other files to import."
)
TRY_AGAIN = "try again"
"""As a report's stamp it matches no files, so the next load describes the source anew."""
# Any other signal came from outside, or for lack of memory.
_OWN_FAULTS = signal.SIGSEGV, signal.SIGABRT, signal.SIGILL, signal.SIGFPE


@dataclass(frozen=True)
class Manifest:
    descriptions: Mapping[tuple[Kind, str], Description]
    problems: tuple[Problem, ...]
    stamps: Mapping[Source, str]

    @classmethod
    def load(cls, workspace: Workspace) -> "Manifest":
        """From the cache. A source that has changed is described again, in a child process."""
        with Isolated(workspace) as child:
            reports = dict(_reports(workspace, child))
        found: dict[tuple[Kind, str], Description] = {}
        shared = {file for s, r in reports.items() for file in r.files if file != s.target}
        problems = [
            problem
            for report in reports.values()
            for problem in report.problems
            if not (problem.error == REGISTERS_NOTHING and problem.source in shared)
        ]

        def add(new: Description) -> None:
            first = found.setdefault((new.kind, new.name), new)
            if first is not new:
                clash = f'The {new.kind} "{new.name}" is defined in both {first.origin} and '
                clash += f"{new.origin}. The first is used; rename the second."
                problems.append(Problem(new.origin, clash, new.name))

        for report in reports.values():
            for description in report.descriptions:
                add(description)
        for path in (catalogue.BUILT_IN, workspace.catalogue):
            try:
                entries = catalogue.section(path, "datasets")
            except InputError as error:
                entries = {}
                problems.append(Problem(str(path), str(error)))
            for name, entry in entries.items():
                try:
                    add(_preset(name, entry, path, found))
                except InputError as error:
                    problems.append(Problem(str(path), f"[datasets.{name}]: {error}", name))
        return cls(found, tuple(problems), {s: report.stamp for s, report in reports.items()})

    def of_kind(self, kind: Kind) -> list[Description]:
        """What a user can pick by name."""
        return [d for d in self.descriptions.values() if d.kind == kind and not d.is_reader]

    def describe(self, kind: Kind, name: str) -> Description:
        if found := self.descriptions.get((kind, name)):
            return found
        what = kind.replace("dataset", "data set")
        raise self._absent(what, name, (d.name for d in self.of_kind(kind)))

    def find(self, name: str, kind: Kind | None = None) -> Description:
        """The one plugin of this name, whatever its kind."""
        found = [d for d in self.descriptions.values() if d.name == name and kind in (None, d.kind)]
        if len(found) > 1:
            kinds = " or ".join(description.kind for description in found)
            raise InputError(f'Several plugins are named "{name}". Give the kind: {kinds}.')
        if found:
            return found[0]
        if kind:
            return self.describe(kind, name)
        raise self._absent("plugin", name, (d.name for d in self.descriptions.values()))

    def choose(self, kind: Kind, spec: str) -> Choice:
        """The component that `spec` asks for, with every option checked."""
        name = spec.partition(":")[0].strip()
        if kind == "dataset" and (kind, name) not in self.descriptions:
            spec = _as_file(spec) or spec
        name, written = specs.parse(spec)
        description = self.describe(kind, name)
        if description.missing:
            raise InputError(description.missing)
        for key in written.keys() - description.options.keys():
            raise unknown(f"option of {name}", key, description.options)
        try:
            values = {k: self._value(o, written.get(k)) for k, o in description.options.items()}
        except InputError as error:
            raise InputError(f"{name}: {error}") from None
        return Choice(description, values)

    def chain(self, spec: str) -> tuple[Choice, ...]:
        """The preprocessors of `a+b+c`. Unless it starts with a tokenizer, `basic` goes first."""
        steps = [
            self.choose("preprocessor", specs.unnest(s.strip())) for s in specs.split(spec, "+")
        ]
        for step in steps[1:]:
            if "tokenizer" in step.description.traits:
                raise InputError(
                    f'In "{spec}", {step} must come first: it starts from the raw text.'
                )
        if "tokenizer" not in steps[0].description.traits:
            steps.insert(0, self.choose("preprocessor", "basic"))
        return tuple(steps)

    def _absent(self, what: str, name: str, known: Iterable[str]) -> InputError:
        for problem in self.problems:
            if Path(problem.source).stem in (name, name.replace("-", "_")) or name == problem.name:
                return InputError(f"{problem.source} failed to load: {problem.error}")
        error = unknown(what, name, known)
        if self.problems:
            return InputError(f"{error} Some plugins failed to load: see `workbench plugins list`.")
        return error

    def _value(self, option: Option, text: str | None) -> Any:
        if text is None and option.required:
            raise InputError(f"set the option {option.name}. {option.help}".strip())
        value = option.default if text is None else option.read(text)
        if not option.nested or value is None:
            return value
        kind: Any = option.type
        return [self.choose(kind, v) for v in value] if option.many else self.choose(kind, value)


def chain_spec(steps: tuple[Choice, ...]) -> str:
    return "+".join(specs.nest(s.spec) if "+" in s.spec else s.spec for s in steps)


def installation() -> str:
    """A key that changes when a package is installed or removed."""
    folders = [*site.getsitepackages(), site.getusersitepackages()]
    folders += os.environ.get("PYTHONPATH", "").split(os.pathsep)
    changed = {
        folder: Path(folder).stat().st_mtime_ns
        for folder in folders
        if folder and Path(folder).is_dir()
    }
    return digest(sys.prefix, changed)


def _reports(workspace: Workspace, child: Isolated) -> Iterator[tuple[Source, Report]]:
    cache, here = Cache(workspace), Path(__file__).parent
    describer = [here / f"{name}.py" for name in ("discovery", "descriptions", "versions")]
    describer.append(here.parent / "api/component.py")
    setting = installation(), stamp(describer)
    installed = cache.get(
        ("sources", setting), lambda: child.call("workbench.catalog.discovery:entry_points")
    )
    local = [Source(str(path), "workspace") for path in sorted(workspace.plugins.glob("[!_.]*.py"))]
    for source in (PROTOCOLS, *installed, *local):
        key = ("manifest", setting, source.target)
        with suppress(KeyError):
            report = cache.read(key)
            if stamp(report.files) == report.stamp:
                yield source, report
                continue
        report = _describe(source, child)
        cache.write(key, report)
        yield source, report


def _describe(source: Source, child: Isolated) -> Report:
    try:
        return child.call("workbench.catalog.discovery:describe", source, timeout=IMPORT_SECONDS)
    except (PluginError, TimeoutError) as error:
        files = (source.target,) if source.is_file else ()
        problem = Problem(source.target, f"While importing it: {error}")
        killed = (
            isinstance(error, Crashed) and error.status < 0 and -error.status not in _OWN_FAULTS
        )
        return Report((), (problem,), files, TRY_AGAIN if killed or not files else stamp(files))


def _preset(
    name: str, entry: dict[str, Any], path: Path, found: Mapping[tuple[Kind, str], Description]
) -> Description:
    """A catalogue entry: its reader, under a new name and with new defaults."""
    values = dict(entry)
    wanted = values.pop("reader", FILE_READER)
    if not NAME.fullmatch(name):
        raise InputError("a name has only letters, digits, dots and dashes.")
    if (reader := found.get(("dataset", wanted))) is None:
        raise unknown("reader", wanted, (d.name for d in found.values() if d.is_reader))
    about = {key: str(values.pop(key, "")) for key in ("help", "citation")}
    options = dict(reader.options)
    for key, value in values.items():
        if key not in options:
            raise unknown("key", key, options)
        value = options[key].check(value)
        if options[key].type == "path":
            places = value if options[key].many else [value]
            places = [str(path.parent / expanded(place)) for place in places]
            value = places if options[key].many else places[0]
        options[key] = replace(options[key], default=value, required=False)
    for option in options.values():
        if option.required:
            raise InputError(f"set {option.name}. {option.help}".strip())
    return replace(
        reader,
        name=name,
        options=options,
        origin=str(path),
        help=about["help"],
        citation=about["citation"],
    )


def _as_file(spec: str) -> str | None:
    """`PATH:options` as a spec of the file reader. None if it does not look like a path."""
    cuts = [len(spec), *(colon.start() for colon in re.finditer(":", spec))]
    for cut in cuts:
        if cut and os.path.exists(expanded(spec[:cut])):  # noqa: PTH110 (it never raises)
            if Path(spec[:cut]).is_fifo():
                raise InputError(f"{spec[:cut]} is a pipe. Save the data to a file, and name that.")
            options = {**specs.parse_options(spec[cut + 1 :]), "path": specs.quote(spec[:cut])}
            return specs.write(FILE_READER, options)
    name = spec.partition(":")[0]
    if "/" in name or "." in name:
        raise InputError(f"There is no file or folder {name}, and no data set of that name.")
    return None
