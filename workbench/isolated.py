"""A warm child process in which plugin code runs, so that it can harm nothing else.

`multiprocessing` would import the caller's `__main__` again and cannot start inside a running
Textual app, and a shared pool cannot say which process to kill or how one died.
"""

import importlib
import os
import signal
import socket
import subprocess
import sys
import threading
import traceback
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any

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


def python(module: str, *arguments: str) -> list[str]:
    """The command that runs `module` with this interpreter, without the current directory."""
    return [sys.executable, "-P", "-m", module, *arguments]


class Isolated:
    """Runs one call at a time. The process starts on first use, and again after it has died."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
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
                    if progress:
                        progress(*value)
                raise TimeoutError(f"no answer within {timeout:g} s")
            except (InputError, PluginError):
                raise
            except BaseException:  # the call is still running, and its answer would be stale
                self.kill()
                raise

    def send(self, function: str, *args: Any) -> None:
        if self.process and self.process.poll() is not None:
            self.kill()
        if not self.process:
            self._start()
        with suppress(ConnectionError):  # `receive` says how it died
            self.connection.send((function, args))

    def receive(self) -> tuple[bool, Any]:
        """The next message: (True, the result) or (False, progress). Raises what the call did."""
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

    def _start(self) -> None:
        self._workspace.create()
        ours, theirs = socket.socketpair()
        with theirs, (self._workspace.logs / "plugins.log").open("ab") as log:
            self.process = subprocess.Popen(
                [
                    sys.executable,
                    "-P",
                    "-u",
                    "-c",
                    f"import {__name__} as m; m.serve({theirs.fileno()})",
                ],
                stdin=subprocess.PIPE,
                stdout=log,
                stderr=log,
                pass_fds=[theirs.fileno()],
                env={**os.environ, **_ONE_THREAD, **self._workspace.environment()},
                start_new_session=True,
            )
        self.connection = Connection(ours.detach())


def tell_parent(what: str, done: float, total: float) -> None:
    """The `Progress` of the call that this process is serving."""
    if _parent:
        _parent.send(("progress", (what, done, total)))


def serve(descriptor: int) -> None:
    """The child's side."""
    global _parent
    os.set_inheritable(descriptor, False)
    _parent = Connection(descriptor)
    lifeline = os.dup(0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    threading.Thread(target=_end_with_parent, args=[lifeline], daemon=True).start()
    with suppress(EOFError):
        while True:
            name, args = _parent.recv()
            module, _, function = name.partition(":")
            try:
                _parent.send(
                    ("returned", getattr(importlib.import_module(module), function)(*args))
                )
            except InputError as error:
                _parent.send(("raised", InputError(str(error))))
            except BaseException as error:
                traceback.print_exc()
                _parent.send(("raised", PluginError.of(error)))


def _end_with_parent(lifeline: int) -> None:
    os.read(lifeline, 1)  # nothing is ever written: this returns when the parent is gone
    os.killpg(0, signal.SIGKILL)
