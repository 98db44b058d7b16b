"""Each data format and preprocessor beside the call that a user would make, the furthest first.

    python -m benchmarks.formats [formats] [preprocessors]

Both sides start from the file or the texts, with their libraries imported. We are told nothing
about a file; the peer is told its format, encoding and columns. Needs WORKBENCH_MIRROR.
"""

import os
import re
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any
from zipfile import ZipFile

import nltk
import pandas as pd
from sklearn.datasets import load_files

from benchmarks.loading import spliced
from benchmarks.timing import table, timed
from workbench.api import Texts, fetch, preprocess
from workbench.catalog.loading import build

Work = Callable[[], Any]
Pair = tuple[str, Work, str, Work]
"""Our name and work, then the peer's."""


def formats(folder: Path, scale: int) -> Iterator[Pair]:
    """Sentences of SUBJ, which is not all ASCII, and posts of 20 Newsgroups."""
    rows = pd.DataFrame(spliced("subj", 10_000 * scale), columns=["text", "label"])
    posts = pd.DataFrame(spliced("ng20", 2_000 * scale), columns=["text", "label"])
    wide = rows.assign(**{f"answer{n}": rows.index * n % 9973 / 8 for n in range(1, 21)})
    western = {"sep": ";", "encoding": "cp1252"}
    tables: list[tuple[str, str, pd.DataFrame, str, dict[str, Any]]] = [
        ("CSV", "rows.csv", rows, "csv", {}),
        ("CSV of posts", "posts.csv", posts, "csv", {}),
        ("CSV of 22 columns", "wide.csv", wide, "csv", {}),
        (
            "CSV in cp1252",
            "western.csv",
            rows.replace(r"[^ -~à-ÿ]", "", regex=True),
            "csv",
            western,
        ),
        ("CSV, gzip", "rows.csv.gz", rows, "csv", {}),
        ("CSV, bzip2", "rows.csv.bz2", rows, "csv", {}),
        ("CSV, zip", "rows.csv.zip", rows, "csv", {}),
        ("TSV", "rows.tsv", rows, "csv", {"sep": "\t"}),
        ("xlsx", "rows.xlsx", rows, "excel", {}),
        ("JSON", "rows.json", rows, "json", {"orient": "records"}),
        ("JSON Lines", "rows.jsonl", rows, "json", {"orient": "records", "lines": True}),
        ("Parquet", "rows.parquet", rows, "parquet", {}),
        ("Parquet of 22 columns", "wide.parquet", wide, "parquet", {}),
    ]
    for name, file, frame, kind, options in tables:
        getattr(frame, f"to_{kind}")(path := folder / file, index=False, **options)
        fastest = {"engine": "calamine"} if kind == "excel" else {}
        read = partial(getattr(pd, f"read_{kind}"), path, **options, **fastest)
        yield name, _loading(path), f"read_{kind}", partial(_columns, read)

    for name, mark in ("fastText lines", "__label__"), ("Label-and-text lines", ""):
        path = folder / f"rows{mark}.txt"
        path.write_text("".join(mark + rows.label + " " + rows.text + "\n"), "utf-8")
        yield name, _loading(path), "read_csv, str.split", partial(_split_lines, path)

    (root := folder / "files").mkdir()
    for label, texts in rows.groupby("label").text:
        (root / f"{label}.txt").write_text("\n".join(texts), "utf-8")
    yield "A file for each class", _loading(root), "read_csv", partial(_concatenated, root)

    root = folder / "folders"
    for number, text, label in posts.itertuples():
        (root / label).mkdir(parents=True, exist_ok=True)
        (root / label / f"{number}.txt").write_text(text, "utf-8")
    peer = partial(load_files, root, encoding="utf-8")
    yield "A folder for each class", _loading(root), "load_files", peer


def _loading(path: Path) -> Work:
    return lambda: build("dataset", str(path)).load()


def _columns(read: Work) -> tuple[list[str], list[str]]:
    frame = read()
    return frame.text.tolist(), frame.label.tolist()


def _lines(path: Path) -> pd.Series:
    return pd.read_csv(path, sep="\t", names=["line"], quoting=3).line


def _split_lines(path: Path) -> list[list[str]]:
    return _lines(path).str.split(n=1).tolist()


def _concatenated(root: Path) -> tuple[list[str], list[str]]:
    frames = (pd.DataFrame({"text": _lines(path), "label": path.stem}) for path in root.iterdir())
    return _columns(lambda: pd.concat(frames))


def preprocessors(_: Path, scale: int) -> Iterator[Pair]:
    """Posts of 20 Newsgroups. The peers remember each word's stem or lemma, as we do."""
    texts = build("dataset", "ng20").load().texts[:18_000][:: 10 // scale]
    nltk.data.path[:] = [home := os.environ["WORKBENCH_HOME"]]
    for name in ("stopwords", "wordnet"):
        ZipFile(fetch(name)).extractall(Path(home, "corpora"))
    stop, packed = set(nltk.corpus.stopwords.words("english")), Texts.of(texts)
    split = re.compile(r"\w+|[^\w\s]").findall

    def ours(*steps: str) -> Work:
        return lambda: preprocess(packed, [build("preprocessor", s) for s in ("basic", *steps)])

    def kept(keep: Callable[[str], object]) -> Work:
        return lambda: [list(filter(keep, split(text.lower()))) for text in texts]

    def changed(change: Callable[[str], str]) -> list[list[str]]:
        remembered = cache(change)
        return [list(map(remembered, split(text.lower()))) for text in texts]

    yield "`basic`", ours(), "re.findall", lambda: [split(text.lower()) for text in texts]
    yield "`no-punct`", ours("no-punct"), "and str.isalnum", kept(str.isalnum)
    yield "`no-digits`", ours("no-digits"), "and str.isdigit", kept(lambda w: not w.isdigit())
    yield "`no-stop`", ours("no-stop"), "and NLTK's list", kept(lambda word: word not in stop)
    stem, lemmatize = nltk.SnowballStemmer("english").stem, nltk.WordNetLemmatizer().lemmatize
    yield "`stem`", ours("stem"), "and SnowballStemmer", partial(changed, stem)
    yield "`lemma`", ours("lemma"), "and WordNetLemmatizer", partial(changed, lemmatize)


def ranked(what: str, pairs: Callable[[Path, int], Iterator[Pair]]) -> None:
    times: dict[tuple[str, str], list[float]] = {}
    for scale in (1, 10):
        with tempfile.TemporaryDirectory() as folder:
            for name, ours, peer, theirs in pairs(Path(folder), scale):
                found = (1000 * timed(work, 3 if scale == 1 else 1)[0] for work in (ours, theirs))
                times.setdefault((name, peer), []).extend(found)
    row = table(
        [what, "ms", "10x: ms", "Growth", "Peer", "ms", "10x: ms", "10x: ours over the peer's"]
    )
    for (name, peer), ms in sorted(times.items(), key=lambda pair: pair[1][3] / pair[1][2]):
        small, their_small, large, their_large = ms
        growth, ratio = f"{large / small:.1f}", large / their_large
        row(name, *map(round, ms[::2]), growth, peer, round(their_small), round(their_large), ratio)


def main(names: Sequence[str]) -> None:
    parts = {"formats": ("Format", formats), "preprocessors": ("Preprocessor", preprocessors)}
    with tempfile.TemporaryDirectory() as folder:
        os.environ["WORKBENCH_HOME"] = folder
        for name in names or parts:
            ranked(*parts[name])
            print()


if __name__ == "__main__":
    main(sys.argv[1:])
