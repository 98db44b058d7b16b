"""Each command and Python function at a usual size and at ten times that, by their growth.

    python -m benchmarks.commands [runs] [rows]

Each call is a new process, and its CPU time includes the runner and workers that it starts.
The calls follow on from each other, as a user's would. Needs Linux and WORKBENCH_MIRROR.
"""

import ctypes
import os
import resource
import shlex
import sqlite3
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import chdir, closing, suppress
from pathlib import Path
from unittest.mock import patch

from benchmarks.app import prepared
from benchmarks.loading import write_rows
from benchmarks.terminal import COMMAND
from benchmarks.timing import table
from workbench.client import Client
from workbench.workspace import Workspace

_PR_SET_CHILD_SUBREAPER = 36

Call = tuple[str, dict[str, str]]
"""A command, or Python that starts with `workbench.`; and what its placeholders stand for."""


def runs(scale: int) -> Iterator[Call]:
    """A workspace of 1,000 finished runs of ten folds, and a study of 100 more."""
    with prepared(Path.cwd(), 1000 * scale) as client:
        with closing(sqlite3.connect(client.workspace.database)) as db, db:
            db.execute("INSERT INTO study VALUES ('all', '', '')")
            db.execute("INSERT INTO study_run SELECT 'all', run_id, '', '' FROM run")
        Path("sweep.toml").write_text(
            'datasets = "home/words.csv"\n'
            f'vectorizers = {{ name = "bow", min_count = {[*range(1, 100 * scale + 1)]} }}\n'
        )
        names = {"RUN": client.store.runs()[0].run_id}
    for call in (
        *("results", "results --ids", "results --format csv", "results --format json"),
        *("compare", "compare -d data1", "show RUN", "logs RUN", "status", "status --all"),
        "sql 'SELECT vectorizer, avg(accuracy) FROM results GROUP BY 1'",
        *("sql 'SELECT * FROM folds'", "doctor", "studies", "plugins list", "datasets list"),
        *("workbench.results().to_pandas()", "workbench.sql('SELECT * FROM folds')"),
        *("run sweep.toml --dry-run", "queue --pause", "run sweep.toml --detach"),
        *("wait RUN", "cancel --all", "retry", "report sweep.toml --out report --quick"),
    ):
        yield call, names
    os.environ["WORKBENCH_HOME"] = str(Path("other").resolve())
    yield "merge home/results.db", {}
    yield "delete --study all --yes", {}


def rows(scale: int) -> Iterator[Call]:
    """A CSV file of 10,000 sentences."""
    write_rows(Path("rows.csv"), 10_000 * scale, "subj")
    os.environ.update(Workspace(Path.cwd() / "home", Path.cwd() / "cache").environment())
    with Client() as client:
        client.manifest()  # describing the plugins is paid once for an installation
    study = "-d mine -v bow -v lsa:num_topics=20 -e naive-bayes:alpha=1 --name two"
    study += " --protocol cv:folds=3"
    for call in (
        *("datasets add mine rows.csv", "datasets show mine", "datasets browse mine --find love"),
        *("run STUDY --dry-run", "run STUDY", "run STUDY --format csv"),
    ):
        yield call, {"STUDY": study}
    with Client() as client:
        sparse, dense = (run.run_id for run in client.store.runs())
    texts = "open('rows.csv').readlines()"
    for call in (
        *("show BOW --mistakes", "compare --documents BOW LSA", "report two --out report"),
        "sql 'SELECT * FROM predictions' --format csv",
        *("export BOW --out bow.model", "workbench.export_model('LSA', 'lsa.model')"),
        *("predict bow.model rows.csv", "predict bow.model rows.csv --format jsonl"),
        *("embed bow.model rows.csv --out bow.parquet", "embed lsa.model rows.csv --out lsa.npy"),
        "workbench.load_model('bow.model').predict(TEXTS)",
        "workbench.TextVectorizer('bow').fit_transform(TEXTS)",
        "workbench.run(datasets='mine', vectorizers='bow', evaluators='naive-bayes')",
        *("cache", "cache --prune"),
    ):
        yield call, {"BOW": sparse, "LSA": dense, "TEXTS": texts}


def measure(call: str, names: dict[str, str]) -> float:
    for name, value in names.items():
        call = call.replace(name, value)
    words = [str(COMMAND), *shlex.split(call)]
    if call.startswith("workbench."):
        words = [sys.executable, "-P", "-c", f"import workbench; {call}"]
    os.environ["WORKBENCH_IDLE_SECONDS"] = "0.5"  # one runner serves the whole call
    before = _children_seconds()
    ended = subprocess.run(words, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
    assert not ended.returncode, f"{call}: {ended.stderr}"
    return _children_seconds() - before


def _children_seconds() -> float:
    """The CPU time of all child processes, once they have left."""
    with suppress(ChildProcessError):
        while True:
            os.wait()
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def ranked(what: str, calls: Callable[[int], Iterator[Call]]) -> None:
    times: dict[str, list[float]] = {}
    for scale in (1, 10):
        with tempfile.TemporaryDirectory() as folder, chdir(folder), patch.dict(os.environ):
            for call, names in calls(scale):
                times.setdefault(call, []).append(measure(call, names))
    row = table([what, "CPU s", "10x: CPU s", "Growth"])
    for call, (small, large) in sorted(times.items(), key=lambda pair: pair[1][0] / pair[1][1]):
        row(f"`{call}`", small, large, f"{large / small:.1f}")


def main(names: Sequence[str]) -> None:
    ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1)  # a detached runner becomes our child
    parts = {"runs": ("1,000 runs", runs), "rows": ("10,000 rows", rows)}
    for name in names or parts:
        ranked(*parts[name])
        print()


if __name__ == "__main__":
    main(sys.argv[1:])
