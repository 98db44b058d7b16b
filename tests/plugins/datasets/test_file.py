import bz2
import csv
import gzip
import io
import json
import lzma
import shutil

import openpyxl
import pyarrow
import pyarrow.parquet
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from workbench.api import InputError
from workbench.catalog.loading import build
from workbench_plugins.datasets import File, archives

TEXTS = [
    "Great phone, works well",
    "The café was naïve – but “fine”",
    'He said "no" and left early',
    "Terrible battery; died in 2 days",
    "Would buy again, really good value",
    "It’s broken on arrival",
    "Lovely screen and quick delivery",
    "Not worth the £20 I paid",
    "Five stars from me today",
    "Stopped working after a week",
]
ROWS = list(zip(TEXTS, ["pos", "neg"] * 5, strict=True))
RECORDS = [{"id": n, "text": text, "label": label} for n, (text, label) in enumerate(ROWS)]


def table(rows=ROWS, header=("text", "label"), **dialect):
    out = io.StringIO()
    csv.writer(out, **dialect).writerows([header, *rows] if header else rows)
    return out.getvalue()


def lines(pattern, rows=ROWS):
    return "".join(pattern.format(text=text, label=label) + "\n" for text, label in rows)


def workbook(**sheets):
    book, out = openpyxl.Workbook(), io.BytesIO()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(out)
    return out.getvalue()


def parquet(records):
    out = io.BytesIO()
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(records), out)
    return out.getvalue()


def pairs(corpus):
    return list(zip(corpus.texts, corpus.labels, strict=True))


@pytest.fixture
def write(tmp_path):
    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


JSONL = "\n".join(map(json.dumps, RECORDS))
COLUMNS = {"text": TEXTS, "label": [label for _, label in ROWS]}
SAME = {
    "plain.csv": table(),
    "bom.csv": table().encode("utf-8-sig"),
    "cp1252.csv": table(delimiter=";").encode("cp1252"),
    "utf16.txt": table(delimiter="\t").encode("utf-16"),
    "mac.csv": table(lineterminator="\r"),
    "no-extension": table(),
    "no-header.csv": table(header=None),
    "no-header": table(header=None),
    "foreign-header.csv": table(header=("Meinung", "Urteil")),
    "foreign-title.csv": "Stand,März\n\n" + table(header=("Meinung", "Urteil")),
    "named-after-a-class.csv": table(header=("tweet", "pos")),
    "survey.csv": table(header=("What did you think of the phone?", "Verdict")),
    "title.csv": "Reviews, March\nAuthor,Jane\n\n" + table(),
    "hint.csv": "sep=|\n" + table(delimiter="|"),
    "empty-rows.csv": table().replace("\r\n", "\r\n\r\n,\r\n"),
    "joined.csv": table(ROWS[:4]) + table(ROWS[4:]),
    "index.csv": table([(n, *row) for n, row in enumerate(ROWS)], ("", "Review Text", "kind")),
    "pandas.csv": table([(n, *row) for n, row in enumerate(ROWS)], ("", 0, 1)),
    "r.csv": table([(n, *row) for n, row in enumerate(ROWS)]),
    "dated.csv": table([(*row, f"2024-01-0{len(row[0]) % 2}") for row in ROWS], "abc"),
    "spark.csv": table(doublequote=False, escapechar="\\", quoting=csv.QUOTE_ALL),
    "quoted.tsv": table(delimiter="\t"),
    "raw.tsv": lines("{label}\t{text}"),
    "a.csv.gz": gzip.compress(table().encode()),
    "a.jsonl.bz2": bz2.compress(JSONL.encode()),
    "a.csv.XZ": lzma.compress(table().encode()),
    "jsonl.txt": JSONL,
    "jsonl.json": JSONL,
    "array.json": json.dumps(RECORDS, indent=2),
    "one-line.json": json.dumps(RECORDS),
    "wrapped.json": json.dumps({"version": 1, "data": RECORDS}),
    "nested.json": json.dumps([{"a": {"body": t}, "b": {"label": [c]}} for t, c in ROWS]),
    "pairs.json": json.dumps(ROWS),
    "columns.json": json.dumps(COLUMNS),
    "by-id.json": json.dumps({record["id"]: record for record in RECORDS}),
    "pandas.json": json.dumps({key: dict(enumerate(cells)) for key, cells in COLUMNS.items()}),
    "pandas-split.json": json.dumps({"columns": ["text", "label"], "data": ROWS}),
    "described.json": json.dumps({"columns": ["id", "text", "label"], "data": RECORDS}),
    "a.parquet": parquet(RECORDS),
    "a.xlsx": workbook(notes=[["Read me"]], data=[["Reviews"], [], ["text", "label"], *ROWS]),
    "fasttext.txt": lines("__label__{label} {text}"),
    "fasttext-last.train": lines("{text}\t__label__{label}"),
    "labelled.txt": lines("{label} {text}"),
}


