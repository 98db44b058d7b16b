"""A planned study, as the rows that describe its runs in the database."""

import platform
from dataclasses import asdict, replace

from workbench.catalog.stamps import digest
from workbench.experiment.planning import PlannedRun, PlannedStudy, remarks
from workbench.store.messages import Enqueue, Row


def describe(request: Enqueue, planned: PlannedStudy) -> Enqueue:
    runs = {run.plan.run_id: run for run in planned.runs}.values()
    study = planned.study
    members = [
        {
            "study": study.name,
            "run_id": run.plan.run_id,
            "part": run.recipe.table,
            "label": run.recipe.label,
        }
        for run in planned.runs
    ]
    return replace(
        request,
        runs=[_run(run) for run in runs],
        details=[_detail(run) for run in runs],
        study={"name": study.name, "definition": study.definition} if study.name else None,
        members=members if study.name else [],
    )


def _run(run: PlannedRun) -> Row:
    plan, outline = run.plan, run.outline
    steps = plan.preprocessor, plan.vectorizer, plan.evaluator, plan.protocol
    return {
        "run_id": plan.run_id,
        "dataset": plan.dataset.spec,
        "source_dataset": plan.source and plan.source.spec,
        "preprocessor": plan.preprocessor.spec,
        "vectorizer": plan.vectorizer.spec,
        "evaluator": plan.evaluator.spec,
        "protocol": plan.protocol.spec,
        "metric": plan.metric,
        "seed": plan.seed,
        "leaky": bool(outline.leaks),
        "version": digest([step.key for step in steps])[:8],
        "data_key": plan.dataset.key[:12],
        "test_key": outline.test_key[:12],
        "n_documents": outline.n_documents,
        "n_classes": len(run.card.classes),
        "n_folds": len(plan.fits),
        "majority": outline.majority,
        "cost": plan.cost,
    }


def _detail(run: PlannedRun) -> Row:
    choices = run.choices
    used = [choice.description for choice in choices]
    return {
        "run_id": run.plan.run_id,
        "plan": asdict(run.plan),
        "options": {
            "dataset": choices.dataset.options(),
            "preprocessor": {step.description.name: step.options() for step in choices.chain},
            "vectorizer": choices.vectorizer.options(),
            "evaluator": choices.evaluator.options(),
            "protocol": choices.protocol.options(),
        },
        "classes": run.card.classes,
        "dropped": {**run.card.dropped, **run.outline.dropped},
        "notes": list(remarks(run)),
        "provenance": {
            "host": platform.node(),
            "python": platform.python_version(),
            "versions": {each.name: each.version for each in used},
            "libraries": {
                name: version for each in used for name, version in each.libraries.items()
            },
            "citations": {each.name: each.citation for each in used if each.citation},
        },
    }
