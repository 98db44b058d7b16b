"""Protocols: how a data set is split. Defaults leak nothing; an option that does marks the run."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Literal

import numpy as np

from workbench.api import Component, Dataset, InputError, option, unknown
from workbench.experiment import folds
from workbench.experiment.data import DEV, TEST, Data
from workbench.experiment.folds import Numbers
from workbench.experiment.splits import Remarks, Selection, Side, Split

Pair = tuple[Numbers, Numbers]
"""Training rows and test rows."""

_ENOUGH_DEV_ROWS = 100


class Protocol(Component):
    kind = "protocol"
    duplicates: Literal["group", "split"] = option(
        "group", "Keep repeated texts on one side of each split, or split them at random (leaky)."
    )
    unlabelled: bool = option(False, "Also fit the vectorizer on the data set's unlabelled text.")
    test_text: bool = option(False, "Fit the vectorizer once on all text, test rows too (leaky).")
    sample: int | None = option(None, "Use only this many documents, classes in proportion.", ge=10)
    train_size: int | None = option(None, "Train on at most this many rows a fold.", ge=2)
    score: Literal["test", "validation"] = option(
        "test", "With validation, leave the test rows unused and score held-out training rows."
    )

    def splits(self, data: Data, source: Data | None, remarks: Remarks) -> list[Split]:
        if self.duplicates == "split":
            remarks.leaks.append("repeated texts and fragments may be on both sides of a split")
        if self.test_text:
            remarks.leaks.append("the vectorizer is fitted on test text")
        if data.card.leak:
            remarks.leaks.append(data.card.leak)
        return list(self._splits(data, source, remarks))

    def whole(self, data: Data, source: Data | None) -> Split:
        """All the labelled rows, for a model to export. One of them stands in for the test rows."""
        trained = self.splits(data, source, Remarks())[0].train.rows
        rows = np.flatnonzero(~data.fragments | data.fragments[trained].any())
        fit = (Selection(rows), *self._all_unlabelled(data, "target"))
        return Split(fit, fit[0], data.labels[rows], self._inner(data, rows), Selection(rows[:1]))

    def _all_unlabelled(self, data: Data, side: Side) -> list[Selection]:
        rows = np.arange(len(data.unlabelled) * self.unlabelled)
        return [Selection(rows, side, unlabelled=True)] if len(rows) else []

    def _pairs(self, data: Data, remarks: Remarks) -> list[Pair]:
        raise NotImplementedError

    def _splits(self, data: Data, source: Data | None, remarks: Remarks) -> Iterator[Split]:
        for train, test in self._pairs(data, remarks):
            if self.score == "validation":
                held = self._inner(data, train, fewest=1) == 0
                train, test = train[~held], train[held]
            train = self._some(data, train, self.train_size)
            if not len(test) or len(np.unique(data.labels[train])) < 2:
                raise InputError(
                    "There is too little data to split: a fold has no test rows, or only one "
                    "class to train on. Add documents, or check the split and group columns."
                )
            seen = Selection(np.union1d(train, test) if self.test_text else train)
            fit = (seen, *self._extra_text(data, "target", data.twins[test], remarks))
            yield Split(
                fit, Selection(train), data.labels[train], self._inner(data, train), Selection(test)
            )

    def _official(self, data: Data, remarks: Remarks) -> list[Pair]:
        assert data.parts is not None
        rows = self._some(data, np.arange(len(data.labels)), self.sample, by=data.parts)
        train, test = rows[data.parts[rows] != TEST], rows[data.parts[rows] == TEST]
        if self.duplicates == "group":
            twin = np.isin(data.twins[train], data.twins[test])
            remarks.drop("training rows that repeat a test text", twin.sum())
            train = train[~twin]
        if data.groups is not None:
            shared = np.isin(data.groups[train], data.groups[test])
            remarks.drop("training rows whose group is in the test set", shared.sum())
            train = train[~shared]
        return [(train, test)]

    def _cross_validation(self, data: Data, count: int, remarks: Remarks) -> list[Pair]:
        rows = self._some(data, self._whole_rows(data, remarks), self.sample)
        fold = folds.deal(data.labels[rows], self._units(data, rows), count, self._random("outer"))
        made = int(fold.max()) + 1
        if made < count:
            remarks.notes.append(
                f"There are only enough distinct texts or groups for {made} folds."
            )
        sizes = np.bincount(data.labels[rows], minlength=len(data.card.classes))
        if rare := [f'"{data.card.classes[c]}" ({sizes[c]})' for c in np.flatnonzero(sizes < made)]:
            remarks.notes.append(
                f"Classes with fewer rows than folds: {', '.join(rare[:8])}"
                f"{' and more' * (len(rare) > 8)}. They are kept."
            )
        return [(rows[fold != each], rows[fold == each]) for each in range(made)]

    def _whole_rows(self, data: Data, remarks: Remarks) -> Numbers:
        if self.duplicates == "split":
            return np.arange(len(data.labels))
        remarks.drop("fragments of other rows", data.fragments.sum())
        return np.flatnonzero(~data.fragments)

    def _extra_text(
        self, data: Data, side: Side, tested: Numbers, remarks: Remarks
    ) -> list[Selection]:
        if not self.unlabelled or not len(data.unlabelled):
            return []
        twin = (
            np.isin(data.unlabelled_twins, tested)
            & (self.duplicates == "group")
            & (not self.test_text)
        )
        remarks.drop("unlabelled texts that repeat a test text", twin.sum())
        rows = np.flatnonzero(~twin)
        if self.sample and self.sample < len(data.labels):
            size = len(rows) * self.sample // len(data.labels)
            rows = np.sort(self._random("unlabelled").permutation(rows)[:size])
        return [Selection(rows, side, unlabelled=True)]

    def _inner(self, data: Data, train: Numbers, fewest: int = _ENOUGH_DEV_ROWS) -> Numbers:
        """One fold of the dev rows and all that must stay with them, if it serves, or else ten."""
        unit = self._units(data, train)
        if data.parts is not None and (dev := data.parts[train] == DEV).any():
            held = np.isin(unit, unit[dev])
            # A sample can leave next to no dev rows, and groups can take most rows with them.
            thinned = dev.sum() < min(fewest, len(train) / 10, (data.parts == DEV).sum() / 2)
            swollen = (held & ~dev).sum() > (~held).sum()
            if not (thinned or swollen) and len(np.unique(data.labels[train[~held]])) > 1:
                return np.where(held, 0, -1).astype(np.int8)
        return folds.inner(data.labels[train], unit, self._random("inner"))

    def _units(self, data: Data, rows: Numbers) -> Numbers:
        twins = data.twins[rows] if self.duplicates == "group" else None
        return folds.units(twins, None if data.groups is None else data.groups[rows], len(rows))

    def _some(
        self, data: Data, rows: Numbers, size: int | None, by: Numbers | None = None
    ) -> Numbers:
        if size is None or size >= len(rows):
            return rows
        strata = data.labels[rows] if by is None else data.labels[rows] * 3 + by[rows]
        return rows[folds.subsample(strata, size, self._random("sample"))]

    def _random(self, purpose: str) -> np.random.Generator:
        return np.random.default_rng([self.seed, *purpose.encode()])


class Official(Protocol):
    """The data set's own training and test rows, with its dev rows for validation."""

    name = "official"

    def _pairs(self, data: Data, remarks: Remarks) -> list[Pair]:
        if not data.card.official:
            raise InputError("It has no official test rows. Use the protocol cv or auto.")
        return self._official(data, remarks)