@pytest.mark.parametrize("name", SAME)
def test_every_form_gives_the_same_rows(write, name):
    corpus = File(path=write(name, SAME[name])).load()
    assert pairs(corpus) == ROWS
    assert not corpus.dropped


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    texts=st.lists(st.text("ab ,;|\t\n\"'\\é", max_size=12), min_size=2, max_size=8),
    delimiter=st.sampled_from(",;\t|"),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_whatever_the_csv_module_writes_is_read_back(write, texts, delimiter, quoting):
    rows = [((text + " z").strip(), "pq"[n % 2]) for n, text in enumerate(texts)]
    content = table(rows, delimiter=delimiter, quoting=quoting)
    assert pairs(File(path=write("a.csv", content), encoding="utf-8").load()) == rows


@pytest.mark.parametrize("pattern", ["{label}\t{text}", "{text}\t{label}"])
@pytest.mark.parametrize(
    "texts",
    [
        ['"never closed at all', "one more text", "and a third", "and the last"],
        ['"opens here and', "must not swallow", "this or that", 'closes only here"'],
        ['"Jaws" is a film', '"wholly in quotes"', 'a 5" screen', "none at all"],
    ],
)
def test_stray_quotes_in_a_tsv_are_text(write, pattern, texts):
    rows = list(zip(texts, "abab", strict=True))
    content = lines(pattern, [("text", "label"), *rows])
    assert pairs(File(path=write("a.tsv", content)).load()) == rows


def test_labels_are_one_class_however_spelled(write):
    given = ["NA", "None", "007", "7", "Spam", " spam ", "Spam", "1", "1.0", "1.0", "", "NA"]
    content = table([(f"text number {n}", label) for n, label in enumerate(given)] + [("", "7")])
    corpus = File(path=write("a.csv", content)).load()
    assert corpus.labels == ["NA", "None", "007", "7", *["Spam"] * 3, *["1"] * 3, "NA"]
    assert corpus.dropped == {"without a label": 1, "without a text": 1}
    assert any('"spam" as "Spam"' in note for note in corpus.notes)


def test_a_row_of_totals_is_no_class(write):
    rows = [("so good", "5"), ("so bad", "1"), ("total", "1")]
    corpus = File(path=write("a.csv", table([*rows, ("Total", "7")]))).load()
    assert (pairs(corpus), corpus.dropped) == (rows, {"a row of totals": 1})


def test_a_guessed_encoding_is_shown_with_a_word_to_check(write):
    path = write("a.csv", table().encode("cp1252"))
    assert 'a guess, which gives "café"' in File(path=path).load().notes[0]
    assert "guess" not in File(path=path, encoding="cp1252").load().notes[0]


def test_a_class_with_the_name_of_a_text_column_makes_no_header(write):
    rows = list(zip(TEXTS, ["question", "comment"] * 5, strict=True))
    assert pairs(File(path=write("a.csv", table(rows, None))).load()) == rows


def test_typed_labels(write):
    values = [0, 1.0, 1, False, None, float("nan")]
    content = json.dumps([{"text": "some words", "label": value} for value in values])
    corpus = File(path=write("a.json", content)).load()
    assert (corpus.labels, corpus.dropped) == (["0", "1", "1", "false"], {"without a label": 2})


