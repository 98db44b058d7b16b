"""Pretrained sentence encoders, through ONNX Runtime."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from workbench.api import Documents, Features, InputError, Location, Vectorizer, option

from .encoder_files import POOLINGS, EncoderFiles

_TOKENS_AT_ONCE = 512  # larger batches fall out of the CPU's cache
_EXTRA = "pip install 'docvec-workbench[encoder]'"


class Encoder(Vectorizer):
    """A pretrained sentence-transformer, from the Hugging Face hub or a folder.

    It reads the text as it was before preprocessing, up to the model's length, and pools and
    normalises as the model's own files say. Only texts of the same length share a batch, so no
    time goes to padding. A model may have met your texts in its own training.
    """

    name = "encoder"
    citation = "Reimers and Gurevych (2019), Sentence-BERT"
    requires = dict.fromkeys(("onnxruntime", "tokenizers", "huggingface_hub"), _EXTRA)
    stateless = True
    cost = 400.0

    model: Location = option(
        "Xenova/all-MiniLM-L6-v2", "A hub name or a folder, with ONNX weights."
    )
    file: str = option("model.onnx", "The ONNX file, in the model's folder or in its onnx/.")
    pooling: Literal["model", "mean", "cls", "max"] = option(
        "model", "How token vectors become one. model reads it from the model's files."
    )
    max_tokens: int | None = option(None, "Cut texts here. If none, the model's own length.", ge=4)
    prefix: str = option("", 'Put before every text. E5 models expect "query: ".')
    threads: int = option(1, "Cores to use.", ge=1)

    def files(self) -> Sequence[Path]:
        return self._locate().paths()

    def pack(self) -> Sequence[Path]:
        self.packed_ = self._locate()
        return self.packed_.paths()

    def transform(self, docs: Documents) -> Features:
        files = self._locate()
        session = _session(files.graph, files.graph.stat().st_mtime_ns, self.threads)
        inputs = {argument.name for argument in session.get_inputs()}
        poolings = files.poolings() if self.pooling == "model" else [self.pooling]
        output = _output(session, files, self.pooling)

        def encode(ids: NDArray[np.int64]) -> NDArray[np.float32]:
            feed = {
                "input_ids": ids,
                "attention_mask": np.ones_like(ids),
                "token_type_ids": np.zeros_like(ids),
                "position_ids": np.tile(np.arange(ids.shape[1]), (len(ids), 1)),
            }
            (states,) = session.run([output], {name: feed[name] for name in feed.keys() & inputs})
            return states if states.ndim == 2 else np.hstack([_pool(states, p) for p in poolings])

        tokens = list(self._tokenise(docs.texts, files))
        lengths = np.array([len(ids) for ids in tokens], np.int64)
        rows = np.zeros((len(tokens), encode(np.zeros((1, 1), np.int64)).shape[1]), np.float32)
        # A quantised model scales by the whole batch, which would tie a text to its neighbours.
        alone = b"DynamicQuantize" in files.graph.read_bytes()
        done, total = 0, int(lengths.sum())
        for length in np.unique(lengths[lengths > 0]).tolist():
            same, size = np.flatnonzero(lengths == length), max(1, _TOKENS_AT_ONCE // length)
            size = 1 if alone else size
            for batch in np.split(same, range(size, len(same), size)):
                rows[batch] = encode(np.array([tokens[row] for row in batch], np.int64))
                done += len(batch) * length
                self.progress("encoding", done, total)
        if "Normalize" in files.modules():
            rows /= np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-12)
        return rows

    def _locate(self) -> EncoderFiles:
        files = getattr(self, "packed_", None) or EncoderFiles.locate(self.model, self.file)
        poolings = set(files.poolings())
        if self.pooling == "model" and not (poolings and poolings <= POOLINGS.keys()):
            raise InputError(
                f"{self.model} does not say how it pools its tokens. "
                "Set pooling=mean, cls or max, as its model card says."
            )
        if (self.max_tokens or 0) > files.most_tokens():
            raise InputError(f"max_tokens must be at most {files.most_tokens()} for {self.model}.")
        return files

    def _tokenise(self, texts: Sequence[str], files: EncoderFiles) -> Iterator[NDArray[np.int32]]:
        from tokenizers import Tokenizer, Truncation, set_max_threads

        set_max_threads(self.threads)
        limit, lower = self.max_tokens or files.usual_tokens(), files.lower_case()
        tokenizer = Tokenizer.from_file(files.folder / "tokenizer.json").compile()
        truncation, cut = Truncation(limit), 0
        for text in texts:
            text = (self.prefix + text).strip()
            ids = tokenizer.encode(
                text.lower() if lower else text, padding=None, truncation=truncation
            ).ids
            cut += len(ids) == limit
            yield np.array(ids, np.int32)
        if cut:
            self.warn(f"{cut} of {len(texts)} texts reached {limit} tokens; the rest was not read.")


@lru_cache(maxsize=1)
def _session(graph: Path, modified: int, threads: int) -> Any:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.inter_op_num_threads = threads, 1
    options.log_severity_level = 3
    try:
        return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
    except Exception as error:  # ONNX Runtime's errors share no base class
        raise InputError(f"{graph} cannot be loaded: {error}") from error


def _output(session: Any, files: EncoderFiles, pooling: str) -> str:
    """The graph's finished sentence vector if it has one, or else its token vectors."""
    names = [output.name for output in session.get_outputs()]
    if pooling == "model":
        if "sentence_embedding" in names:
            return "sentence_embedding"
        if missing := files.modules().keys() - {"Pooling", "Normalize"}:
            raise InputError(
                f"{files.graph} lacks the model's {' and '.join(sorted(missing))} step. Export it "
                "whole (optimum-cli export onnx), or set pooling=mean to do without."
            )
    return names[0]


def _pool(states: NDArray[np.float32], pooling: str) -> NDArray[Any]:
    length = states.shape[1]
    match pooling:
        case "cls":
            return states[:, 0]
        case "lasttoken":
            return states[:, -1]
        case "max":
            return states.max(axis=1)
        case "mean_sqrt_len_tokens":
            return states.sum(axis=1) / np.sqrt(length)
        case "weightedmean":
            return np.average(states, axis=1, weights=np.arange(1, length + 1))
    return states.mean(axis=1)
