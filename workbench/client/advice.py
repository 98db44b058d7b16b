"""A recommendation for the user's data, within a time limit.

Candidates are ranked by cross-validation. Where the data has official test rows they are ranked
on validation rows instead, and the test rows score only the choice and the reference.
"""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace

from workbench.analysis import verdicts
from workbench.analysis.comparison import Entry, Group, compare
from workbench.analysis.matrix import short
from workbench.analysis.pairing import Paired
from workbench.analysis.statistics import ALPHA
from workbench.catalog import specs
from workbench.client import datasets
from workbench.client.client import Client
from workbench.experiment.planning import PlannedStudy
from workbench.experiment.study import Recipe, Study
from workbench.isolated import Progress
from workbench.runner.placement import Placement
from workbench.store.records import Run
from workbench.studies.definition import Advice
from workbench.studies.loading import uses_vectors

# What two cores take through the rows that always run. An SVM's time grows with the classes.
_CHARACTERS_PER_SECOND, _CLASSES = 300_000, 20
_TEN_FOLDS_UP_TO = 2_000_000  # characters. Five folds take half as long, and tell less apart
_COVERAGE = 0.9
_CHOOSING = "Choosing, on validation rows"


@dataclass(frozen=True)
class Choice:
    """What to use on one data set."""

    group: Group
    pick: Entry
    reference: Entry | None
    on_validation: bool


def candidates(
    client: Client, study: Study, advice: Advice, progress: Progress | None = None
) -> tuple[Study, list[str]]:
    """The study as it suits each of its data sets, and what was changed."""
    manifest, keys = client.manifest(), client.keys(progress)
    recipes = []
    notes: dict[str, None] = {}
    for recipe in study.recipes:
        card, name = keys.card(manifest.choose("dataset", recipe.dataset)), short(recipe.dataset)
        protocol, options = specs.parse(recipe.protocol)
        work = max(card.n_characters, 1) * max(len(card.classes) / _CLASSES, 1)
        share = _CHARACTERS_PER_SECOND * advice.seconds / work
        if share < 1 and "sample" not in options:
            options["sample"] = str(size := max(int(share * card.n_documents), 500))
            if size < card.n_documents:
                notes[f"{name}: Using a sample of {size:,}. A larger --budget uses more."] = None
        if card.n_characters > _TEN_FOLDS_UP_TO and protocol != "official":
            options.setdefault("folds", "5")
        if uses_vectors(recipe) and (known := _coverage(client, recipe)) < _COVERAGE:
            notes[f"{name}: No pretrained vectors, which know only {known:.0%} of its text."] = None
            continue
        if card.official and protocol in ("auto", "official"):
            options["score"], recipe = "validation", replace(recipe, table=_CHOOSING)
        recipes.append(replace(recipe, protocol=specs.write(protocol, options)))
    return replace(study, recipes=tuple(recipes)), list(notes)


@contextmanager
def queued(
    client: Client, planned: PlannedStudy, advice: Advice, placement: Placement, seconds: float
) -> Iterator[None]:
    """Queue the runs ahead of all others, and cancel the optional ones when the time is up."""
    waiting = [run.run_id for run in client.store.unfinished()]  # these are not ours to cancel
    client.settle(client.submit(planned, placement))
    always = [run.plan.run_id for run in planned.runs if run.recipe.label in advice.always]
    optional = [run_id for run_id in planned.run_ids if run_id not in (*always, *waiting)]
    if not all(run.ended for run in client.store.runs(planned.run_ids)):
        client.move_to_front(optional)
        client.move_to_front(always)
    timer = threading.Timer(max(seconds, 0), client.cancel, [optional])
    timer.start()
    try:
        yield
    except BaseException:  # nobody will be here to keep the time
        client.cancel(optional)
        raise
    finally:
        timer.cancel()


def choose(client: Client, planned: PlannedStudy, advice: Advice) -> list[Choice]:
    recipes = {run.plan.run_id: run.recipe for run in planned.runs}
    names = {run_id: recipe.label for run_id, recipe in recipes.items()}
    choices = []
    for group in compare(client.store, client.store.runs(planned.run_ids), names=names).groups:
        reference = next((e for e in group.entries if e.name == advice.always[0]), None)
        pick, on_validation = group.best, recipes[group.best.run.run_id].table == _CHOOSING
        if on_validation and reference:  # one small split: a lead within noise is no reason
            paired = Paired(client.store, [pick.run, reference.run], group.metric)
            pick = pick if paired.difference(pick.run, reference.run).p < ALPHA else reference
        choices.append(Choice(group, pick, reference, on_validation))
    return choices


def queue_final_test(
    client: Client, planned: PlannedStudy, choices: Sequence[Choice], placement: Placement
) -> PlannedStudy | None:
    """The runs that score on official test rows what was chosen without them."""
    recipes = {run.plan.run_id: run.recipe for run in planned.runs}
    finalists = {}
    for choice in (choice for choice in choices if choice.on_validation):
        for entry in filter(None, (choice.pick, choice.reference)):
            recipe = recipes[entry.run.run_id]
            name, options = specs.parse(recipe.protocol)
            del options["score"]
            finalists[entry.run.run_id] = replace(
                recipe, protocol=specs.write(name, options), table=""
            )
    if not finalists:
        return None
    tested = client.plan(replace(planned.study, recipes=tuple(finalists.values())))
    client.settle(client.submit(tested, placement))
    client.move_to_front(tested.run_ids)
    return tested


def out_of_time(planned: PlannedStudy, runs: Sequence[Run]) -> str:
    """Which candidates the budget cut off, if any."""
    cancelled = {run.run_id for run in runs if run.status == "cancelled"}
    late = {run.recipe.label: None for run in planned.runs if run.plan.run_id in cancelled}
    return f"Out of time for: {'; '.join(late)}. Run it again to go on with them." if late else ""


def sentences(client: Client, choice: Choice, tested: PlannedStudy | None) -> list[str]:
    group, pick, reference = choice.group, choice.pick, choice.reference
    said, run = verdicts.sentences(group), pick.run
    if not choice.on_validation:
        if reference and reference is not pick:
            lead = 100 * (pick.score - reference.score)
            noise = ", which may be chance" * reference.tied
            said.append(f"The best leads {reference.name} by {lead:.1f} points{noise}.")
        if len(group.entries) > 1:
            said.append(
                f"As the highest of {len(group.entries)} scores, its own may run a little high."
            )
    else:
        said.insert(0, "These scores are from validation rows: the test rows choose nothing.")
        if pick is not group.best:
            said.append(f"Nothing clearly beats {pick.name}, so that is the choice.")
        names = {each.plan.run_id: each.recipe.label for each in tested.runs} if tested else {}
        for final in client.store.runs(list(names)):
            if final.score is not None and (final.data_key, final.seed) == (run.data_key, run.seed):
                said.append(
                    f"On the test rows, {names[final.run_id]} scores {100 * final.score:.1f}."
                )
                run = final if names[final.run_id] == pick.name else run
    return [*said, f"To use {pick.name}: workbench export {run.run_id} --out model"]


def _coverage(client: Client, recipe: Recipe) -> float:
    """The share of the data set's tokens that have a pretrained vector."""
    family = client.manifest().choose("vectorizer", recipe.vectorizer).family()
    vectors = next(
        part.values["vectors"] for part in family if part.description.name == "pretrained"
    )
    profile = datasets.overview(client, recipe.dataset, chain="no-punct", vectors=vectors).profile
    return (
        profile.coverage.tokens / profile.n_tokens if profile.coverage and profile.n_tokens else 0
    )