WIDE = table(
    [
        (n, f"title {n}", f"{text} {n}", 1 + n // 30, "xy"[n % 2], f"u{n // 4}", part)
        for n, (text, part) in enumerate(
            zip(TEXTS * 6, ["Train", "train", "val", "test"] * 15, strict=True)
        )
    ],
    ("id", "title", "body", "stars", "topic", "author", "set"),
)


def test_several_possible_labels_are_listed_but_can_be_previewed(write):
    file = File(path=write("a.csv", WIDE))
    with pytest.raises(InputError, match=r"could be the label: stars, topic\. Choose one"):
        file.load()
    columns, rows = file.preview(2)
    assert (columns[2], [row[0] for row in rows]) == ("body", ["0", "1"])


def test_columns_are_found_and_reported(write):
    corpus = File(path=write("a.csv", WIDE), label="Stars").load()
    assert corpus.texts[0] == f"{TEXTS[0]} 0"
    assert corpus.parts[:4] == ["train", "train", "dev", "test"]
    assert 'text "body", label "stars", split "set"' in corpus.notes[0]
    assert "group=author" in corpus.notes[1]


def test_columns_can_be_chosen(write):
    corpus = File(path=write("a.csv", WIDE), text=["title", "3"], label="4", group="author").load()
    assert corpus.texts[0] == f"title 0\n{TEXTS[0]} 0"
    assert corpus.groups[3:5] == ["u0", "u1"]


def test_a_file_sorted_by_label_is_judged_whole(write):
    rows = [(f"some text {n}", "ab"[n >= 11_000]) for n in range(12_000)]
    assert pairs(File(path=write("a.csv", table(rows, ("foo", "bar")))).load()) == rows


def test_detection_can_be_overruled(write):
    content = ("junk~junk\n" * 30 + lines("{label}~{text}")).encode("gb18030")
    options = {"delimiter": "~", "skip": 30, "encoding": "gb18030", "quoting": "off"}
    assert pairs(File(path=write("a", content), header=False, **options).load()) == ROWS


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (WIDE, {"label": "id"}, 'column "id" of a.csv has 60 different values'),
        (WIDE, {"text": "txt"}, 'a.csv has no column "txt". Its columns: id, title, body'),
        (WIDE, {"label": "stars", "split": "topic"}, 'holds "x"'),
        (WIDE, {"label": "body", "text": "body"}, "different columns"),
        (table() + "commas, not quoted,pos\n", {}, "Row 12 of a.csv has 3 cells"),
        (table() + '"never closed,pos\nnext,neg\n', {}, "Line 12 of a.csv opens a quote"),
        (table().encode("cp1252"), {"encoding": "utf-8"}, "is not text in utf-8"),
        (table(), {"encoding": "utf-9"}, "Unknown encoding"),
        (table(), {"delimiter": "::"}, "one character"),
        (table(), {"format": "parquet"}, "not a whole Parquet file"),
        (b"PK\3\4 damaged", {}, "Cannot read a.csv"),
        (bytes(range(256)) * 9, {}, "is not text in utf-8"),
        (JSONL + "\n{broken", {}, "Line 11 of a.csv is not valid JSON"),
        (JSONL.replace('"neg"', '["neg", "odd"]'), {}, "several labels: neg odd"),
        ("__label__a __label__b both\n", {}, "several labels"),
        ("\n".join(TEXTS), {}, "no column that looks like a label"),
        ("text,label\n", {}, "no rows"),
        ("", {}, "is empty"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 50 else "",
)
def test_bad_input_is_explained(write, content, options, message):
    with pytest.raises(InputError, match=message):
        File(path=write("a.csv", content), **options).load()


@pytest.mark.parametrize("name", ["a.csv.gz", "a.zip", "a.tar.gz"])
def test_a_damaged_archive_is_explained(write, name):
    with pytest.raises(InputError, match=f"Cannot read {name}"):
        File(path=write(name, gzip.compress(table().encode())[:-20])).load()


def test_the_size_limit_counts_decompressed_bytes(write, tmp_path, monkeypatch):
    monkeypatch.setattr(archives, "SIZE_LIMIT", 2000)
    content = table(ROWS * 20)
    with pytest.raises(InputError, match="the limit"):
        File(path=write("data/a.csv", content)).files()
    zipped = shutil.make_archive(tmp_path / "a", "zip", tmp_path / "data")
    for path in (zipped, write("a.csv.gz", gzip.compress(content.encode()))):
        with pytest.raises(InputError, match="the limit"):
            File(path=path).load()


@pytest.mark.parametrize("packing", [None, "zip", "gztar"])
def test_a_folder_per_class_with_parts(write, tmp_path, packing):
    for n, (text, label) in enumerate(ROWS):
        encoding = "utf-16" if n == 1 else "utf-8"
        write(f"data/{'train' if n < 6 else 'test'}/{label}/{n}.txt", text.encode(encoding))
    for clutter in ("README.md", "train/pos/.DS_Store", "train/urls.txt", "train/unsup/0.txt"):
        write(f"data/{clutter}", "no label here")
    path = tmp_path / "data"
    if packing:
        path = shutil.make_archive(tmp_path / "packed", packing, tmp_path, "data")
    corpus = File(path=path).load()
    assert sorted(pairs(corpus)[:6]) == sorted(ROWS[:6])
    assert sorted(pairs(corpus)[6:]) == sorted(ROWS[6:])
    assert corpus.parts == ["train"] * 6 + ["test"] * 4
    assert corpus.unlabelled == ["no label here"]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("A short post\x08\x08 with \x1b[1mcontrol codes", "utf-8"),
        ("これは日本語の文章です。", "iso-2022-jp"),
        ("Plain words, and no mark at the start", "utf-16-le"),
        (" ".join(TEXTS), "cp1252"),
    ],
)
def test_each_document_of_a_folder_has_its_own_encoding(write, tmp_path, text, encoding):
    write("data/neg/0.txt", text.encode(encoding))
    write("data/pos/0.txt", "naïve\r\nlines")
    assert File(path=tmp_path / "data").load().texts == [text, "naïve\nlines"]


