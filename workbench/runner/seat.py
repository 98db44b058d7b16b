"""The file through which a site's one runner shows that it lives, and what holds it up.

On the runner's own host a lock on the file tells at once. Other hosts go by when it was last
written, since locks do not cross every network file system.
"""

import fcntl
import os
import socket
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

SILENT_SECONDS = float(os.environ.get("WORKBENCH_SILENT_SECONDS", 20))
"""A runner that has not written its file for this long is taken for dead."""

_SIZE = 1024  # always written whole and in place, which still works on a full disk


@dataclass(frozen=True)
class Occupant:
    pid: int
    host: str
    notice: str
    silent: bool
    """Whether it has stopped writing, although it exists: it is suspended."""


class Seat:
    """Held from `take` to the end of a `with`. A thread beats, however busy the runner is."""

    def __init__(self, descriptor: int) -> None:
        self._descriptor, self._notice = descriptor, ""
        self._left = threading.Event()
        self._beat()
        self._thread = threading.Thread(target=self._keep_beating, daemon=True)
        self._thread.start()

    @classmethod
    def take(cls, path: Path) -> "Seat | None":
        """None if there is a runner."""
        if occupant(path):
            return None
        descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o600)
        for _ in range(5):  # a client that is looking holds the lock for an instant
            try:
                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
                return cls(descriptor)
            except BlockingIOError:
                time.sleep(0.02)
        os.close(descriptor)
        return None

    def tell(self, notice: str) -> None:
        """Show users why work waits; nothing, if it does not."""
        if notice != self._notice:
            self._notice = notice
            with suppress(OSError):  # a copy-on-write disk that is full; the next beat tries again
                self._beat()

    def __enter__(self) -> "Seat":
        return self

    def __exit__(self, *_: object) -> None:
        self._left.set()
        self._thread.join()
        with suppress(OSError):
            os.pwrite(self._descriptor, b" " * _SIZE, 0)
        os.close(self._descriptor)

    def _keep_beating(self) -> None:
        while not self._left.wait(SILENT_SECONDS / 10):
            with suppress(OSError):
                self._beat()
                os.fsync(self._descriptor)  # NFS would keep the write to itself

    def _beat(self) -> None:
        text = f"{os.getpid()}\n{socket.gethostname()}\n{self._notice}"
        os.pwrite(self._descriptor, text.encode(errors="replace").ljust(_SIZE)[:_SIZE], 0)


def occupant(path: Path) -> Occupant | None:
    try:
        with path.open(errors="replace") as file:
            pid, host, notice = file.read().split("\n", 2)
            local = host == socket.gethostname()
            if local and not _is_locked(file.fileno()):
                return None
            written = os.fstat(file.fileno()).st_mtime
        # Our own clock can only raise a doubt. The file server's, which stamped it, settles it.
        doubt = abs(time.time() - written) > SILENT_SECONDS
        silent = doubt and _server_time(path.parent) - written > SILENT_SECONDS
        return Occupant(int(pid), host, notice.strip(), silent) if local or not silent else None
    except (FileNotFoundError, PermissionError, ValueError):
        return None


def _is_locked(descriptor: int) -> bool:
    try:
        fcntl.flock(descriptor, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except BlockingIOError:
        return True
    return False


def _server_time(folder: Path) -> float:
    try:
        (folder / "clock").touch()
        return (folder / "clock").stat().st_mtime
    except OSError:
        return time.time()
