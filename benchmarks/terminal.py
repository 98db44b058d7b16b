"""The installed command in a real pseudo-terminal, and the screen that a user would see."""

import fcntl
import os
import select
import subprocess
import sysconfig
import termios
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import pyte

COMMAND = str(Path(sysconfig.get_path("scripts"), "workbench"))
_UNSET = ("NO_COLOR", "COLUMNS", "LINES")


class Terminal:
    """Output is kept with its time of arrival, and emulated later, so that timing costs little."""

    def __init__(self, size: tuple[int, int], *, sighup: bool = True, **variables: str) -> None:
        """Without `sighup`, hanging up sends no signal, as when a connection just drops."""
        self._master, slave = os.openpty()
        termios.tcsetwinsize(slave, size[::-1])
        kept = {name: value for name, value in os.environ.items() if name not in _UNSET}
        self.started = time.time()
        self.process = subprocess.Popen(
            [COMMAND],
            stdin=slave,
            stdout=slave,
            stderr=slave,
            env={**kept, "TERM": "xterm-256color", "COLORTERM": "truecolor", **variables},
            start_new_session=True,
            preexec_fn=(lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0)) if sighup else None,
        )
        os.close(slave)
        self.chunks: list[tuple[float, bytes]] = []
        self._screen = pyte.Screen(*size)
        self._stream = pyte.ByteStream(self._screen)
        self._lines, self._emulated = [""] * size[1], 0

    def __enter__(self) -> "Terminal":
        return self

    def __exit__(self, *_: object) -> None:
        self.process.kill()
        self.process.wait()
        self.hang_up()

    def hang_up(self) -> None:
        if self._master >= 0:
            os.close(self._master)
            self._master = -1

    def type(self, keys: str) -> float:
        """Returns the time at which they were sent."""
        sent = time.time()
        os.write(self._master, keys.encode())
        return sent

    def listen(self, seconds: float) -> int:
        """Returns how many bytes came."""
        deadline, count = time.monotonic() + seconds, 0
        while select.select([self._master], [], [], max(deadline - time.monotonic(), 0))[0]:
            self.chunks.append((time.time(), os.read(self._master, 1 << 16)))
            count += len(self.chunks[-1][1])
        return count

    def wait(self, seconds: float) -> int:
        """The exit status. Output is read meanwhile: a full terminal would block the app."""
        deadline = time.monotonic() + seconds
        with suppress(OSError):  # the app has closed its side
            while self.process.poll() is None and time.monotonic() < deadline:
                self.listen(0.05)
        return self.process.wait(max(deadline - time.monotonic(), 0))

    def frames(self) -> Iterator[tuple[float, str]]:
        """The screen after each chunk that has not been looked at yet, and when it came."""
        for at, chunk in self.chunks[self._emulated :]:
            self._emulated += 1
            self._stream.feed(chunk)
            for y in self._screen.dirty:
                row = self._screen.buffer[y]
                self._lines[y] = "".join(row[x].data for x in range(self._screen.columns))
            self._screen.dirty.clear()
            yield at, self.text

    @property
    def text(self) -> str:
        return "\n".join(self._lines)

    def expect(self, words: str, seconds: float = 120) -> float:
        """Wait until the screen shows `words`, and return when they came."""
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline:
            self.listen(0.05)
            if found := [at for at, text in self.frames() if words in text]:
                return found[0]
            if words in self.text:
                return self.chunks[-1][0]
        raise TimeoutError(f"{words!r} is not on the screen:\n{self.text}")
