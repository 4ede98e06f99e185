"""From a model's folder, as the hub lays it out, to the three files that embedgrid runs."""

import shutil
from pathlib import Path
from typing import Any

from safetensors import SafetensorError

from embedgrid.features.encoders.families import Weights, first_position, is_known
from embedgrid.features.encoders.network import POOLINGS
from embedgrid.runtime.errors import InputError
from embedgrid.runtime.folders import read_json, write_json

VERSION = 1  # Raise it when a conversion would give other files.
GRAPH, TOKENIZER, SETTINGS = "model.onnx", "tokenizer.json", "settings.json"

CONFIG = "config.json"
_SAFETENSORS = "model.safetensors"
_PUBLISHED_GRAPHS = ("onnx/model.onnx", "model.onnx")
_POOLING = "1_Pooling/config.json"
_SENTENCE_CONFIG = "sentence_bert_config.json"
OPTIONAL_FILES = (_POOLING, _SENTENCE_CONFIG)
_USUAL_MAX_TOKENS = 512


def weight_files(config: dict[str, Any]) -> tuple[str, ...]:
    """The files that could hold this model's weights, best first."""
    if config.get("model_type") == "model2vec":
        raise InputError("this is a static model, not a transformer; use features=model2vec for it")
    return (_SAFETENSORS, *_PUBLISHED_GRAPHS) if is_known(config) else _PUBLISHED_GRAPHS


def source_files(folder: Path) -> list[Path]:
    """The files that `convert` reads, the weights last."""
    for name in (CONFIG, TOKENIZER):
        if not (folder / name).is_file():
            raise InputError(f"it has no {name}; save the model and its tokenizer with `save_pretrained`")
    config = read_config(folder / CONFIG)
    weights = [name for name in weight_files(config) if (folder / name).is_file()]
    if not weights:
        raise InputError(
            f"this {config.get('model_type')} model has no {' or '.join(weight_files(config))}; export it to ONNX, "
            "or install the extra [transformers] and use features=sentence_transformer"
        )
    return [folder / name for name in (CONFIG, TOKENIZER, *OPTIONAL_FILES, weights[0]) if (folder / name).is_file()]


def convert(source: Path, target: Path) -> None:
    weights, config = source_files(source)[-1], read_config(source / CONFIG)
    sentence_config = read_config(source / _SENTENCE_CONFIG)
    positions = config.get("max_position_embeddings", _USUAL_MAX_TOKENS) - first_position(config)
    settings = {
        "converted": weights.name == _SAFETENSORS,
        "pooling": _pooling(read_config(source / _POOLING)),
        "lower_case": bool(sentence_config.get("do_lower_case")),
        "positions": positions,
        "max_tokens": min(sentence_config.get("max_seq_length") or _USUAL_MAX_TOKENS, positions),
    }
    write_json(target / SETTINGS, settings)
    shutil.copyfile(source / TOKENIZER, target / TOKENIZER)
    if not settings["converted"]:
        shutil.copyfile(weights, target / GRAPH)
        return
    from embedgrid.features.encoders.graph import build_graph

    try:
        (target / GRAPH).write_bytes(build_graph(Weights(config, weights)))
    except (KeyError, SafetensorError) as error:
        raise InputError(f"{weights.name} is damaged or does not match {CONFIG} ({error}); get it again") from None


def read_config(path: Path) -> dict[str, Any]:
    """A file that is not there has no settings."""
    try:
        return dict(read_json(path)) if path.is_file() else {}
    except (TypeError, ValueError):
        raise InputError(f"{path.name} is damaged; get it again") from None


def _pooling(config: dict[str, Any]) -> str:
    """sentence-transformers once wrote a flag for each mode, such as `pooling_mode_cls_token`, and now its name."""
    flags = [key.removeprefix("pooling_mode_") for key, value in config.items() if "pooling_mode_" in key and value]
    mode = config.get("pooling_mode") or "+".join(flag.split("_")[0] for flag in flags) or "mean"
    if not isinstance(mode, str) or mode not in POOLINGS:
        raise InputError(f"its pooling is {mode}; use a model with one of: {', '.join(POOLINGS)}")
    return mode
