"""Keeping the database, the disk and plugins off the thread that answers keys."""

import asyncio
import sqlite3
import threading
import time
from collections.abc import Callable, Coroutine
from concurrent.futures import Future
from functools import partial, wraps
from typing import Any, Concatenate, ParamSpec, TypeVar

from textual.dom import DOMNode

from workbench.errors import InputError, PluginError

P = ParamSpec("P")
T = TypeVar("T")
Node = TypeVar("Node", bound=DOMNode)

EXPECTED = (InputError, PluginError, OSError, sqlite3.Error)
"""What is shown to the user as a message. Anything else is a bug."""
_ANSWER_SECONDS = 0.08


class _Keyboard:
    """When a key was last pressed, so that what can wait does."""

    def __init__(self) -> None:
        self.pressed = time.monotonic()

    async def pause(self, seconds: float) -> None:
        """Wait until no key has been pressed for this long."""
        while (wait := self.pressed + seconds - time.monotonic()) > 0:
            await asyncio.sleep(wait)

    def give_way(self) -> None:
        """For a thread with much to compute: it holds the interpreter, which a key needs too."""
        wait = self.pressed + _ANSWER_SECONDS - time.monotonic()
        if wait > 0 and threading.current_thread() is not threading.main_thread():
            time.sleep(wait)


KEYBOARD = _Keyboard()


async def off_thread(work: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    """Like `asyncio.to_thread`, but quitting does not wait for a download to end."""
    future: Future[T] = Future()
    future.set_running_or_notify_cancel()

    def run() -> None:
        try:
            future.set_result(work(*args, **kwargs))
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return await asyncio.wrap_future(future)


def background(
    method: Callable[Concatenate[Node, P], Coroutine[Any, Any, None]],
) -> Callable[Concatenate[Node, P], None]:
    """Run a method as a worker, in place of its last call. An expected error becomes a notice."""

    async def guarded(node: Node, *args: P.args, **kwargs: P.kwargs) -> None:
        try:
            await method(node, *args, **kwargs)
        except EXPECTED as error:
            node.app.notify(str(error), severity="error")

    @wraps(method)
    def start(node: Node, /, *args: P.args, **kwargs: P.kwargs) -> None:
        work: Any = partial(guarded, node, *args, **kwargs)
        name = method.__name__  # with no description, Textual takes the repr of every argument
        node.run_worker(work, name, group=name, description=name, exclusive=True)

    return start
