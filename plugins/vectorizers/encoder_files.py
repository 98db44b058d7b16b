"""Finding a sentence-transformer's files, and reading how it pools."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from workbench.api import InputError

# In the order in which sentence-transformers joins them, with their keys in its older files.
POOLINGS = {
    "cls": "pooling_mode_cls_token",
    "max": "pooling_mode_max_tokens",
    "mean": "pooling_mode_mean_tokens",
    "mean_sqrt_len_tokens": "pooling_mode_mean_sqrt_len_tokens",
    "weightedmean": "pooling_mode_weightedmean_tokens",
    "lasttoken": "pooling_mode_lasttoken",
}
_SETTINGS = ["modules.json", "sentence_bert_config.json", "*Pooling/config.json"]
_MODEL = ["config.json", "tokenizer.json", "tokenizer_config.json", *_SETTINGS]
_EXPORT = (
    "sentence-transformers writes one with SentenceTransformer(MODEL, backend='onnx').save(DIR)"
)


@dataclass(frozen=True)
class EncoderFiles:
    folder: Path
    graph: Path
    settings: Path
    """The folder that says how to pool: this one, or that of the model it was exported from."""

    @classmethod
    def locate(cls, model: str, graph: str) -> "EncoderFiles":
        folder = _folder(model, [*_MODEL, f"{graph}*", f"onnx/{graph}*"], graph)
        found = _graph(folder, graph)
        if found is None:
            raise InputError(
                f"{model} has no {graph}. Name an ONNX export of it (many are on the hub under "
                f"Xenova/ or onnx-community/), or make your own: {_EXPORT}."
            )
        if not (folder / "tokenizer.json").is_file():
            raise InputError(f"{model} has no tokenizer.json. {_EXPORT}.")
        source = _read(folder / "config.json").get("_name_or_path", "")
        # A bare export on the hub names the model it was made from, which has the settings.
        bare = not (folder / "modules.json").exists() and not Path(model).is_dir()
        borrowed = bare and source.count("/") == 1 and not source.startswith(("/", "."))
        return cls(folder, found, _folder(source, _SETTINGS) if borrowed else folder)

    def paths(self) -> list[Path]:
        """All that the vectors depend on."""
        paths = {*self.graph.parent.glob(f"{self.graph.name}*")}
        for folder, patterns in ((self.folder, _MODEL), (self.settings, _SETTINGS)):
            paths.update(path for pattern in patterns for path in folder.glob(pattern))
        return sorted(paths)

    def modules(self) -> dict[str, str]:
        """The folder of each step after the transformer, by the step's class name."""
        listed = _read(self.settings / "modules.json")
        return (
            {step["type"].rpartition(".")[2]: step["path"] for step in listed[1:]} if listed else {}
        )

    def poolings(self) -> list[str]:
        """Empty if the model does not say."""
        if "Pooling" not in (modules := self.modules()):
            return []
        config = _read(self.settings / modules["Pooling"] / "config.json")
        if named := config.get("pooling_mode"):
            return [named] if isinstance(named, str) else named
        return [pooling for pooling, key in POOLINGS.items() if config.get(key)]

    def lower_case(self) -> bool:
        return _read(self.settings / "sentence_bert_config.json").get("do_lower_case", False)

    def usual_tokens(self) -> int:
        """The length that the model was published to read."""
        config = _read(self.settings / "sentence_bert_config.json")
        return config.get("max_seq_length") or self.most_tokens()

    def most_tokens(self) -> int:
        return min(
            _read(self.folder / "config.json").get("max_position_embeddings", 8192),
            _read(self.folder / "tokenizer_config.json").get("model_max_length", 8192),
        )


def _read(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes()) if path.is_file() else {}
    except ValueError as error:
        raise InputError(f"{path} is not valid JSON: {error}.") from error


def _graph(folder: Path, name: str) -> Path | None:
    return next((path for path in (folder / name, folder / "onnx" / name) if path.is_file()), None)


def _folder(model: str, patterns: list[str], graph: str = "") -> Path:
    """A folder as it is, or a hub model. Once downloaded, that needs no network."""
    if Path(model).is_dir():
        return Path(model)

    from huggingface_hub import snapshot_download

    try:
        folder = Path(snapshot_download(model, allow_patterns=patterns, local_files_only=True))
        if _graph(folder, graph) if graph else (folder / "modules.json").exists():
            return folder
    except (OSError, ValueError):
        pass
    try:
        return Path(snapshot_download(model, allow_patterns=patterns))
    except Exception as error:  # the hub client's own errors, and those of its HTTP library
        raise InputError(
            f'"{model}" is not a folder, and could not be fetched from the Hugging Face hub '
            f"({type(error).__name__}). Check the name, or run this once where there is a network."
        ) from error
