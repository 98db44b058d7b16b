"""A command in a pseudo-terminal, as a user sits before it."""

import os
import re
import subprocess
import termios
import threading
from contextlib import suppress

from tests.runner.bench import until

_CONTROL = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]")


class Terminal:
    def __init__(self, *command):
        self._master, slave = os.openpty()
        termios.tcsetwinsize(slave, (30, 160))
        self.process = subprocess.Popen(
            list(map(str, command)),
            stdin=slave,
            stdout=slave,
            stderr=slave,
            env={**os.environ, "TERM": "xterm-256color"},
            start_new_session=True,
        )
        os.close(slave)
        self._drawn = bytearray()
        self._thread = threading.Thread(target=self._keep_reading)
        self._thread.start()

    def press(self, keys):
        self._drawn.clear()
        os.write(self._master, keys.encode())

    def expect(self, text, seconds=90):
        """Wait until `text` has been drawn since the last key."""
        try:
            until(lambda: text in self._text(), seconds)
        except AssertionError:
            raise AssertionError(f"no {text!r} in {self._text()[-5000:]}") from None

    def close(self):
        self.process.kill()
        self.process.wait()
        self._thread.join()
        os.close(self._master)

    def _text(self):
        return _CONTROL.sub("", self._drawn.decode(errors="replace"))

    def _keep_reading(self):
        with suppress(OSError):
            while piece := os.read(self._master, 2**16):
                self._drawn += piece