@pytest.mark.parametrize("room", [0, 4000, 10**6])
def test_a_long_file_is_the_same_whether_or_not_it_fits_in_memory(write, monkeypatch, room):
    monkeypatch.setattr("workbench_plugins.datasets.reading.table._REMEMBERED_CELLS", room)
    monkeypatch.setattr("workbench_plugins.datasets.reading.source._HELD", room)
    path = write("a.csv.gz", gzip.compress(table(ROWS * 250).encode()))
    assert pairs(File(path=path).load()) == ROWS * 250


def test_a_spec_can_make_quotes_ordinary_characters(write):
    path = write("a.csv", 'text,label\n"never closed,pos\n"Quoted",neg\n')
    assert build("dataset", f"{path}:quoting=off").load().texts == ['"never closed', '"Quoted"']


def test_a_negative_zero_is_the_class_zero(write):
    path = write("a.csv", "text,label\na,-0.0\nb,0.0\nc,-1.0\nd,-1.0\n")
    assert File(path=path).load().labels == ["0", "0", "-1", "-1"]


def test_parquet_reads_floats_as_written_and_leaves_embeddings_out(write):
    stars = [1.0, 2.5, float("nan"), None, 1.0, 2.5]
    records = [{"text": f"a text {n}", "label": s, "v": [0.5, n]} for n, s in enumerate(stars)]
    file = File(path=write("a.parquet", parquet(records)))
    corpus = file.load()
    assert (corpus.labels, corpus.dropped) == (["1", "2.5", "1", "2.5"], {"without a label": 2})
    assert file.preview(1)[0] == ["text", "label"]


