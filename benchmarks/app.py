"""How quickly the app and the commands answer, with 10,000 finished runs stored.

    python -m benchmarks.app

The installed command runs in a 160x48 pseudo-terminal, in true colour. Times are by the wall
clock, until the bytes that show the answer arrive. While it is "busy", a worker on every core
computes without pause, and each ends ten epochs a second and a run every three seconds.
"""

import argparse
import os
import random
import re
import resource
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from statistics import median, quantiles

import psutil

from benchmarks.terminal import COMMAND, Terminal
from benchmarks.timing import table
from workbench.client import Client
from workbench.experiment.study import Study
from workbench.workspace import Workspace

Row = Callable[..., None]

SIZE = 160, 48
DOWN, RIGHT, ENTER = "\x1b[B", "\x1b[C", "\r"
_FOOTER, _ABOVE_FOOTER = r"\n.*\Z", r"\n.*(?=\n.*\Z)"
# Keys, and the part of the screen that has changed once each of them is answered.
TOUR = [
    ([DOWN] * 20, r"─ Run \w+"),
    (["4"], _FOOTER),
    (["3", "2", "1"], _FOOTER),
    ([DOWN] * 8, r"› \[.\] \S+"),
    (["4"], _FOOTER),
    ([DOWN, RIGHT] * 15, _ABOVE_FOOTER),
    (["/"], _FOOTER),
    (list("word2vec"), _FOOTER),
    ([ENTER, "8", "e"], _FOOTER),
    (list("select_vectorizer_from"), r"─ Query .*\n.*"),
    (["\t", "2"], _FOOTER),
    ([DOWN] * 20, r"─ Run \w+"),
    (["3"], _FOOTER),
]
_KEY_SECONDS = 0.2


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--runs", type=int, default=10_000)
    parser.add_argument("--seconds", type=float, default=10, help="how long each rate is watched")
    parser.add_argument("--repeat", type=int, default=5, help="how often each start is timed")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, prepared(Path(folder), options.runs) as client:
        cores = len(os.sched_getaffinity(0))
        print(f"{options.runs:,} finished runs of 10 folds; {cores} cores.\n")
        row = table(["What", "Measured", "Target"])
        commands(row, options.repeat)
        idle(row, options.seconds)
        with busy(client, cores):
            first_screen(row, options.repeat)
            with Terminal(SIZE) as terminal:
                terminal.expect("▶ running")
                rate = terminal.listen(options.seconds / 2) / (options.seconds / 2)
                row("Output on Queue, busy", f"{rate / 1000:.1f} KB/s", "10 KB/s")
                keys(row, terminal)
                live(row, terminal, client.workspace, 2 * options.seconds)


@contextmanager
def prepared(folder: Path, runs: int) -> Iterator[Client]:
    """A workspace with one real run, and copies of it under other names and scores."""
    workspace = Workspace(folder / "home", folder / "cache")
    workspace.create()
    os.environ.update(workspace.environment(), WORKBENCH_IDLE_SECONDS="0")
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package is compiled
    shutil.copy(Path(__file__).with_name("steady.py"), workspace.plugins)
    rng = random.Random(0)
    lines = (
        " ".join(f"w{rng.randrange(30) + 8 * label}" for _ in range(6)) + f",class{label}\n"
        for label in [0, 1] * 200
    )
    (workspace.home / "words.csv").write_text("text,label\n" + "".join(lines))
    with Client(workspace) as client:
        list(client.watch(_queue(client, ["steady:epochs=3,seconds=0"], "cv")))
        _wait_for_runner_to_leave(client)
        with closing(sqlite3.connect(workspace.database)) as db, db:
            _multiply(db, runs - 1)
        yield client


def _multiply(db: sqlite3.Connection, copies: int) -> None:
    score = "0.6 + (n * 7919 % 3001) / 1e4"
    everywhere = {"run_id": "printf('%012x', n * 173961102589 % 281474976710656)"}
    changed = {
        "run": {
            "dataset": "'data' || (n % 20)",
            "test_key": "n % 20",
            "data_key": "n % 20",
            "vectorizer": "'word2vec:vector_size=' || (1 + n / 100)",
            "evaluator": "'mlp:hidden=' || (1 + n / 20 % 5)",
            "score": score,
            "accuracy": score,
        },
        "fold": {"accuracy": f"{score} + (n * 31 + fold * n) % 17 / 1e3"},
    }
    numbers = "WITH RECURSIVE copy(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM copy WHERE n < ?)"
    for name in ("run", "run_detail", "fold", "outcome", "epoch"):
        values = everywhere | changed.get(name, {})
        columns = [values.get(c, c) for _, c, *_ in db.execute(f"PRAGMA table_info({name})")]
        select = f"SELECT {', '.join(columns)} FROM copy CROSS JOIN {name}"
        db.execute(f"{numbers} INSERT INTO {name} {select}", [copies])


