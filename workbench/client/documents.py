"""Reading documents. Data sets are NumPy arrays, so the client's child process does it."""

from collections.abc import Sequence
from dataclasses import astuple

from workbench.analysis.comparison import disagreements
from workbench.analysis.tables import Table
from workbench.catalog.descriptions import Choice
from workbench.catalog.manifest import Manifest
from workbench.client.client import Client
from workbench.experiment.plan import Step
from workbench.isolated import Progress
from workbench.store.records import Run
from workbench.text import counted, matcher


def of_run(
    client: Client, run: Run, rows: Sequence[int], characters: int | None = None
) -> list[str]:
    """These rows' texts, as they were when the run was queued."""
    if not rows:
        return []
    dataset = client.store.detail(run.run_id).plan.dataset
    return client.isolated.call(f"{__name__}:_texts", dataset, client.manifest(), rows, characters)


def disputed(
    client: Client, first: Run, second: Run, words: str = "", characters: int | None = None
) -> Table:
    """The documents that two runs class differently, and that have these words."""
    found, matches = disagreements(client.store, first, second), matcher(words)
    texts = of_run(client, first, [each.document for each in found], characters)
    rows = [[*astuple(each), text] for each, text in zip(found, texts, strict=True)]
    rows = [row for row in rows if matches(*row[1:])]
    wins = [sum(row[1] == row[place] for row in rows) for place in (2, 3)]
    caption = "The first is right on {:,}, the second on {:,}".format(*wins)
    return Table(["document", "label", "first", "second", "text"], rows, caption)


def search(
    client: Client,
    spec: str,
    words: str = "",
    limit: int | None = None,
    characters: int | None = None,
    progress: Progress | None = None,
) -> Table:
    """The first documents whose label and text have all these words, and no `-word`."""
    dataset = client.manifest().choose("dataset", spec)
    client.keys(progress).card(dataset)
    return client.isolated.call(f"{__name__}:_search", dataset, words, limit, characters)


def _texts(dataset: Step, manifest: Manifest, rows: Sequence[int], most: int | None) -> list[str]:
    from workbench.experiment import preparation

    texts = preparation.reload(dataset, manifest).texts
    return [_cut(texts[row], most) for row in rows]


def _search(dataset: Choice, words: str, limit: int | None, most: int | None) -> Table:
    from workbench.experiment import preparation

    data, matches = preparation.load(dataset), matcher(words)
    labels = [data.card.classes[label] for label in data.labels.tolist()]
    found = [row for row, text in enumerate(data.texts) if matches(labels[row], text)]
    rows = [[row, labels[row], _cut(data.texts[row], most)] for row in found[:limit]]
    some = f"The first {len(rows):,} of " * (len(rows) < len(found))
    return Table(["document", "label", "text"], rows, some + counted(len(found), "document"))


def _cut(text: str, most: int | None) -> str:
    return text if most is None or len(text) <= most else f"{text[:most]}…"
