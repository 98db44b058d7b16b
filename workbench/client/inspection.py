"""All that is known of one run, as tables: for `workbench show` and the app's run screen."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from workbench.analysis.comparison import Comparison, compare
from workbench.analysis.matrix import AXES, baseline
from workbench.analysis.tables import Table
from workbench.catalog.specs import spelled
from workbench.client import documents
from workbench.client.client import Client
from workbench.experiment.plan import METRICS
from workbench.store.records import ClassScore, Detail, Fold, Run
from workbench.text import counted, duration

Facts = list[tuple[str, str]]

_CONFUSED_CLASSES = 60
_STEPS = ("preprocess", "fit", "transform", "classify")


@dataclass(frozen=True)
class Inspection:
    run: Run
    detail: Detail
    folds: Sequence[Fold]
    classes: Sequence[ClassScore]
    confusion: Mapping[tuple[str, str], int]
    """Documents by true and predicted class."""

    @classmethod
    def of(cls, client: Client, run_id: str) -> "Inspection":
        store = client.store
        run = store.find(run_id)
        parts = store.detail, store.folds, store.class_scores, store.confusion
        found: list[Any] = [read(run.run_id) for read in parts]
        return cls(run, *found)

    def summary(self) -> Facts:
        run = self.run
        state = f"{run.status}, {run.folds_done} of {counted(run.n_folds, 'fold')}"
        facts = [("status", state), ("error", run.error or "")]
        facts += [
            (metric, self._score(metric)) for metric in sorted(METRICS, key=run.metric.__ne__)
        ]
        if run.seconds is not None:
            steps = (
                f"{step} {duration(getattr(run, f'{step}_seconds') or 0)}" for step in _STEPS[1:]
            )
            facts.append(("time for a fold", f"{duration(run.seconds)} ({', '.join(steps)})"))
            facts.append(("peak memory", f"{run.peak_mb or 0:,.0f} MB"))
        facts.append(
            ("data", f"{counted(run.n_documents, 'document')} in {run.n_classes:,} classes")
        )
        return [fact for fact in facts if fact[1]]

    def options(self) -> Facts:
        """Each component's spec, and under it every option's value."""
        facts = []
        for axis in AXES:
            values = self.detail.options[axis]
            if axis == "preprocessor":
                values = {f"{s}.{n}": value for s in values for n, value in values[s].items()}
            if axis == "dataset":  # a reader has a dozen options that are rarely set
                values = {name: v for name, v in values.items() if v not in (None, "", [])}
            listed = ", ".join(f"{name}={spelled(value)}" for name, value in values.items())
            facts.append((axis, f"{getattr(self.run, axis)}\n{listed}".strip()))
        chosen: dict[str, dict[str, None]] = {}
        for fold in self.folds:
            for name, value in (fold.recorded or {}).items():
                chosen.setdefault(name, {})[spelled(value)] = None
        settled = "; ".join(f"{name} {', '.join(values)}" for name, values in chosen.items())
        return [
            *facts,
            ("seed", str(self.run.seed)),
            *[("settled in folds", settled)] * bool(settled),
        ]

    def warnings(self) -> list[str]:
        raised = Counter(warning for fold in self.folds for warning in fold.warnings or ())
        return [*self.detail.notes, *(f"{w} ({counted(n, 'fold')})" for w, n in raised.items())]

    def provenance(self) -> Facts:
        run = self.run
        times = ("queued", run.queued_at), ("started", run.started_at), ("ended", run.finished_at)
        facts = [("run", run.run_id), ("code", run.version), ("data", run.data_key)]
        facts += [(name, f"{at[:19]} UTC") for name, at in times if at]
        for name, value in self.detail.provenance.items():
            if isinstance(value, dict):
                between = "\n" if name == "citations" else ", "
                value = between.join(f"{key} {each}" for key, each in value.items())
            facts += [(name, str(value))] * bool(value)
        return facts

    def fold_table(self) -> Table:
        columns = ["fold", "status", "accuracy", "macro_f1", "train", "test", "features"]
        columns += ["unknown", "empty", *_STEPS, "memory"]
        rows = [
            [
                *(f.fold, f.status, _percent(f.accuracy), _percent(f.macro_f1)),
                *(f.n_train, f.n_test, f.n_features, _percent(f.unknown_share), f.n_empty),
                *(s and duration(s) for s in (getattr(f, f"{step}_seconds") for step in _STEPS)),
                f.peak_mb and f"{f.peak_mb:,.0f} MB",
            ]
            for f in self.folds
        ]
        return Table(columns, rows, "Scores, and the test tokens that are unknown, in %.")

    def class_table(self) -> Table:
        rows = [
            [each.name, each.support, *map(_percent, (each.precision, each.recall, each.f1))]
            for each in sorted(self.classes, key=lambda each: each.f1)
        ]
        return Table(
            ["class", "documents", "precision", "recall", "f1"], rows, "In %, the worst first."
        )

    def confusion_table(self) -> Table:
        """A matrix of thousands of classes is of no use: the `confusion` view has them all."""
        largest = sorted(self.classes, key=lambda each: -each.support)[:_CONFUSED_CLASSES]
        kept = {each.name for each in largest}
        names = [name for name in self.detail.classes if name in kept]
        rows = [[true, *(self.confusion.get((true, name), 0) for name in names)] for true in names]
        cut = f" Only the {len(names)} largest classes." * (len(names) < len(self.classes))
        return Table(["", *names], rows, f"Rows are true classes, columns predicted ones.{cut}")

    def _score(self, metric: str) -> str:
        run = self.run
        if (value := getattr(run, metric)) is None:
            return ""
        spread = run.score_std if metric == run.metric else None
        shown = f"{value:.1%}" + ("" if spread is None else f" ±{100 * spread:.1f} over folds")
        majority = baseline(metric, run.majority, run.n_classes) or 0
        return f"{shown} (majority class {majority:.1%}){', leaky' * run.leaky}"


def mistakes(client: Client, run: Run, characters: int | None = None) -> Table:
    """The misclassified documents, the most confident first, each cut to so many `characters`."""
    wrong = [p for p in client.store.predictions(run.run_id) if p.label != p.predicted]
    wrong.sort(key=lambda each: -each.probability)
    texts = documents.of_run(client, run, [each.document for each in wrong], characters)

    def rows() -> Iterator[list[Any]]:
        for each, text in zip(wrong, texts, strict=True):
            yield [each.document, each.label, each.predicted, each.probability, text]

    return Table(["document", "label", "predicted", "probability", "text"], list(rows()))


def compared(runs: Sequence[Run]) -> Comparison:
    """For the app's child process to call, since some of the tests import SciPy."""
    with Client() as client:
        return compare(client.store, runs)


def _percent(share: float | None) -> str | None:
    return None if share is None else f"{100 * share:.1f}"
