"""Many strings in one buffer, so that they can be memory-mapped and sliced without copying."""

from array import array
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, overload

import numpy as np
from numpy.typing import NDArray


class Texts(Sequence[str]):
    """A read-only list of strings, decoded as they are read."""

    def __init__(
        self, data: NDArray[np.uint8], starts: NDArray[np.int64], ends: NDArray[np.int64]
    ) -> None:
        self._data, self._starts, self._ends = data, starts, ends

    @classmethod
    def of(cls, texts: Iterable[str]) -> "Texts":
        if isinstance(texts, Texts):
            return texts
        data, offsets = bytearray(), array("q", [0])
        for text in texts:
            data += text.encode(errors="replace")
            offsets.append(len(data))
        bounds = np.array(offsets)
        return cls(np.frombuffer(data, np.uint8), bounds[:-1], bounds[1:])

    def take(self, rows: NDArray[Any] | slice) -> "Texts":
        return Texts(self._data, self._starts[rows], self._ends[rows])

    @property
    def sizes(self) -> NDArray[np.int64]:
        """Each text's length in bytes."""
        return self._ends - self._starts

    def __len__(self) -> int:
        return len(self._starts)

    @overload
    def __getitem__(self, row: int) -> str: ...
    @overload
    def __getitem__(self, row: slice) -> list[str]: ...
    def __getitem__(self, row: int | slice) -> str | list[str]:
        if isinstance(row, slice):
            return list(self.take(row))
        return str(self._data.data[self._starts[row] : self._ends[row]], "utf-8")

    def __iter__(self) -> Iterator[str]:
        data = self._data.data
        spans = zip(self._starts.tolist(), self._ends.tolist(), strict=True)
        return (str(data[start:end], "utf-8") for start, end in spans)

    def arrays(self) -> tuple[NDArray[Any], ...]:
        """The bytes, starts and ends of these texts alone, without the rest of the buffer."""
        whole = np.array_equal(np.append(self._starts, len(self._data)), np.append(0, self._ends))
        own = self if whole else Texts.of(iter(self))
        return own._data, own._starts, own._ends

    def __reduce__(self) -> tuple[Any, ...]:
        return Texts, self.arrays()
