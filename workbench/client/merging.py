"""Copying the finished runs of another `results.db` into this workspace's."""

import re
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from workbench.client.client import Client
from workbench.errors import InputError
from workbench.store.messages import Merge, Row
from workbench.store.reader import Reader

_TABLES = ("run", "run_detail", "fold", "outcome", "epoch")
_DOCUMENTS_A_REQUEST = 500_000
_RUNS_A_REQUEST = 200


@dataclass(frozen=True)
class Merged:
    added: int
    known: int
    """Runs that were already finished here, and stay as they are."""
    unfinished: int


def merge(client: Client, path: Path) -> Merged:
    """The other file is only read. Its rows reach ours as requests, through the one writer."""
    client.catch_up()
    with closing(Reader(path)) as theirs:
        runs = theirs.runs()
        done = [run for run in runs if run.status == "done"]
        if not all(re.fullmatch("[0-9a-f]+", str(run.run_id)) for run in done):  # it names a log
            raise InputError(f"{theirs.path} holds runs that workbench did not write.")
        ours = _done(client)
        new = [run for run in done if run.run_id not in ours]
        batches: list[list[str]] = []
        documents = 0
        for run in new:
            if (
                not batches
                or documents > _DOCUMENTS_A_REQUEST
                or len(batches[-1]) >= _RUNS_A_REQUEST
            ):
                batches.append([])
                documents = 0
            batches[-1].append(run.run_id)
            documents += run.n_documents
        receipt = None
        for batch in batches:
            request = Merge({name: theirs.table(name, batch) for name in _TABLES})
            client.settle(receipt)  # the writer took in the last batch while this one was read
            receipt = client.post(request)
        client.settle(receipt)
        ours = _done(client)
        if (studies := _studies(client, theirs, ours))["study_run"]:
            client.settle(client.post(Merge(studies)))
    if lost := sum(run.run_id not in ours for run in new):
        raise InputError(f"{lost:,} of its runs are damaged. See {client.workspace.runner_log}.")
    return Merged(len(new), len(done) - len(new), len(runs) - len(done))


def _done(client: Client) -> set[str]:
    return {run.run_id for run in client.store.runs() if run.status == "done"}


def _studies(client: Client, theirs: Reader, run_ids: set[str]) -> dict[str, list[Row]]:
    """A study whose name is taken here by another definition gets a name of its own."""
    ours, names = client.store.studies(), {}
    for study, definition in theirs.studies().items():
        names[study] = study
        while ours.get(names[study], definition) != definition:
            names[study] += "-merged"
    members = [row for row in theirs.table("study_run") if row["run_id"] in run_ids]
    return {
        "study": [row | {"name": names[row["name"]]} for row in theirs.table("study")],
        "study_run": [row | {"study": names[row["study"]]} for row in members],
    }
