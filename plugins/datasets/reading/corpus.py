"""From tables to a corpus: the chosen columns of every part, and a count of what was left out."""

import sys
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace

from workbench.api import Corpus, InputError, Part

from .columns import Columns
from .folders import Contents
from .labels import refuse_ids, unify
from .names import PLACE_OF, Place
from .table import Joined, Row, Table, remembered

_TOTALS = ("total", "totals", "grand total")


@dataclass(frozen=True)
class Chosen:
    """The names of the columns in use."""

    text: Sequence[str] = ()
    label: str | None = None
    group: str | None = None
    split: str | None = None


def texts(table: Table, chosen: Chosen) -> Iterator[str]:
    """The text of every row."""
    at = text_at(table, chosen)
    return (_text(row, at) for row in table.rows())


def text_at(table: Table, chosen: Chosen) -> list[int]:
    columns = Columns(table)
    return [columns.named(name) for name in chosen.text] or [columns.text(_taken(columns, chosen))]


def account(table: Table, chosen: Chosen) -> str:
    roles = {**vars(chosen), "text": "+".join(chosen.text)}
    used = ", ".join(f'{role} "{name}"' for role, name in roles.items() if name)
    return f"Read {table.name}: {', '.join(table.detected)}; {used}."


def assemble(contents: Contents, wanted: Chosen, asked: Collection[Place] = ()) -> Corpus:
    """The parts in `asked` were named by the user, and the others found in a folder."""
    main = contents.tables[0][1]
    main = replace(main, rows=remembered(main.rows))
    parted = any(place in ("dev", "test") for place, _ in contents.tables)
    chosen, notes = _choose(main, wanted, parted)
    rows = _Rows()
    rows.add(main, chosen, "train")
    for place, table in contents.tables[1:]:
        notes.append(_add_part(rows, table, chosen, place or "train", place in asked))
    if contents.ignored:
        notes.append(f"Not read: {', '.join(contents.ignored[:8])}.")
    if not rows.texts:
        raise InputError(f"No row of {main.name} has both a text and a label. {notes[0]}")
    labels, merged = unify(rows.labels)
    refuse_ids(labels, str(chosen.label), main.name)
    _check_parts(labels, rows.parts)
    return Corpus(
        rows.texts,
        labels,
        parts=rows.parts if len(set(rows.parts)) > 1 else None,
        groups=rows.groups if chosen.group else None,
        unlabelled=rows.unlabelled,
        dropped=dict(rows.dropped),
        notes=notes + merged,
    )


class _Rows:
    def __init__(self) -> None:
        self.texts: list[str] = []
        self.labels: list[str] = []
        self.parts: list[Part] = []
        self.groups: list[str | None] = []
        self.unlabelled: list[str] = []
        self.dropped: Counter[str] = Counter()

    def add(self, table: Table, chosen: Chosen, default: Place) -> None:
        columns = Columns(table)
        texts_at = [columns.named(name) for name in chosen.text]
        label_at, group_at, split_at = (
            None if name is None else columns.named(name)
            for name in (chosen.label, chosen.group, chosen.split)
        )
        seen = set(self.labels)
        for row in table.rows():
            text = _text(row, texts_at)
            label = "" if label_at is None else row[label_at]
            if type(label) is Joined:
                raise InputError(
                    f"A row of {table.name} has several labels: {label[:60]}. Give each text one."
                )
            label = label.strip()
            if not text:
                if "".join(row).strip():
                    self.dropped["without a text"] += 1
                continue
            if len(text) < 13 and text.lower().rstrip(":") in _TOTALS and label not in seen:
                self.dropped["a row of totals"] += 1
                continue
            seen.add(label)
            place = default if split_at is None else _place(row[split_at], table)
            if place == "unlabelled":
                self.unlabelled.append(text)
            elif not label or not place:
                self.dropped["without a split" if label else "without a label"] += 1
            else:
                self.texts.append(text)
                self.labels.append(sys.intern(label))
                self.parts.append(place)
                if group_at is not None:
                    self.groups.append(row[group_at].strip().removesuffix(".0").casefold() or None)


def _choose(table: Table, wanted: Chosen, parted: bool) -> tuple[Chosen, list[str]]:
    columns, names = Columns(table), table.columns
    if wanted.split and parted:
        raise InputError("Give a split column or test and dev files, not both.")
    taken = _taken(columns, wanted)
    text = [columns.named(name) for name in wanted.text] or [columns.text(taken)]
    if len(set(taken + text)) < len(taken + text):
        raise InputError("The text, label, group and split must be different columns.")
    taken += text
    split = columns.named(wanted.split) if wanted.split else columns.split(taken)
    taken += [] if split is None else [split]
    label = columns.named(wanted.label) if wanted.label else columns.label(taken)
    chosen = Chosen(
        [names[at] for at in text],
        names[label],
        wanted.group and names[columns.named(wanted.group)],
        None if split is None or parted else names[split],
    )
    notes = [account(table, chosen)]
    if not chosen.group:
        notes += [
            f'The column "{name}" looks like a group. If rows that share it are alike, scores '
            f"are too high until you set group={name}."
            for name in columns.groups([*taken, label])[:3]
            if name != "file"
        ]
    return chosen, notes


def _add_part(rows: _Rows, table: Table, chosen: Chosen, place: Place, required: bool) -> str:
    """Add a further file's rows, and say what became of it."""
    columns = Columns(table)
    read = f"Read {table.name} as the {place} part: {', '.join(table.detected)}."
    if place == "unlabelled":
        if any(columns.find(name) is None or name.isdecimal() for name in chosen.text):
            chosen = Chosen([table.columns[columns.text()]])
        rows.add(table, Chosen(chosen.text), place)
        return read
    before = len(rows.texts)
    if chosen.label and columns.find(chosen.label) is not None:
        rows.add(table, replace(chosen, split=None), place)
    if len(rows.texts) > before:
        return read
    problem = f'{table.name} has no labels in a column "{chosen.label}"'
    if required:
        raise InputError(f"{problem}. Its columns: {', '.join(table.columns[:30])}.")
    return f"{problem}, so it is left out."  # as in a competition's test file


def _check_parts(labels: Sequence[str], parts: Sequence[Part]) -> None:
    classes: dict[Part, set[str]] = {}
    for part, label in set(zip(parts, labels, strict=True)):
        classes.setdefault(part, set()).add(label)
    if "train" not in classes:
        raise InputError("No row is a training row. Check the split column and the files.")
    for part, found in classes.items():
        if found.isdisjoint(classes["train"]):
            ours, theirs = (", ".join(sorted(some)[:5]) for some in (classes["train"], found))
            raise InputError(
                f"The {part} rows have the labels {theirs}, and the training rows {ours}. "
                "Use the same in both, or give the training file alone."
            )


def _taken(columns: Columns, chosen: Chosen) -> list[int]:
    return [columns.named(name) for name in (chosen.label, chosen.group, chosen.split) if name]


def _text(row: Row, at: Sequence[int]) -> str:
    text = row[at[0]] if len(at) == 1 else "\n".join(row[one] for one in at)
    return unicodedata.normalize("NFC", text.strip())


def _place(value: str, table: Table) -> Place | None:
    value = value.strip().lower()
    if value and value not in PLACE_OF:
        raise InputError(
            f'The split column of {table.name} holds "{value[:40]}". '
            "Its values must be train, dev, test or unlabelled."
        )
    return PLACE_OF.get(value)
