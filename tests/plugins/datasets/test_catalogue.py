import ast
import hashlib
import inspect
import textwrap
from collections import Counter

import pytest

from workbench.api import InputError
from workbench.catalog import catalogue
from workbench_plugins import datasets
from workbench_plugins.datasets import Books, Docstrings, Download, Treebank
from workbench_plugins.datasets.docstrings import first_paragraphs


def load(name):
    readers = []
    datasets.register_datasets(readers.append)
    entry = catalogue.section(catalogue.BUILT_IN, "datasets")[name]
    reader = next(reader for reader in readers if reader.name == entry["reader"])
    return reader(
        **{key: entry[key] for key in entry.keys() - {"reader", "help", "citation"}}
    ).load()


@pytest.mark.parametrize(
    ("name", "classes", "parts"),
    [
        ("cr", {"negative": 1368, "positive": 2407}, {}),
        ("mr", {"negative": 5331, "positive": 5331}, {}),
        ("mpqa", {"negative": 7294, "positive": 3312}, {}),
        ("subj", {"subjective": 5000, "objective": 5000}, {}),
        ("trec", {"ABBR": 95, "NUM": 1009}, {"train": 5452, "test": 500}),
        ("sst1", {"neutral": 80474}, {"train": 156817, "dev": 1101, "test": 2210}),
        ("sst2", {"negative": 36042}, {"train": 76961, "dev": 872, "test": 1821}),
    ],
)
def test_sentence_data_sets_have_their_published_counts(mirror, name, classes, parts):
    corpus = load(name)
    assert classes.items() <= Counter(corpus.labels).items()
    assert Counter(corpus.parts) == parts


@pytest.mark.slow
def test_imdb(mirror):
    corpus = load("imdb")
    assert list(Counter(zip(corpus.parts, corpus.labels, strict=True)).values()) == [12500] * 4
    assert len(corpus.unlabelled) == 50000
    assert not any("<br />" in text for text in corpus.texts)


@pytest.mark.slow
def test_newsgroups(mirror):
    corpus = load("ng20")
    assert Counter(corpus.parts) == {"train": 11314, "test": 7532}
    assert len(set(corpus.labels)) == 20
    assert sum(bool(text.strip()) for text in corpus.texts) == 18331


@pytest.fixture
def publish(workspace, tmp_path, monkeypatch):
    monkeypatch.setenv("WORKBENCH_MIRROR", str(tmp_path))

    def publish(name, content):
        (tmp_path / name).write_text(content)
        checksum = hashlib.sha256(content.encode()).hexdigest()
        with workspace.catalogue.open("a") as file:
            file.write(f'[files."{name}"]\nfile = "{name}"\nchecksums = ["sha256:{checksum}"]\n')
        return name

    return publish


def test_phrases_are_fragments_and_escapes_are_undone(publish):
    corpus = Treebank(
        train=publish("phrases", "1 a -lrb- good -rrb- film\n1 good\n0 \n"),
        sentences=publish("whole", "1 a -lrb- good -rrb- film\n"),
        test=publish("test", "0 and\\/or\n"),
        labels=["no", "yes"],
    ).load()
    assert list(corpus.texts) == ["a ( good ) film", "good", "", "and/or"]
    assert list(corpus.labels) == ["yes", "yes", "no", "no"]
    assert corpus.fragments == [False, True, True, False]


def test_a_users_entry_can_name_a_download(publish):
    corpus = Download(file=publish("mine.csv", "text,label\nso good,a\nso bad,b\n")).load()
    assert (corpus.texts, corpus.labels) == (["so good", "so bad"], ["a", "b"])


def test_first_paragraphs_agree_with_the_parser():
    source = inspect.getsource(textwrap)
    nodes = (
        n for n in ast.walk(ast.parse(source)) if isinstance(n, ast.FunctionDef | ast.ClassDef)
    )
    parsed = [(ast.get_docstring(node) or "").split("\n\n")[0].split() for node in nodes]
    expected = {" ".join(words) for words in parsed if len(words) >= 7}
    assert set(first_paragraphs(source)) == expected != set()


def test_docstrings_cover_six_libraries():
    counts = Counter(Docstrings().load().labels)
    assert len(counts) == 6
    assert min(counts.values()) > 200


@pytest.fixture
def shelf(monkeypatch):
    books = [(title, [f"{title}{n}" for n in range(2003)]) for title in ("ann-one", "ann-two")]
    monkeypatch.setattr(Books, "_books", lambda self: iter(books))


def test_overlapping_passages_share_words_only_within_a_group(shelf):
    corpus = Books(length=40, stride=10).load()
    rows = zip(corpus.texts, corpus.groups, strict=True)
    homes = {(word, group) for text, group in rows for word in text.split()}
    assert len(homes) == len(dict(homes)) == 4000
    assert {len(text.split()) for text in corpus.texts} == {40}
    assert not corpus.leak


def test_passages_leak_only_when_asked_to(shelf):
    assert Books(length=40, stride=10, strict=False).load().leak
    apart = Books(length=40, strict=False, label="author").load()
    assert (apart.leak, len(apart.texts), set(apart.labels)) == ("", 100, {"ann"})
    with pytest.raises(InputError, match="Set length to 100 or less"):
        Books(length=400, stride=100).load()


def test_the_real_books_lose_their_title_lines(mirror):
    corpus = Books().load()
    assert len(set(corpus.labels)) == 9
    assert not any("by Jane Austen" in text for text in corpus.texts)
