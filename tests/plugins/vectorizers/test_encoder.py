import json
import shutil

import numpy as np
import pytest

from workbench.api import Documents, InputError
from workbench.testing import check_plugin
from workbench_plugins.vectorizers import Encoder

onnx = pytest.importorskip("onnx")
tokenizers = pytest.importorskip("tokenizers")
hub = pytest.importorskip("huggingface_hub")
pytest.importorskip("onnxruntime")

WORDS = ["[UNK]", "[CLS]", "Cats", "purr", "dogs", "bark"]
TABLE = np.random.default_rng(0).normal(size=(len(WORDS), 4)).astype(np.float32)
TEXTS = ["Cats purr", "", "dogs bark loudly", "dogs purr", "purr " * 20]
IDS = [[1, 2, 3], [1], [1, 4, 5, 0], [1, 4, 3], [1] + [3] * 7]


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(content))


def describe(folder, pooling, *steps):
    names = ["Transformer", "Pooling", *steps]
    listed = [{"path": f"{i}_{name}", "type": f"models.{name}"} for i, name in enumerate(names)]
    write(folder / "modules.json", listed)
    write(folder / "1_Pooling/config.json", pooling)
    write(folder / "sentence_bert_config.json", {"max_seq_length": 8})


@pytest.fixture
def model(tmp_path):
    """A "transformer" that looks each token up in TABLE."""
    folder, make = tmp_path / "model", onnx.helper
    write(folder / "config.json", {"max_position_embeddings": 16, "_name_or_path": "lab/source"})
    graph = make.make_graph(
        [make.make_node("Gather", ["table", "input_ids"], ["last_hidden_state"])],
        "lookup",
        [
            make.make_tensor_value_info(name, onnx.TensorProto.INT64, ["texts", "tokens"])
            for name in ("input_ids", "attention_mask")
        ],
        [make.make_tensor_value_info("last_hidden_state", onnx.TensorProto.FLOAT, None)],
        [onnx.numpy_helper.from_array(TABLE, "table")],
    )
    (folder / "onnx").mkdir()
    built = make.make_model(graph, opset_imports=[make.make_opsetid("", 17)], ir_version=8)
    onnx.save(built, folder / "onnx/model.onnx")
    vocabulary = {word: number for number, word in enumerate(WORDS)}
    tokenizer = tokenizers.Tokenizer(tokenizers.models.WordLevel(vocabulary, "[UNK]"))
    tokenizer.pre_tokenizer = tokenizers.pre_tokenizers.WhitespaceSplit()
    tokenizer.post_processor = tokenizers.processors.TemplateProcessing(
        [{"ids": [1]}, {"seq": "A"}]
    )
    tokenizer.padding = tokenizers.Padding(length=12)  # as published files have; it must not count
    tokenizer.save(str(folder / "tokenizer.json"))
    return folder


def encode(model, texts=TEXTS, **options):
    docs = Documents.from_tokens([["preprocessed"]] * len(texts), texts)
    return Encoder(model=str(model), **options).transform(docs)


@pytest.mark.parametrize(
    ("pooling", "formula"),
    [
        ({"pooling_mode_mean_tokens": True}, lambda x: x.mean(axis=0)),
        ({"pooling_mode_cls_token": True, "pooling_mode_mean_tokens": False}, lambda x: x[0]),
        ({"pooling_mode": "lasttoken"}, lambda x: x[-1]),
        ({"pooling_mode_mean_sqrt_len_tokens": True}, lambda x: x.sum(axis=0) / len(x) ** 0.5),
        (
            {"pooling_mode_weightedmean_tokens": True},
            lambda x: sum(i * row for i, row in enumerate(x, 1)) / sum(range(len(x) + 1)),
        ),
        (
            {"pooling_mode_mean_tokens": True, "pooling_mode_max_tokens": True},
            lambda x: [*x.max(axis=0), *x.mean(axis=0)],
        ),
    ],
)
def test_pools_the_raw_text_as_the_model_says(model, pooling, formula):
    describe(model, pooling)

    np.testing.assert_allclose(encode(model), [formula(TABLE[ids]) for ids in IDS], atol=1e-6)


def test_normalises_cuts_and_prefixes(model):
    describe(model, {"pooling_mode": "cls"}, "Normalize")
    found = encode(model, ["bark bark purr"], pooling="mean", prefix="dogs ", max_tokens=4)
    expected = TABLE[[1, 4, 5, 5]].mean(axis=0)

    np.testing.assert_allclose(found[0], expected / np.linalg.norm(expected), atol=1e-6)


def test_a_hub_export_takes_its_sources_settings_and_is_fetched_once(model, tmp_path, monkeypatch):
    describe(tmp_path / "source", {"pooling_mode": "max"})
    fetched = []

    def snapshot_download(name, allow_patterns, local_files_only=False):
        if not local_files_only:
            fetched.append(name)
        if name not in fetched:
            raise FileNotFoundError(name)
        return {"lab/export": model, "lab/source": tmp_path / "source"}[name]

    monkeypatch.setattr(hub, "snapshot_download", snapshot_download)
    files = Encoder(model="lab/export").files()

    assert {model / "onnx/model.onnx", tmp_path / "source/1_Pooling/config.json"} < set(files)
    np.testing.assert_allclose(encode("lab/export"), [TABLE[ids].max(axis=0) for ids in IDS])
    assert fetched == ["lab/export", "lab/source"]
    with pytest.raises(InputError, match="could not be fetched"):
        Encoder(model="lab/misspelt").files()


def test_what_cannot_be_done_right_is_refused(model):
    with pytest.raises(InputError, match="Set pooling="):
        Encoder(model=str(model)).files()
    describe(model, {"pooling_mode": "mean"}, "Dense")
    with pytest.raises(InputError, match="Dense step"):
        encode(model)
    with pytest.raises(InputError, match="at most 16"):
        Encoder(model=str(model), max_tokens=17).files()
    (model / "broken.onnx").write_text("not a model")
    with pytest.raises(InputError, match="cannot be loaded"):
        encode(model, file="broken.onnx")
    shutil.rmtree(model / "onnx")
    with pytest.raises(InputError, match="ONNX export"):
        Encoder(model=str(model)).files()


@pytest.mark.slow
def test_keeps_the_plugin_contract(model):
    describe(model, {"pooling_mode_mean_tokens": True})
    check_plugin(Encoder, model=str(model))
