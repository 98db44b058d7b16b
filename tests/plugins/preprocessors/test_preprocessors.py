import hashlib
import zipfile
from unittest import mock

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from workbench.api import InputError, preprocess
from workbench_plugins.preprocessors import Basic, Lemma, NoDigits, NoPunct, NoStop, Stem, basic


def tokens(text, *steps):
    return " ".join(preprocess([text], [Basic(), *steps])[0])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Don't pay $3.50, it's 1,000!", "do n't pay $ 3.50 , it 's 1,000 !"),
        ("I’ve we'd they'll I'm you're can't", "i 've we 'd they 'll i 'm you 're ca n't"),
        ("it does n't , it 's split", "it does n't , it 's split"),
        ("'sorry' so-so (l'amour)", "' sorry ' so - so ( l ' amour )"),
        ("_very_ snake_case", "_ very _ snake_case"),
        ("Cafe\u0301 CAFÉ Größe Привет", "café café größe привет"),
        ("हिन्दी भाषा।", "हिन्दी भाषा ।"),
        ("我爱北京abc。", "我 我爱 爱 爱北 北 北京 京 abc 。"),
        ("ง่าย", "ง่ ง่า า าย ย"),
        ("good👍🏽 soft\xadware a\u200bb\xa0c", "good 👍🏽 software a b c"),
        (" \n", ""),
    ],
)
def test_basic(text, expected):
    assert tokens(text) == expected


SPACES = "".join(filter(str.isspace, map(chr, range(0x3001))))


@pytest.mark.parametrize("worth_arrow", [0, 10**9])
@given(st.lists(st.text("aB n't’.,3\0Σé我爱\u200b\u0301_", max_size=20), max_size=5))
@example([f"a{space}b" for space in SPACES])
def test_a_corpus_is_tokenised_as_its_documents_are_alone(worth_arrow, texts):
    with mock.patch.multiple(basic, _WORTH_ARROW=worth_arrow, _BLOCK=20):
        assert list(preprocess(texts, [Basic()])) == [Basic().split(text) for text in texts]


@given(st.lists(st.sampled_from([*"aB3_.,'-\0", "n't", "'s", "'ll"]), max_size=12).map("".join))
def test_ascii_is_split_as_any_other_text(text):
    assert Basic().split(text) == Basic().split(f"\xad{text}")  # a soft hyphen is dropped


def test_filters_chain():
    text = "An mp3, 42 or $3.50... isn't 好!"
    assert tokens(text, NoPunct()) == "an mp3 42 or 3.50 is n't 好"
    assert tokens(text, NoDigits(), NoPunct()) == "an mp3 or is n't 好"


def test_stem_follows_the_language():
    assert tokens("Studies running", Stem()) == "studi run"
    assert tokens("Häuser", Stem(language="german")) == "haus"


@pytest.fixture
def word_lists(workspace, tmp_path, monkeypatch):
    archives = {
        "stopwords": {"english": "the\ndo\ndon't\n", "german": "der\nfür\n", "README": ""},
        "wordnet": {
            "index.verb": "be v\nhope v\n",
            "index.noun": "mouse n\nu n\nwa n\nbox n\n",
            "index.adj": "big a\n",
            "verb.exc": "was be\n",
            "noun.exc": "mice mouse\n",
            "adj.exc": "bigger big\n",
        },
    }
    entries = ""
    for name, files in archives.items():
        path = tmp_path / f"{name}.zip"
        with zipfile.ZipFile(path, "w") as archive:
            for file, content in files.items():
                archive.writestr(f"{name}/{file}", content)
        checksum = hashlib.sha256(path.read_bytes()).hexdigest()
        entries += f'[files.{name}]\nfile = "{path.name}"\nchecksums = ["sha256:{checksum}"]\n'
    workspace.catalogue.write_text(entries)
    monkeypatch.setenv("WORKBENCH_MIRROR", str(tmp_path))


def test_stop_words_go_with_their_clitics(word_lists):
    assert tokens("Don't watch the film", NoStop()) == "watch film"
    assert tokens("Der Film für the Kinder", NoStop(language="german")) == "film the kinder"
    with pytest.raises(InputError, match='Did you mean "german"'):
        NoStop(language="germna").files()


def test_lemmas(word_lists):
    assert tokens("was hoping mice boxes bigger us zzz", Lemma()) == "be hope mouse box big us zzz"


def test_the_real_word_lists(mirror):
    assert tokens("The geese weren't flying", NoStop(), Lemma()) == "goose fly"
