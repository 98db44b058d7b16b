"""Looking at a data set. This runs plugin code, so clients call it in their child process."""

from collections.abc import Sequence

from workbench.analysis.audit import Finding, audit
from workbench.analysis.profile import Profile, profile
from workbench.api import preprocess
from workbench.catalog.descriptions import Choice
from workbench.catalog.loading import instantiate
from workbench.errors import InputError
from workbench.experiment import preparation


def survey(
    dataset: Choice, chain: Sequence[Choice], others: Sequence[Choice], vectors: Choice | None
) -> tuple[Profile, tuple[Finding, ...]]:
    with preparation.Preparing().active():
        data = preparation.load(dataset)
        docs = preprocess(data.texts, [instantiate(step) for step in chain])
        known = instantiate(vectors).word_vectors().vocabulary if vectors else None
        against = {other.spec: preparation.load(other) for other in others}
        return profile(data, docs, known), audit(data, docs.lengths, against)


def preview(dataset: Choice, rows: int) -> tuple[list[str], list[list[str]]]:
    reader = instantiate(dataset)
    if not hasattr(reader, "preview"):
        raise InputError(f"{dataset} is not a file, so it has no columns to preview.")
    return reader.preview(rows)
