"""A command in a pseudo-terminal, as a user sits before it."""

import os
import subprocess
import termios
import threading
from contextlib import suppress

import pyte

from tests.runner.bench import until

_LINES, _COLUMNS = 30, 160


class Terminal:
    def __init__(self, *command):
        self._master, slave = os.openpty()
        termios.tcsetwinsize(slave, (_LINES, _COLUMNS))
        self.process = subprocess.Popen(
            list(map(str, command)),
            stdin=slave,
            stdout=slave,
            stderr=slave,
            env={**os.environ, "TERM": "xterm-256color"},
            start_new_session=True,
        )
        os.close(slave)
        self._screen, self._drawing = pyte.Screen(_COLUMNS, _LINES), threading.Lock()
        self._thread = threading.Thread(target=self._keep_reading)
        self._thread.start()

    def press(self, keys):
        os.write(self._master, keys.encode())

    def expect(self, text, seconds=90):
        """Wait until `text` is on the screen."""
        try:
            until(lambda: text in self._text(), seconds)
        except AssertionError:
            raise AssertionError(f"no {text!r} in\n{self._text()}") from None

    def close(self):
        self.process.kill()
        self.process.wait()
        self._thread.join()
        os.close(self._master)

    def _text(self):
        with self._drawing:
            return "\n".join(self._screen.display)

    def _keep_reading(self):
        stream = pyte.ByteStream(self._screen)
        with suppress(OSError):
            while piece := os.read(self._master, 2**16):
                with self._drawing:
                    stream.feed(piece)
