"""Labelled texts of made-up words in Cyrillic, Greek, Devanagari and Chinese script, which need no download."""

import numpy as np
import polars as pl

# A script's first letter, how many follow it, its longest word, and what separates words.
_SCRIPTS = ((0x430, 32, 10, " "), (0x3B1, 25, 10, " "), (0x915, 37, 6, " "), (0x4E00, 3000, 3, ""))
_WORDS, _CLASSES, _TEXT_WORDS = 10_000, 4, 80


def invented_texts(count: int, seed: int) -> pl.DataFrame:
    """Word frequencies follow Zipf's law, and each class favours some words."""
    random = np.random.default_rng(seed)
    vocabularies = [
        ["".join(map(chr, first + random.integers(letters, size=size))) for size in random.integers(1, longest, _WORDS)]
        for first, letters, longest, _ in _SCRIPTS
    ]
    weights = random.lognormal(sigma=0.4, size=(_CLASSES, _WORDS)) / np.arange(1, _WORDS + 1)
    rows = []
    for script, label in random.integers((len(_SCRIPTS), _CLASSES), size=(count, 2)):
        words = random.choice(_WORDS, _TEXT_WORDS, p=weights[label] / weights[label].sum())
        rows.append((_SCRIPTS[script][3].join(vocabularies[script][word] for word in words), f"τάξη {label}"))
    return pl.DataFrame(rows, ["text", "label"], orient="row")
