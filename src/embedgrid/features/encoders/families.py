"""The weights of BERT and its close relatives, under one set of names."""

from pathlib import Path
from typing import Any

import numpy as np
from safetensors import safe_open

_BERT = {
    "layer": "encoder.layer",
    "query": "attention.self.query",
    "key": "attention.self.key",
    "value": "attention.self.value",
    "attention_output": "attention.output.dense",
    "attention_norm": "attention.output.LayerNorm",
    "hidden": "intermediate.dense",
    "output": "output.dense",
    "output_norm": "output.LayerNorm",
}
_MPNET = _BERT | {
    "query": "attention.attn.q",
    "key": "attention.attn.k",
    "value": "attention.attn.v",
    "attention_output": "attention.attn.o",
    "attention_norm": "attention.LayerNorm",
}
_DISTILBERT = {
    "layer": "transformer.layer",
    "query": "attention.q_lin",
    "key": "attention.k_lin",
    "value": "attention.v_lin",
    "attention_output": "attention.out_lin",
    "attention_norm": "sa_layer_norm",
    "hidden": "ffn.lin1",
    "output": "ffn.lin2",
    "output_norm": "output_layer_norm",
}
_FAMILIES = {
    "bert": _BERT,
    "roberta": _BERT,
    "xlm-roberta": _BERT,
    "camembert": _BERT,
    "mpnet": _MPNET,
    "distilbert": _DISTILBERT,
}
_WORDS = "embeddings.word_embeddings.weight"
_MPNET_BUCKETS, _MPNET_MAX_DISTANCE = 32, 128


def is_known(config: dict[str, Any]) -> bool:
    """A config with `auto_map` has its own code, which may differ from the family that it names."""
    return (
        config.get("model_type") in _FAMILIES
        and config.get("hidden_act", config.get("activation", "gelu")) == "gelu"
        and config.get("position_embedding_type", "absolute") == "absolute"
        and not (config.get("auto_map") or config.get("is_decoder"))
    )


def first_position(config: dict[str, Any]) -> int:
    """RoBERTa and MPNet number the positions from just after the padding token's id."""
    counts_from_padding = config.get("model_type") in ("roberta", "xlm-roberta", "camembert", "mpnet")
    return config.get("pad_token_id", 1) + 1 if counts_from_padding else 0


class Weights:
    """Reads each tensor when it is asked for."""

    def __init__(self, config: dict[str, Any], path: Path) -> None:
        self.layers: int = config.get("num_hidden_layers") or config["n_layers"]
        self.heads: int = config.get("num_attention_heads") or config["n_heads"]
        self.epsilon: float = config.get("layer_norm_eps", 1e-12)
        self._first_position, self._parts = first_position(config), _FAMILIES[config["model_type"]]
        self._file = safe_open(path, "numpy")
        names = self._file.keys()
        # A model saved with a head puts a name such as "bert." first, and old ones call a norm's weight "gamma".
        prefix = next((name.removesuffix(_WORDS) for name in names if name.endswith(_WORDS)), "")
        self._names = {
            name.removeprefix(prefix).replace(".gamma", ".weight").replace(".beta", ".bias"): name for name in names
        }

    def words(self) -> np.ndarray:
        return self._tensor(_WORDS)

    def positions(self) -> np.ndarray:
        """What is added to the word at each position. Every token is of the first type."""
        positions = self._tensor("embeddings.position_embeddings.weight")[self._first_position :]
        types = "embeddings.token_type_embeddings.weight"
        return positions + self._tensor(types)[0] if types in self._names else positions

    def embedding_norm(self) -> tuple[np.ndarray, np.ndarray]:
        return self._weight_and_bias("embeddings.LayerNorm")

    def part(self, layer: int, name: str) -> tuple[np.ndarray, np.ndarray]:
        return self._weight_and_bias(f"{self._parts['layer']}.{layer}.{self._parts[name]}")

    def distance_bias(self) -> np.ndarray | None:
        """MPNet's attention bias, by head and by distance from 1 - n to n - 1, for n positions."""
        name = "encoder.relative_attention_bias.weight"
        if name not in self._names:
            return None
        count = len(self.positions())
        distances = np.arange(1 - count, count)
        # Each direction has half of the buckets: one for each short distance, then ever wider ones.
        per_side, exact = _MPNET_BUCKETS // 2, _MPNET_BUCKETS // 4
        steps = np.log2(np.abs(distances).clip(1) / exact) / np.log2(_MPNET_MAX_DISTANCE / exact)
        wide = np.minimum(exact + (steps * (per_side - exact)).astype(int), per_side - 1)
        buckets = np.where(np.abs(distances) < exact, np.abs(distances), wide) + per_side * (distances > 0)
        return self._tensor(name)[buckets].T

    def _weight_and_bias(self, name: str) -> tuple[np.ndarray, np.ndarray]:
        return self._tensor(f"{name}.weight"), self._tensor(f"{name}.bias")

    def _tensor(self, name: str) -> np.ndarray:
        return self._file.get_tensor(self._names[name]).astype(np.float32, copy=False)