def test_parquet_structs_are_columns_with_dots(write):
    records = [{"review": {"body": {"text": text}}, "label": label} for text, label in ROWS]
    path = write("a.parquet", parquet([*records, {"review": None, "label": "pos"}]))
    corpus = File(path=path, text=["review.body.text"]).load()
    assert (pairs(corpus), corpus.dropped) == (ROWS, {"without a text": 1})


@pytest.mark.parametrize("pattern", ["{}.txt", "reviews.{}", "{}.csv"])
def test_a_file_per_class(write, tmp_path, pattern):
    rows = [(f"The film, part {n}", label) for label in ("neg", "pos") for n in range(4)]
    for label in ("neg", "pos"):
        write(f"data/{pattern.format(label)}", lines("{text}", [r for r in rows if r[1] == label]))
    assert pairs(File(path=tmp_path / "data").load()) == rows


def test_a_class_called_train_is_no_part(write, tmp_path):
    for label in ("bus", "train"):
        write(f"data/{label}/1.txt", f"I took the {label}")
    corpus = File(path=tmp_path / "data").load()
    assert (corpus.labels, corpus.parts) == (["bus", "train"], None)


def test_parts_are_found_by_name_or_given(write, tmp_path):
    train = write("data/reviews_train.csv", table(ROWS[:6]))
    dev = write("data/valid.jsonl", "\n".join(map(json.dumps, RECORDS[6:8])))
    test = write(
        "data/test.tsv", table([r[::-1] for r in ROWS[8:]], ("Label", "Text"), delimiter="\t")
    )
    extra = write("data/unlabeled.txt", "One more text, then\nOne last text\n")
    for file in (
        File(path=tmp_path / "data"),
        File(path=train, dev=dev, test=test, unlabelled=extra),
    ):
        corpus = file.load()
        assert pairs(corpus) == ROWS
        assert corpus.parts == ["train"] * 6 + ["dev"] * 2 + ["test"] * 2
        assert corpus.unlabelled == ["One more text, then", "One last text"]


def test_shards_are_joined(write, tmp_path):
    write("data/train-00000.parquet", parquet(RECORDS[:4]))
    write("data/train-00001.parquet", parquet(RECORDS[4:]))
    assert pairs(File(path=tmp_path / "data").load()) == ROWS


def test_a_test_file_without_labels_is_not_scored(write, tmp_path):
    train, test = write("data/train.csv", table()), write("data/test.csv", "id,text\n1,a text\n")
    corpus = File(path=tmp_path / "data").load()
    assert (pairs(corpus), corpus.parts) == (ROWS, None)
    assert "left out" in corpus.notes[1]
    with pytest.raises(InputError, match="has no labels"):
        File(path=train, test=test).load()
    with pytest.raises(InputError, match="test rows have the labels 0, 1"):
        File(path=train, test=write("other.csv", "text,label\nx y,0\ny z,1\n")).load()


NEW = ["What is this, then?", "", "What is that, now?", "What else, if anything?"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "\n".join(NEW)),
        ("a.txt", "text\n" + "\n".join(NEW)),
        ("a.csv", "\n".join(NEW)),
        ("a.csv", "text\n" + "\n".join(NEW)),
        ("a.csv", table([[text] for text in NEW], ["review"])),
        ("a.csv", table([[text] for text in NEW], ["Review Text"])),
        ("a.csv", table([[text] for text in NEW], ["remark"])),
        ("a.csv", table([[text] for text in NEW], None)),
        ("a.csv", table(enumerate(NEW), ["id", "remark"])),
        ("a.jsonl", "\n".join(json.dumps({"body": text or None}) for text in NEW)),
        ("a.json", json.dumps(NEW)),
        ("a.xlsx", workbook(data=[["text"], *([text] for text in NEW)])),
        ("a.txt", "".join(f"__label__a {text}\n" for text in NEW)),
        ("a.txt", "".join(f"{n % 2} {text}\n" for n, text in enumerate(NEW))),
    ],
    ids=lambda value: value if len(value) < 9 else "",
)
def test_stream_keeps_every_row_in_order(write, name, content):
    assert list(File(path=write(name, content)).stream(3)) == [NEW[:3], NEW[3:]]