class CrossValidation(Protocol):
    """Stratified cross-validation over all labelled rows."""

    name = "cv"
    folds: int = option(10, "How many folds the rows are dealt into.", ge=2, le=1000)
    max_folds: int | None = option(None, "Run only the first few folds.", ge=1)

    def _pairs(self, data: Data, remarks: Remarks) -> list[Pair]:
        return self._cross_validation(data, self.folds, remarks)[: self.max_folds]


class Auto(CrossValidation):
    """The official split where there is one, and otherwise cross-validation."""

    name = "auto"

    def _pairs(self, data: Data, remarks: Remarks) -> list[Pair]:
        return (
            self._official(data, remarks) if data.card.official else super()._pairs(data, remarks)
        )


class Transfer(CrossValidation):
    """Fit on one data set and score on another."""

    name = "transfer"
    source: Dataset = option(help="The data set to fit on.")
    classifier: Literal["source", "target"] = option(
        "source", "Where the classifier trains. With target, it is cross-validated there."
    )
    classes: Sequence[str] = option(
        (), "Source classes as target ones, as good:positive+bad:negative. By default, by name."
    )

    def validate(self) -> None:
        if self.test_text or self.score == "validation":
            raise InputError("transfer takes neither test_text nor score=validation.")

    def whole(self, data: Data, source: Data | None) -> Split:
        assert source is not None
        extra = self._all_unlabelled(source, "source")
        if self.classifier == "target":
            known = Selection(np.arange(len(source.labels)), "source")
            return replace(super().whole(data, source), fit=(known, *extra))
        labels = self._class_map(data, source)[source.labels]
        rows = np.flatnonzero(labels >= 0)
        known, test = Selection(rows, "source"), Selection(rows[:1], "source")
        return Split((known, *extra), known, labels[rows], self._inner(source, rows), test)

    def _splits(self, data: Data, source: Data | None, remarks: Remarks) -> Iterator[Split]:
        assert source is not None
        known = Selection(self._some(source, np.arange(len(source.labels)), self.sample), "source")
        if self.classifier == "target":
            splits = list(super()._splits(data, None, remarks))
        else:
            labels = self._class_map(data, source)[source.labels]
            remarks.drop(
                "source rows of a class that the target lacks", (labels[known.rows] < 0).sum()
            )
            rows = self._some(source, known.rows[labels[known.rows] >= 0], self.train_size)
            known = Selection(rows, "source")
            test = Selection(self._some(data, self._whole_rows(data, remarks), self.sample))
            splits = [Split((), known, labels[rows], self._inner(source, rows), test)]
        contained = np.isin(data.twins, source.twins[known.rows]) & (self.duplicates == "group")
        remarks.drop(
            "test rows that the source contains", sum(contained[s.test.rows].sum() for s in splits)
        )
        extra = self._extra_text(source, "source", data.twins, remarks)
        for split in splits:
            test = split.test.where(~contained[split.test.rows])
            if not len(test.rows):
                raise InputError(
                    "The source contains all of a fold's texts, so none is left to test."
                )
            yield replace(split, fit=(known, *extra), test=test)

    def _class_map(self, data: Data, source: Data) -> Numbers:
        """The target's number for each source class, or -1."""
        ours, theirs = data.card.classes, source.card.classes
        pairs = [pair.partition(":")[::2] for pair in self.classes]
        pairs = pairs or [(a, b) for a in theirs for b in ours if a.casefold() == b.casefold()]
        mapped = np.full(len(theirs), -1, np.int32)
        for there, here in pairs:
            if there not in theirs:
                raise unknown("source class", there, theirs)
            if here not in ours:
                raise unknown("target class", here, ours)
            mapped[theirs.index(there)] = ours.index(here)
        if len(set(mapped[mapped >= 0])) < 2:
            raise InputError(
                f"The source's classes ({', '.join(theirs[:8])}) do not match the target's "
                f"({', '.join(ours[:8])}). Pair them, as in classes={theirs[0]}:{ours[0]}+"
                f"{theirs[1]}:{ours[1]}, or set classifier=target."
            )
        return mapped


PROTOCOLS = (Auto, Official, CrossValidation, Transfer)
