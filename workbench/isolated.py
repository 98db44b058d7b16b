"""A warm child process in which plugin code runs, so that it can harm nothing else.

`multiprocessing` would import the caller's `__main__` again and cannot start inside a running
Textual app, and a shared pool cannot say which process to kill or how one died.
"""

import fcntl
import importlib
import os
import signal
import socket
import subprocess
import sys
import threading
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection
from typing import Any, NamedTuple

from workbench import space
from workbench.errors import Crashed, InputError, PluginError
from workbench.workspace import Workspace

Progress = Callable[[str, float, float], None]
"""Called with what is being done, how much of it is done, and the total (0 if unknown)."""

_ONE_THREAD = dict.fromkeys(
    (
        "OMP_NUM_THREADS",
        "OPENBLAS_NUM_THREADS",
        "MKL_NUM_THREADS",
        "TF_NUM_INTRAOP_THREADS",
        "TF_NUM_INTEROP_THREADS",
        "RAYON_NUM_THREADS",
    ),
    "1",
)
_parent: Connection | None = None
_sending = threading.Lock()


class Waiting(NamedTuple):
    """The call has begun, or ceased, to wait for something that is not its fault."""

    begun: bool
    notice: str = ""


def python(module: str, *arguments: str) -> list[str]:
    """The command that runs `module` with this interpreter, without the current directory."""
    return [sys.executable, "-P", "-m", module, *arguments]


class Isolated:
    """Runs one call at a time. The process starts on first use, and again after it has died."""

    def __init__(self, workspace: Workspace, *, own_session: bool = True) -> None:
        """A session of its own keeps it away from the terminal. It always has a process group."""
        self._workspace, self._own_session = workspace, own_session
        self._lock = threading.Lock()
        self.process: subprocess.Popen[bytes] | None = None

    def __enter__(self) -> "Isolated":
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()

    def call(
        self,
        function: str,
        *args: Any,
        progress: Progress | None = None,
        timeout: float | None = None,
    ) -> Any:
        """Run `module:function` and wait. It is named, so that the caller need not import it."""
        with self._lock:
            self.send(function, *args)
            try:
                while self.connection.poll(timeout):
                    finished, value = self.receive()
                    if finished:
                        return value
                    if progress and not isinstance(value, Waiting):
                        progress(*value)
                raise TimeoutError(f"no answer within {timeout:g} s")
            except (InputError, PluginError):
                raise
            except BaseException:  # the call is still running, and its answer would be stale
                self.kill()
                raise

    def is_alive(self) -> bool:
        return self.process is not None and self.process.poll() is None

    def start(self, *modules: str) -> int:
        """The process's id. If it has to be started, it imports `modules` while it waits."""
        if not (self.process and self.is_alive()):
            self.kill()
            self.process = self._spawn(modules)
        return self.process.pid

    def send(self, function: str, *args: Any) -> int:
        """Begin a call, and return the id of the process that has it."""
        pid = self.start()
        with suppress(ConnectionError):  # `receive` says how it died
            self.connection.send((function, args))
        return pid

    def receive(self) -> tuple[bool, Any]:
        """The next message: (True, the result), or (False, progress or a `Waiting`).

        Raises what the call did.
        """
        try:
            kind, value = self.connection.recv()
        except (EOFError, OSError):
            raise Crashed(self.kill()) from None
        if kind == "raised":
            raise value
        return kind == "returned", value

    def kill(self) -> int:
        """End the process and all that it started. Returns its exit status."""
        process, self.process = self.process, None
        if process is None:
            return 0
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
        process.communicate()
        self.connection.close()
        return process.returncode

    def _spawn(self, modules: tuple[str, ...]) -> subprocess.Popen[bytes]:
        self._workspace.create()
        ours, theirs = socket.socketpair()
        code = f"import {__name__} as m; m.serve({theirs.fileno()}, {modules!r})"
        with ours, theirs, self._workspace.plugin_log.open("ab") as log:
            process = subprocess.Popen(
                [sys.executable, "-P", "-u", "-c", code],
                stdin=subprocess.PIPE,
                stdout=log,
                stderr=log,
                pass_fds=[theirs.fileno()],
                env={**os.environ, **_ONE_THREAD, **self._workspace.environment()},
                start_new_session=self._own_session,
                process_group=None if self._own_session else 0,
            )
            self.connection = Connection(ours.detach())
        return process


def tell_parent(what: str, done: float, total: float) -> None:
    """The `Progress` of the call that this process is serving."""
    _send("news", (what, done, total))


@contextmanager
def waiting(notice: str = "") -> Iterator[None]:
    """Tell the parent that this process has not hung, and that the time is not its call's."""
    _send("news", Waiting(True, notice))
    try:
        yield
    finally:
        _send("news", Waiting(False))


def serve(descriptor: int, modules: tuple[str, ...] = ()) -> None:
    """The child's side."""
    global _parent
    os.set_inheritable(descriptor, False)
    _parent = Connection(descriptor)
    lifeline = os.dup(0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    _end_with_parent(lifeline)
    for module in modules:
        importlib.import_module(module)
    with suppress(EOFError):
        while True:
            name, args = _parent.recv()
            module, _, function = name.partition(":")
            try:
                with space.explaining(Workspace.locate().cache):
                    _send("returned", getattr(importlib.import_module(module), function)(*args))
            except InputError as error:
                _send("raised", InputError(str(error)))
            except BaseException as error:
                with suppress(OSError):
                    traceback.print_exc()
                _send("raised", PluginError.of(error))


def _send(kind: str, value: object) -> None:
    if _parent:
        with _sending:
            _parent.send((kind, value))


def _end_with_parent(lifeline: int) -> None:
    """Nothing is ever written to the pipe: its only event is that the parent is gone."""
    if sys.platform == "linux":  # the kernel does the killing, even if a plugin holds the GIL
        fcntl.fcntl(lifeline, fcntl.F_SETSIG, signal.SIGKILL)
        fcntl.fcntl(lifeline, fcntl.F_SETOWN, -os.getpgrp())
        fcntl.fcntl(lifeline, fcntl.F_SETFL, os.O_ASYNC)

    def wait() -> None:
        os.read(lifeline, 1)
        os.killpg(0, signal.SIGKILL)

    threading.Thread(target=wait, daemon=True).start()
