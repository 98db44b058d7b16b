"""The right to write the database, which one runner holds at a time.

Taking it means creating the link of the next generation. Only one process can, on NFS too, and
no link is ever broken or reused: a holder that was only paused finds a later one, and stops.
"""

from contextlib import suppress
from pathlib import Path

from workbench.runner import seat

_NOBODY = "nobody"


class Lease:
    """Each generation is a symbolic link to its holder's seat."""

    def __init__(self, pulse: Path) -> None:
        self._folder, self._name = pulse.parent, pulse.name
        self.generation = 0

    def acquire(self, after: int) -> bool:
        """Take the lease if it is free or its holder is dead, with a generation above `after`."""
        latest = self._latest()
        if latest and self._is_alive(latest):
            return False
        return self._advance(max(latest, after) + 1, self._name)

    def is_held(self) -> bool:
        return 0 < self.generation == self._latest()

    def release(self) -> None:
        with suppress(OSError):  # a holder that is gone has released it too
            if self.is_held():
                self._advance(self.generation + 1, _NOBODY)
        self.generation = 0

    def _advance(self, generation: int, holder: str) -> bool:
        try:
            (self._folder / f"{generation}.lease").symlink_to(holder)
        except FileExistsError:
            return False
        self.generation = generation
        for older in self._folder.glob("*.lease"):
            if int(older.stem) < generation:
                older.unlink(missing_ok=True)
        return self.is_held()

    def _is_alive(self, generation: int) -> bool:
        try:
            name = (self._folder / f"{generation}.lease").readlink().name
        except OSError:  # replaced just now, so taking the next one will fail
            return False
        holder = seat.occupant(self._folder / name)
        return name != self._name and holder is not None and not holder.silent

    def _latest(self) -> int:
        return max((int(file.stem) for file in self._folder.glob("*.lease")), default=0)
