"""A tiny BERT with random weights, in a folder as the hub would give it. It needs no download and no torch."""

import json
import string

import numpy as np
from safetensors.numpy import save_file
from tokenizers import BertWordPieceTokenizer

WIDTH, LAYERS, HEADS, POSITIONS = 64, 3, 4, 64
_CHARACTERS = string.ascii_lowercase + string.digits
_TOKENS = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *_CHARACTERS, *string.punctuation]


def write_tiny_encoder(folder, words=(), seed=0, pooling="mean"):
    """Each of `words` is one token, and other words are spelled out. Returns `folder`, as `source` takes it."""
    (folder / "1_Pooling").mkdir(parents=True, exist_ok=True)
    tokens = list(dict.fromkeys([*_TOKENS, *(f"##{each}" for each in _CHARACTERS), *words]))
    BertWordPieceTokenizer({token: row for row, token in enumerate(tokens)}).save(str(folder / "tokenizer.json"))
    config = {
        "model_type": "bert",
        "vocab_size": len(tokens),
        "hidden_size": WIDTH,
        "intermediate_size": 2 * WIDTH,
        "num_hidden_layers": LAYERS,
        "num_attention_heads": HEADS,
        "max_position_embeddings": POSITIONS,
    }
    (folder / "config.json").write_text(json.dumps(config))
    flag = "pooling_mode_cls_token" if pooling == "cls" else f"pooling_mode_{pooling}_tokens"
    (folder / "1_Pooling" / "config.json").write_text(json.dumps({flag: True}))
    save_file(_random_weights(len(tokens), np.random.default_rng(seed)), folder / "model.safetensors")
    return str(folder)


def _random_weights(vocabulary_size, random):
    weights = {
        "embeddings.word_embeddings.weight": random.normal(0, 1, (vocabulary_size, WIDTH)),
        "embeddings.position_embeddings.weight": random.normal(0, 0.2, (POSITIONS, WIDTH)),
        "embeddings.token_type_embeddings.weight": random.normal(0, 0.2, (2, WIDTH)),
    }
    shapes = {f"attention.{name}": (WIDTH, WIDTH) for name in ("self.query", "self.key", "self.value", "output.dense")}
    shapes |= {"intermediate.dense": (2 * WIDTH, WIDTH), "output.dense": (WIDTH, 2 * WIDTH)}
    norms = ["embeddings.LayerNorm"]
    for layer in (f"encoder.layer.{number}" for number in range(LAYERS)):
        norms += [f"{layer}.attention.output.LayerNorm", f"{layer}.output.LayerNorm"]
        for name, shape in shapes.items():
            weights[f"{layer}.{name}.weight"] = random.normal(0, 0.07, shape)
            weights[f"{layer}.{name}.bias"] = random.normal(0, 0.1, shape[0])
    for name in norms:
        weights[f"{name}.weight"] = random.normal(1, 0.1, WIDTH)
        weights[f"{name}.bias"] = random.normal(0, 0.1, WIDTH)
    return {name: values.astype(np.float32) for name, values in weights.items()}
