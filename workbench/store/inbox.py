"""The folder through which messages reach the writer, from any process on any host."""

import json
import os
import time
from pathlib import Path

from workbench.store.messages import TYPES, Message, Request
from workbench.workspace import Workspace, replacing

POSTING = "posting", 1, 1
"""The progress that a worker reports to its pool when only the result is left to post."""


def post(workspace: Workspace, message: Message) -> Path:
    """Leave a message. Its file is gone once the database has it."""
    kind = type(message).__name__
    path = workspace.inbox / f"{time.time_ns():020}-{os.urandom(6).hex()}.{kind}"
    with replacing(path) as draft, draft.open("w") as file:
        file.write(json.dumps(vars(message), separators=(",", ":")))
        if isinstance(message, Request):  # a lost event is only computed again
            file.flush()
            os.fsync(file.fileno())
    return path


class Outbox:
    """For a process that cannot wait: what a full disk refuses is posted by a later `flush`."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._messages: list[Message] = []

    def __len__(self) -> int:
        return len(self._messages)

    def add(self, message: Message) -> None:
        self._messages.append(message)

    def flush(self) -> None:
        while self._messages:
            post(self._workspace, self._messages[0])
            del self._messages[0]


def waiting(workspace: Workspace) -> list[Path]:
    """The messages' files, oldest first. One that only a newer version knows is left for it."""
    try:
        names = os.listdir(workspace.inbox)  # noqa: PTH208 (polled, and much the faster)
    except FileNotFoundError:
        return []
    ready = (name for name in names if name[0] != "." and name.rpartition(".")[2] in TYPES)
    return [workspace.inbox / name for name in sorted(ready)]


def read(path: Path) -> Message:
    return TYPES[path.suffix[1:]](**json.loads(path.read_bytes()))
