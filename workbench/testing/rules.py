"""The contract, a rule to a function. Its docstring is the rule's name, and it raises if broken."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from workbench.api import Component, InputError, Vectorizer
from workbench.api.component import Context, declared_options
from workbench.catalog.options import Option
from workbench.errors import PluginError
from workbench.export import archive
from workbench.isolated import Isolated
from workbench.testing import sample
from workbench.testing.trials import DatasetTrial, EvaluatorTrial, Output, Trial, same

SEED = 7
TRAINING = 240, 1
HELD_OUT = 24, 2


@dataclass
class Subject:
    """The plugin under check. The first rule fits it, and the rest use that."""

    make: Callable[[], Component]
    trial: Trial
    child: Isolated
    component: Any = None
    output: Output = field(default_factory=list)
    speeds: dict[str, float] = field(default_factory=dict)
    texts: Sequence[str] = field(default_factory=lambda: sample.corpus(*HELD_OUT)[0])

    def apply(self, texts: Sequence[str]) -> Output:
        return self.trial.apply(self.component, texts)

    def elsewhere(self, component: Component, *, fit: bool) -> Output:
        """What a saved copy gives in another process."""
        with TemporaryDirectory() as folder:
            path = Path(folder, "plugin.zip")
            archive.save(path, {}, component, [component])
            return self.child.call(f"{__name__}:replay", path, self.trial, fit)


def replay(path: Path, trial: Trial, fit: bool) -> Output:
    saved = archive.Archive(path)
    component = saved.load()
    with Context(SEED, saved.fetched).active():
        if fit:
            trial.fit(component, *sample.corpus(*TRAINING))
        return trial.apply(component, sample.corpus(*HELD_OUT)[0])


def works(subject: Subject) -> None:
    """gives a valid result for each document"""
    subject.component = subject.make()
    subject.trial.fit(subject.component, *sample.corpus(*TRAINING))
    subject.output = subject.apply(subject.texts)


def loads(subject: Subject) -> None:
    """loads a valid corpus, and lists only files that exist"""
    subject.component, started = subject.make(), time.process_time()
    for file in subject.component.files() or ():
        _require(Path(file).exists(), f"files() lists {file}, which does not exist.")
    subject.output = subject.apply([])
    assert isinstance(subject.trial, DatasetTrial)
    subject.speeds["load"] = subject.trial.documents / _since(started)


def keeps_width(subject: Subject) -> None:
    """gives the same width every time"""
    for texts in (subject.texts[:1], sample.corpus(40, 3)[0]):
        subject.apply(texts)


def takes_empty(subject: Subject) -> None:
    """takes an empty document"""
    subject.apply([subject.texts[0], sample.EMPTY, subject.texts[1]])
    subject.apply([sample.EMPTY])


def takes_unknown(subject: Subject) -> None:
    """takes unknown words, other scripts and a long document"""
    subject.apply([subject.texts[0], sample.UNKNOWN, *sample.ODD])
    subject.apply([sample.UNKNOWN])


def ignores_batch(subject: Subject) -> None:
    """gives a document the same result in any batch"""
    count = len(subject.texts)
    for rows in (list(range(count))[::-1], [count // 2], [3, 1, 1]):
        whole = subject.output
        expected = [whole[row] for row in rows] if isinstance(whole, list) else whole[rows]
        _require(
            same(expected, subject.apply([subject.texts[row] for row in rows])),
            "A document's result changed with its neighbours or its place. Learn statistics in "
            "fit only, seed randomness for each document, and do not keep docs.ids: they mean "
            "nothing from one call to the next.",
        )


def repeats(subject: Subject) -> None:
    """repeats for a seed, in another process"""
    _require(
        same(subject.output, subject.elsewhere(subject.make(), fit=True)),
        "The result differed. Draw from np.random.default_rng(self.seed), and do not depend on "
        "hash() or the order of a set, which change with the process: use zlib.crc32 and sorted.",
    )


def survives_saving(subject: Subject) -> None:
    """survives saving and loading"""
    _require(
        same(subject.apply(subject.texts), subject.elsewhere(subject.component, fit=False)),
        "The loaded copy gave another result. Keep fitted state in attributes of self, not in "
        "globals or the class, and do not use hash() or unseeded randomness.",
    )


def leaves_input(subject: Subject) -> None:
    """leaves its input unchanged"""
    _require(not subject.trial.spoiled, "Other runs share the input. Copy it before changing it.")


def shares_fit(subject: Subject) -> None:
    """fits without reading its transform_only options"""
    cls = type(subject.component)
    if cls.fit_transform is not Vectorizer.fit_transform or subject.component.stateless:
        return  # its fit is never shared
    for name, option in declared_options(cls).items():
        value = getattr(subject.component, name)
        if option.transform_only and (other := next(_others(option, value), None)) is not None:
            refitted = subject.make()
            setattr(refitted, name, other)
            trial = type(subject.trial)()
            trial.fit(refitted, *sample.corpus(*TRAINING))
            setattr(refitted, name, value)
            _require(
                same(subject.output, subject.trial.apply(refitted, subject.texts)),
                f"What fit learns depends on {name}. Remove transform_only=True from it.",
            )


def learns(subject: Subject) -> None:
    """learns plain classes, from sparse and from dense features"""
    trial = EvaluatorTrial(dense=True)
    dense = _refitted(subject, trial, *sample.corpus(*TRAINING))
    subject.trial.spoiled |= trial.spoiled
    for shares in (subject.output, dense):
        hits = np.mean(np.argmax(shares, axis=1) == sample.corpus(*HELD_OUT)[1])
        _require(hits > 0.5, f"It got {hits:.0%} of three classes. Column c must be class c.")


def takes_little(subject: Subject) -> None:
    """takes few rows, with no validation rows and a class missing"""
    texts, labels = sample.corpus(*TRAINING)
    rows = np.flatnonzero(labels != 1)[:18]
    trial = EvaluatorTrial(validating=False)
    _refitted(subject, trial, [texts[row] for row in rows], labels[rows])


def measure(subject: Subject) -> None:
    """Time it afresh, now that imports and compilation are paid for."""
    texts, labels = sample.corpus(*TRAINING)
    component, trial = subject.make(), type(subject.trial)()
    started = time.process_time()
    trial.fit(component, texts, labels)
    if component.kind != "preprocessor" and not getattr(component, "stateless", False):
        subject.speeds["fit"] = len(texts) / _since(started)
    started = time.process_time()
    trial.apply(component, texts)
    step = {"vectorizer": "transform", "evaluator": "predict"}.get(component.kind, "process")
    subject.speeds[step] = len(texts) / _since(started)


Rule = Callable[[Subject], None]
_SHARED = (takes_empty, takes_unknown, ignores_batch, repeats, survives_saving, leaves_input)
RULES: dict[str, tuple[Rule, ...]] = {
    "vectorizer": (works, keeps_width, *_SHARED, shares_fit),
    "preprocessor": (works, *_SHARED),
    "evaluator": (works, learns, takes_little, *_SHARED),
    "dataset": (loads, repeats),
}


def _refitted(subject: Subject, trial: Trial, texts: Sequence[str], labels: Any) -> Output:
    component = subject.make()
    trial.fit(component, texts, labels)
    return trial.apply(component, subject.texts)


def _others(option: Option, value: Any) -> Iterator[Any]:
    """Allowed values of an option, apart from `value`."""
    nearby = (not value, value * 2, value + 1) if isinstance(value, int | float) else ()
    for other in option.choices or nearby:
        with suppress(InputError):
            if other != value:
                yield option.check(other)


def _since(started: float) -> float:
    return max(time.process_time() - started, 1e-6)


def _require(holds: Any, advice: str) -> None:
    if not holds:
        raise PluginError(advice)
