"""A worker's side of a task: compute it, and post its progress and result to the inbox."""

import os
import resource
import socket
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from typing import TypeVar

from workbench import space
from workbench.catalog import local
from workbench.catalog.descriptions import Source
from workbench.catalog.manifest import Manifest, installation
from workbench.errors import InputError, PluginError
from workbench.experiment.cache import Cache
from workbench.experiment.journal import Journal
from workbench.experiment.plan import Task
from workbench.experiment.task import compute
from workbench.isolated import tell_parent, waiting
from workbench.store import inbox
from workbench.store.messages import Failed, Finished, Progressed, Row, now
from workbench.workspace import Workspace

_POST_EVERY_SECONDS = 0.15
_SPACE_SECONDS = 1.0
_loaded: dict[Source, tuple[str, str]] = {}
T = TypeVar("T")


def work(task: Task) -> bool:
    """Run a task in a pool's worker. False if this process holds outdated plugin code."""
    workspace = Workspace.locate()
    with suppress(OSError):
        Path("/proc/self/oom_score_adj").write_text("500")  # Linux: before the runner or a shell

    def attempt() -> bool:
        with _output_to(workspace.log(task.plan.run_id)):
            manifest = _manifest(workspace, task.attempt, int(time.monotonic()))
            if manifest is None:
                return False
            perform(task, workspace, manifest)
        return True

    return _given_space(attempt, workspace)


def perform(task: Task, workspace: Workspace, manifest: Manifest) -> None:
    with _Reporter(task, workspace) as reporter:
        journal = Journal(task.plan.seed, reporter.show)
        try:
            with journal.active():
                scored = compute(task.plan, task.fold, manifest, Cache(workspace), journal)
            result = {**scored.result, **reporter.facts(), "started_at": reporter.started_at}
            event: Failed | Finished = Finished(*task.id, result, scored.outcome, scored.epochs)
        except (Exception, SystemExit) as error:
            if space.is_full(error) and space.lacking(workspace.home, workspace.cache):
                raise
            print(f"Fold {task.fold} failed at {now()} UTC:", file=sys.stderr)
            if isinstance(error, InputError | PluginError):
                print(error, file=sys.stderr)
            else:
                traceback.print_exc()
            event = Failed(*task.id, str(PluginError.of(error)))
    tell_parent(*inbox.POSTING)
    _given_space(lambda: inbox.post(workspace, event), workspace)


@lru_cache(maxsize=1)
def _manifest(workspace: Workspace, attempt: str, second: int) -> Manifest | None:
    """None if this process holds outdated code.

    Looking at every plugin's files costs more than a small task, so tasks that were queued
    together share one look a second.
    """
    manifest = Manifest.load(workspace)
    return None if _is_outdated(manifest) else manifest


def _is_outdated(manifest: Manifest) -> bool:
    """Whether a source that this process has imported, or any library, has changed since."""
    libraries = installation()
    for source, stamp in manifest.stamps.items():
        module = source.target.partition(":")[0]
        if source.is_file:
            module = local.module_name(Path(source.target))
        if module not in sys.modules or source not in _loaded:
            _loaded[source] = stamp, libraries
        elif _loaded[source] != (stamp, libraries):
            return True
    return False


def _given_space(action: Callable[[], T], workspace: Workspace) -> T:
    """Do `action`, waiting for as long as a full disk or quota prevents it."""
    while True:
        try:
            return action()
        except OSError as error:
            if not space.is_full(error):
                raise
        folders = workspace.home, workspace.cache
        with waiting(space.waiting(space.lacking(*folders) or workspace.home)):
            time.sleep(_SPACE_SECONDS)
            while space.lacking(*folders):
                time.sleep(_SPACE_SECONDS)


class _Reporter:
    """Posts what has changed from a thread of its own, so that a quick task posts only its end."""

    def __init__(self, task: Task, workspace: Workspace) -> None:
        self._task, self._workspace = task, workspace
        self.started_at = now()
        self._state: Row = {"started_at": self.started_at, "stage": "loading", "progress": None}
        self._epochs: list[Row] = []
        self._lock, self._ended = threading.Lock(), threading.Event()
        self._thread = threading.Thread(target=self._keep_posting, daemon=True)

    def __enter__(self) -> "_Reporter":
        with suppress(OSError):
            Path("/proc/self/clear_refs").write_text("5")  # Linux: start the peak memory afresh
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._ended.set()
        self._thread.join()

    def show(self, stage: str, progress: float | None, epoch: Row | None) -> None:
        with self._lock:
            self._state.update(stage=stage, progress=progress)
            self._epochs += [epoch] if epoch else []

    def facts(self) -> Row:
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        peak_mb = peak / (2**20 if sys.platform == "darwin" else 2**10)
        return {"worker": f"{socket.gethostname()}:{os.getpid()}", "peak_mb": round(peak_mb, 1)}

    def _keep_posting(self) -> None:
        while not self._ended.wait(_POST_EVERY_SECONDS):
            with self._lock:
                state, epochs, self._state, self._epochs = self._state, self._epochs, {}, []
            if state:
                tell_parent(state["stage"], state["progress"] or 0, 1)
                with suppress(OSError):  # only the display misses it
                    inbox.post(
                        self._workspace, Progressed(*self._task.id, state | self.facts(), epochs)
                    )


@contextmanager
def _output_to(log: Path) -> Iterator[None]:
    """Point the real descriptors at the log, since native libraries write straight to them."""
    with log.open("ab") as file:
        saved = {descriptor: os.dup(descriptor) for descriptor in (1, 2)}
        for descriptor in saved:
            os.dup2(file.fileno(), descriptor)
    try:
        yield
    finally:
        for descriptor, copy in saved.items():
            os.dup2(copy, descriptor)
            os.close(copy)
