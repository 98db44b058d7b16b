"""From a study to keyed runs. What can be known to be wrong is refused here, before queueing."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from workbench.catalog.descriptions import Choice
from workbench.catalog.manifest import Manifest, chain_spec
from workbench.catalog.stamps import digest
from workbench.errors import InputError, unknown
from workbench.experiment.keys import Keys
from workbench.experiment.plan import METRICS, Card, Outline, Plan, Step
from workbench.experiment.study import Recipe, Study


@dataclass(frozen=True)
class Choices:
    """A recipe, checked against the manifest."""

    dataset: Choice
    chain: tuple[Choice, ...]
    vectorizer: Choice
    evaluator: Choice
    protocol: Choice

    def __iter__(self) -> Iterator[Choice]:
        for choice in (*self.chain, self.vectorizer, self.evaluator, self.protocol, self.dataset):
            yield from choice.family()


@dataclass(frozen=True)
class PlannedRun:
    recipe: Recipe
    choices: Choices
    plan: Plan
    card: Card
    outline: Outline


@dataclass(frozen=True)
class PlannedStudy:
    study: Study
    runs: tuple[PlannedRun, ...]
    """In the study's order. Two recipes may come to the same run."""
    skipped: tuple[str, ...]
    """Why some combinations were left out."""
    notes: tuple[str, ...]
    """What was detected, dropped or assumed."""

    @property
    def run_ids(self) -> list[str]:
        return list(dict.fromkeys(run.plan.run_id for run in self.runs))


def check(study: Study, manifest: Manifest) -> tuple[list[tuple[Recipe, Choices]], list[str]]:
    """The recipes that can run, and why the others cannot. Reads no data and runs no plugin."""
    choose, chain = cache(manifest.choose), cache(manifest.chain)
    checked = []
    skipped: dict[str, None] = {}
    for recipe in study.recipes:
        check_seed(recipe.seed)
        choices = Choices(
            choose("dataset", recipe.dataset),
            chain(recipe.preprocessor),
            choose("vectorizer", recipe.vectorizer),
            choose("evaluator", recipe.evaluator),
            choose("protocol", recipe.protocol),
        )
        if recipe.metric:
            metric_name(recipe.metric)
        if reason := _mismatch(choices):
            skipped[reason] = None
        else:
            checked.append((recipe, choices))
    if not checked:
        raise InputError(" ".join(skipped) or "The study has no runs.")
    return checked, list(skipped)


def plan_study(study: Study, manifest: Manifest, keys: Keys) -> PlannedStudy:
    checked, skipped = check(study, manifest)
    used = dict.fromkeys(choice for _, choices in checked for choice in choices)
    for choice in sorted(used, key=lambda choice: choice.description.kind == "dataset"):
        keys.inputs(choice)  # a bad option shows before any data set is read
    runs = tuple(_plan_run(recipe, choices, keys) for recipe, choices in checked)
    names = {choice.description.name for choice in used}
    notes = [problem.error for problem in manifest.problems if problem.name in names]
    notes += [f"{run.plan.dataset.spec}: {note}" for run in runs for note in remarks(run)]
    return PlannedStudy(study, runs, tuple(skipped), tuple(dict.fromkeys(notes)))


def check_seed(seed: int) -> None:
    if not 0 <= seed < 2**31:
        raise InputError(f"A seed is from 0 to {2**31 - 1}, not {seed}.")


def metric_name(text: str) -> str:
    """A metric as SQL names it: `macro-F1` is `macro_f1`."""
    name = text.lower().replace("-", "_")
    if name not in METRICS:
        raise unknown("metric", text, METRICS)
    return name


def remarks(run: PlannedRun) -> Iterator[str]:
    yield from run.card.notes
    for why, count in {**run.card.dropped, **run.outline.dropped}.items():
        yield f"Left out {count:,}: {why}."
    yield from run.outline.notes
    yield from (f"Leaky: {leak}." for leak in run.outline.leaks)
    if run.choices.protocol.values["unlabelled"] and not (run.card.n_unlabelled or run.plan.source):
        yield "It has no unlabelled text."


def _mismatch(choices: Choices) -> str:
    vectorizer, evaluator, protocol = choices.vectorizer, choices.evaluator, choices.protocol.values
    takes_words = "takes-words" in evaluator.description.traits
    if takes_words and "gives-words" not in vectorizer.description.traits:
        return f"{evaluator} needs word vectors, which {vectorizer} does not have."
    supervised = any("supervised" in part.description.traits for part in vectorizer.family())
    if supervised and (
        protocol["unlabelled"] or protocol["test_text"] or protocol.get("classifier") == "target"
    ):
        return (
            f"{vectorizer} learns from labels, so {choices.protocol} cannot fit it on other text."
        )
    return ""


def _plan_run(recipe: Recipe, choices: Choices, keys: Keys) -> PlannedRun:
    def step(choice: Choice) -> Step:
        return Step(choice.spec, keys.of(choice))

    card = keys.card(choices.dataset)
    metric = metric_name(recipe.metric or ("macro_f1" if card.skewed else "accuracy"))
    if metric == "pr_auc" and len(card.classes) != 2:
        raise InputError(
            f"PR-AUC is for two classes, and {choices.dataset} has {len(card.classes)}."
        )
    outline = keys.outline(choices.dataset, choices.protocol, recipe.seed)
    source = choices.protocol.values.get("source")
    dataset, preprocessor = (
        step(choices.dataset),
        Step(chain_spec(choices.chain), keys.of_chain(choices.chain)),
    )
    vectorizer, evaluator, protocol = map(
        step, (choices.vectorizer, choices.evaluator, choices.protocol)
    )
    steps = (dataset, preprocessor, vectorizer, evaluator, protocol)
    model = keys.of(choices.vectorizer, fit_only=True), preprocessor.key, recipe.seed
    fitted = keys.card(source) if source else card
    guess = (
        keys.guess(choices.vectorizer, fitted, outline.n_fitted)[0],
        keys.guess(choices.vectorizer, card, outline.n_documents)[1],
        keys.guess(choices.evaluator, card, outline.n_documents),
    )
    plan = Plan(
        run_id=digest([(each.spec, each.key) for each in steps], metric, recipe.seed)[:12],
        dataset=dataset,
        source=step(source) if source else None,
        preprocessor=preprocessor,
        vectorizer=vectorizer,
        evaluator=evaluator,
        protocol=protocol,
        metric=metric,
        seed=recipe.seed,
        fits=tuple(digest(model, rows)[:12] for rows in outline.fit_keys),
        threads=max(part.values.get("threads") or 1 for part in choices.vectorizer.family()),
        n_characters=fitted.n_characters * outline.n_fitted // fitted.n_documents,
        guess=guess,
    )
    return PlannedRun(recipe, choices, plan, card, outline)
