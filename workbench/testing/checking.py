"""Putting one plugin through the rules of its kind."""

import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from importlib import util
from typing import Any

import cloudpickle

from workbench.api import Component
from workbench.api.component import Context
from workbench.catalog import local
from workbench.catalog.loading import instantiate, refreshed
from workbench.catalog.options import Kind
from workbench.errors import InputError, PluginError
from workbench.isolated import Isolated, tell_parent
from workbench.testing import rules
from workbench.testing.trials import TRIALS
from workbench.testing.verdicts import Examination, Verdict
from workbench.workspace import Workspace


def check_plugin(plugin: type[Component] | str, **options: Any) -> None:
    """Assert that a plugin keeps the contract: a class with its options, or a spec."""
    __tracebackhide__ = True
    found = examine(plugin, options=options)
    if found.failures:
        raise AssertionError(f"{found.name} breaks the plugin contract:\n{found}")


def examine(
    plugin: type[Component] | str,
    kind: Kind | None = None,
    *,
    options: dict[str, Any] | None = None,
    child: Isolated | None = None,
    timed: bool = True,
) -> Examination:
    """Check a plugin in this process. Its copies are loaded in `child`, or in a new process."""
    make = _maker(plugin, kind, options or {})
    with ExitStack() as stack:
        stack.enter_context(Context(rules.SEED).active())
        child = child or stack.enter_context(Isolated(Workspace.locate()))
        component = make()
        if component.kind not in TRIALS:
            raise InputError(f"{component.name} is a {component.kind}, not a plugin.")
        component.files()  # one that cannot be fetched is no fault of the plugin's
        stack.enter_context(_portable(type(component), child))
        subject = rules.Subject(make, TRIALS[component.kind](), child)
        first, *others = rules.RULES[component.kind]
        verdicts = [_verdict(first, subject)]
        if not verdicts[0].problem:
            verdicts += [_verdict(rule, subject) for rule in others]
        if timed and not subject.speeds and not any(each.problem for each in verdicts):
            rules.measure(subject)
    return Examination(component.name, tuple(verdicts), subject.speeds)


def _maker(
    plugin: type[Component] | str, kind: Kind | None, options: dict[str, Any]
) -> Callable[[], Component]:
    if not isinstance(plugin, str):
        return partial(plugin, **options)
    if options:
        raise InputError(f"Write the options in the spec, as in {plugin}:option=value.")
    manifest = refreshed()
    kind = kind or manifest.find(plugin.partition(":")[0].strip()).kind
    return partial(instantiate, manifest.choose(kind, plugin))


def _verdict(rule: rules.Rule, subject: rules.Subject) -> Verdict:
    name = rule.__doc__ or rule.__name__
    tell_parent(name, 0, 0)
    try:
        rule(subject)
    except (Exception, SystemExit) as error:
        return Verdict(name, str(PluginError.of(error)))
    return Verdict(name)


@contextmanager
def _portable(cls: type, child: Isolated) -> Iterator[None]:
    """A class that another process cannot import, such as one in a test file, travels by value."""
    module = sys.modules.get(cls.__module__)
    if (
        module is None
        or cls.__module__.partition(".")[0] in (local.PACKAGE, "__main__")
        or child.call(f"{__name__}:importable", cls.__module__)
    ):
        yield
        return
    cloudpickle.register_pickle_by_value(module)
    try:
        yield
    finally:
        cloudpickle.unregister_pickle_by_value(module)


def importable(module: str) -> bool:
    try:
        return util.find_spec(module) is not None
    except ImportError:
        return False
