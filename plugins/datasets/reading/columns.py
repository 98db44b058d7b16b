"""Which column holds the text, the label, the split or a group."""

import heapq
import random
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from workbench.api import InputError

from .names import PLACE_OF, role
from .table import Table, words

_SAMPLE = 10_000  # rows
_PLAINLY_LABELS = ("label", "labels", "class", "target")
_DATE = re.compile(r"\d{4}[-/]\d\d[-/]\d\d|\d\d?[./]\d\d?[./]\d{4}")
# Two characters of a script without spaces count as a word.
_WORD = re.compile(r"[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u9fff]{1,2}|[^\W\d]\S*")


@dataclass(frozen=True)
class Column:
    name: str
    at: int
    values: Sequence[str]
    """A sample of the cells, without the empty ones."""

    @cached_property
    def counts(self) -> Counter[str]:
        return Counter(self.values)

    @cached_property
    def words(self) -> float:
        """The mean number of words in a cell."""
        some = self.values[:300]
        return sum(len(_WORD.findall(value[:2000])) for value in some) / max(len(some), 1)

    @property
    def repeats(self) -> bool:
        """Whether it sorts the rows into several sets, as labels and groups do."""
        once = sum(count == 1 for count in self.counts.values())
        dated = all(map(_DATE.match, self.values[:20]))
        return len(self.counts) > 1 and once <= len(self.values) / 2 and not dated


class Columns:
    """A table's columns, judged by their names and by rows from all over the file."""

    def __init__(self, table: Table) -> None:
        self.table = table

    @cached_property
    def sampled(self) -> list[Column]:
        draw = random.Random(0).random
        rows = heapq.nsmallest(_SAMPLE, self.table.rows(), key=lambda _: draw())
        if not rows:
            raise InputError(f"{self.table.name} has no rows of data.")
        return [
            Column(name, at, [value for row in rows if (value := row[at].strip())])
            for at, name in enumerate(self.table.columns)
        ]

    def find(self, name: str) -> int | None:
        """By its name, by its name in any case or style, or by its number from 1."""
        names = list(self.table.columns)
        if name in names:
            return names.index(name)
        alike = [at for at, other in enumerate(names) if words(other) == words(name)]
        if len(alike) == 1:
            return alike[0]
        return int(name) - 1 if name.isdecimal() and 0 < int(name) <= len(names) else None

    def named(self, name: str) -> int:
        if (at := self.find(name)) is None:
            raise self._error(f'has no column "{name}"')
        return at

    def text(self, taken: Sequence[int] = ()) -> int:
        if (at := self.find("text")) is not None and at not in taken:
            return at
        free = [one for one in self.sampled if one.at not in taken and one.words]
        free = [one for one in free if one.name.lower() not in _PLAINLY_LABELS]
        if not free:
            raise self._error("has no column of text")
        most = max(one.words for one in free)
        wordy = [one for one in free if one.words > most / 2]
        named = [one for one in wordy if role(one.name) == "text"]
        return self._only("text", named or [one for one in wordy if not one.repeats] or wordy)

    def label(self, taken: Sequence[int]) -> int:
        free = [one for one in self.sampled if one.at not in taken and one.values]
        for choice in (_PLAINLY_LABELS[:2], _PLAINLY_LABELS):
            if plain := [one for one in free if " ".join(words(one.name)) in choice]:
                return self._only("label", plain)
        if named := [one for one in free if role(one.name) == "label"]:
            free = [one for one in free if one.name != "file"]  # shards, not a file for each class
        possible = [one for one in free if one.repeats and role(one.name) not in ("other", "text")]
        likely = [one for one in possible if role(one.name) != "group" and len(one.counts) <= 1000]
        if found := likely or named or possible or (free if len(free) == 1 else []):
            return self._only("label", found)
        raise self._error("has no column that looks like a label", " Name one with label=COLUMN.")

    def split(self, taken: Sequence[int]) -> int | None:
        for one in self.sampled:
            places = {PLACE_OF.get(value.lower()) for value in one.counts}
            evident = None not in places and len(places) > 1 and "train" in places
            if evident and one.at not in taken:
                return one.at
        return None

    def groups(self, taken: Sequence[int]) -> list[str]:
        """The columns whose values each cover a few rows, as authors and threads do."""
        return [
            one.name
            for one in self.sampled
            if one.at not in taken
            and 1 < len(one.counts) < len(one.values)
            and (role(one.name) == "group" or _many_small_sets(one))
        ]

    def _only(self, what: str, found: Sequence[Column]) -> int:
        if len(found) > 1:
            raise InputError(
                f"Several columns of {self.table.name} could be the {what}: "
                f"{_listed([one.name for one in found])}. Choose one with {what}=COLUMN."
            )
        return found[0].at

    def _error(self, problem: str, advice: str = "") -> InputError:
        how = ", ".join(self.table.detected)
        return InputError(
            f"{self.table.name} {problem}. Its columns: {_listed(self.table.columns)}.{advice} "
            f"It was read as: {how}."
        )


def _many_small_sets(column: Column) -> bool:
    named = role(column.name) is None or words(column.name)[-1] == "id"
    measured = any(re.fullmatch(r"[-+]?\d*[.,]\d+", value) for value in column.values[:100])
    return named and not measured and column.repeats and len(column.counts) >= 10


def _listed(names: Sequence[str]) -> str:
    return ", ".join(name[:40] for name in names[:30]) + (", ..." if len(names) > 30 else "")
