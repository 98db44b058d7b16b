import numpy as np
import pytest

from workbench_plugins.neural.spans import Spans


def read(docs, spans):
    tokens = [docs.words[j] for j in docs.ids]
    bounds = zip(spans.rows, spans.starts, spans.ends, strict=True)
    return [(row, " ".join(tokens[start:end])) for row, start, end in bounds]


@pytest.mark.parametrize(
    "sentences",
    [
        ["it rains .", "really ? !", "yes"],
        ["mr . j . smith left .", "we stayed ."],
        ['... he said no . "', "fine ."],
        ["雨 です 。", "はい 。"],
        ["no stop at all"],
    ],
)
def test_sentences(documents, sentences):
    docs = documents([" ".join(sentences)])
    assert read(docs, Spans.sentences(docs)) == [(0, sentence) for sentence in sentences]


def test_sentences_end_with_their_document(documents):
    docs = documents(["", "one . two", "", "three .", "- four", ""])
    expected = [(1, "one ."), (1, "two"), (3, "three ."), (4, "- four")]
    assert read(docs, Spans.sentences(docs)) == expected


def test_cutting_keeps_every_token_in_order(documents):
    docs = documents(["a b c d e", "", "f g"])
    assert read(docs, Spans.documents(docs).cut(2)) == [
        (0, "a b"),
        (0, "c d"),
        (0, "e"),
        (2, "f g"),
    ]


def test_spans_follow_dropped_tokens(documents):
    spans = Spans.documents(documents(["x a b", "x", "c x"])).without(np.array([0, 3, 5]))
    assert read(documents(["a b", "", "c"]), spans) == [(0, "a b"), (1, ""), (2, "c")]