@contextmanager
def busy(client: Client, cores: int) -> Iterator[None]:
    evaluators = [f"steady:tag={tag}" for tag in range(1, 50 * cores)]
    run_ids = _queue(client, evaluators, "cv:folds=2,max_folds=1")
    try:
        while len(client.store.running_folds()) < cores:
            time.sleep(0.1)
        yield
        assert client.store.unfinished(), "the queue ran out before the measurements ended"
    finally:
        client.settle(client.cancel(run_ids))
        _wait_for_runner_to_leave(client)


def commands(row: Row, repeat: int) -> None:
    def timed(*words: str) -> tuple[float, float]:
        """The median seconds by the wall clock, and of CPU."""
        took = []
        for _ in range(repeat):
            wall, cpu = time.perf_counter(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
            subprocess.run(words, check=True, stdout=subprocess.DEVNULL)
            used = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - cpu
            took.append((time.perf_counter() - wall, used))
        return median(wall for wall, _ in took), median(cpu for _, cpu in took)

    bare, cpu = timed(sys.executable, "-c", "pass")
    row("`python -c pass`", f"{_ms(bare)} (CPU {_ms(cpu)})", "")
    wall, cpu = timed(COMMAND, "--help")
    row("`workbench --help`", f"{_ms(wall)} (CPU {_ms(cpu)}), {wall / bare:.1f}x", "150 ms or 8x")
    query = "SELECT vectorizer, avg(accuracy) FROM results GROUP BY 1"
    for words in (["results"], ["sql", query]):
        wall, cpu = timed(COMMAND, *words)
        row(f"`workbench {words[0]}`", f"{_ms(wall)} (CPU {_ms(cpu)})", "1 s")


def idle(row: Row, seconds: float) -> None:
    with Terminal(SIZE) as terminal:
        terminal.expect("✓ done")
        pressed = terminal.type("4")
        row("The whole matrix, first time", _ms(terminal.expect("majority class") - pressed), "")
        terminal.listen(2)
        before = _cpu(terminal)
        written = terminal.listen(seconds)
        row("CPU, idle", f"{(_cpu(terminal) - before) / seconds:.1%} of a core", "2%")
        row("Output, idle", f"{written} bytes in {seconds:g} s", "next to nothing")


def first_screen(row: Row, repeat: int) -> None:
    took, cpu = [], []
    for _ in range(repeat):
        with Terminal(SIZE) as terminal:
            took.append(terminal.expect("▶ running") - terminal.started)
            cpu.append(_cpu(terminal))
    measured = f"median {_ms(median(took))} (CPU {_ms(median(cpu))}), worst {_ms(max(took))}"
    row("First screen with its rows, busy", measured, "1 s")


def keys(row: Row, terminal: Terminal) -> None:
    sent = []
    for presses, part in TOUR:
        for key in presses:
            sent.append((terminal.type(key), part))
            terminal.listen(_KEY_SECONDS)
    frames = [(0.0, terminal.text), *terminal.frames()]
    waits = []
    for at, part in sent:
        before = re.findall(part, next(text for came, text in reversed(frames) if came < at))
        answers = (came for came, text in frames if came >= at and re.findall(part, text) != before)
        waits.append(next(answers, time.time()) - at)
    row(f"A key is answered, busy ({len(waits)} keys)", _spread(waits), "50 ms at 95%")


def live(row: Row, terminal: Terminal, workspace: Workspace, seconds: float) -> None:
    terminal.listen(1)
    started, before = time.time(), _cpu(terminal)
    rate = terminal.listen(seconds) / seconds
    ended, used = time.time(), _cpu(terminal) - before
    terminal.listen(3)
    shown = defaultdict(list)
    for at, text in terminal.frames():
        for tag, epoch in re.findall(r"tag=(\d+) .*/1 .* (\d+) +\d+\.\d", text):
            shown[tag].append((at, int(epoch)))
    notes = (line.split() for line in (workspace.home / "epochs").read_text().splitlines())
    waits = [
        next((at for at, latest in shown[tag] if latest >= int(epoch)), time.time()) - float(end)
        for tag, epoch, end in notes
        if started < float(end) < ended
    ]
    row(f"A finished epoch shows ({len(waits)} epochs)", _spread(waits), "500 ms")
    row("Output on Live, busy", f"{rate / 1000:.1f} KB/s", "10 KB/s")
    row("CPU on Live, busy", f"{used / seconds:.0%} of a core", "")


def _queue(client: Client, evaluators: Sequence[str], protocol: str) -> list[str]:
    data = str(client.workspace.home / "words.csv")
    planned = client.plan(Study.grid([data], ["bow"], (), evaluators, [protocol]))
    client.settle(client.submit(planned))
    return planned.run_ids


def _wait_for_runner_to_leave(client: Client) -> None:
    while client.site.has_runner(client.workspace):
        time.sleep(0.1)


def _cpu(terminal: Terminal) -> float:
    return sum(psutil.Process(terminal.process.pid).cpu_times()[:2])


def _spread(seconds: Sequence[float]) -> str:
    high = quantiles(seconds, n=20, method="inclusive")[-1]
    return f"median {_ms(median(seconds))}, 95% {_ms(high)}, worst {_ms(max(seconds))}"


def _ms(seconds: float) -> str:
    return f"{1000 * seconds:,.0f} ms"


if __name__ == "__main__":
    main()
