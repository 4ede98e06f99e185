"""What the trainers share: their common settings, and the choice of words."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from embedgrid.runtime.errors import InputError
from embedgrid.runtime.settings import require_count
from embedgrid.text.tokens import Tokens
from embedgrid.vectors.table import WordVectors

# With fewer frequent words than this, rare ones fill up, or a small corpus would lose most of its text.
_SMALLEST_VOCABULARY = 2000


@dataclass(frozen=True)
class LocalSource(ABC):
    dim: int = 64
    window: int = 10
    epochs: int = 3
    min_count: int = 5
    max_words: int = 100_000

    def __post_init__(self) -> None:
        require_count("dim", self.dim, most=1024)
        require_count("window", self.window, most=1000)
        for name in ("epochs", "min_count", "max_words"):
            require_count(name, getattr(self, name))

    def local_files(self) -> list[Path]:
        return []

    def build(self, tokens: Tokens, seed: int) -> WordVectors:
        counts = np.zeros(len(tokens.words), np.int64)
        np.add.at(counts, tokens.ids, 1)  # Unlike bincount, this makes no 64-bit copy of the ids.
        if not counts.any():
            raise InputError("The training texts hold no words to learn vectors from: check the text and tokenizer.")
        wanted = max(int(np.count_nonzero(counts >= self.min_count)), _SMALLEST_VOCABULARY)
        ids = np.argsort(-counts, kind="stable")[: min(wanted, self.max_words, int(np.count_nonzero(counts)))]
        vectors = self._train(tokens, ids, counts[ids], seed)
        if not np.isfinite(vectors.matrix).all():
            raise InputError("Training the vectors diverged: set the embedding's settings nearer to their defaults.")
        return vectors

    @abstractmethod
    def _train(self, tokens: Tokens, ids: np.ndarray, counts: np.ndarray, seed: int) -> WordVectors:
        """Vectors for the words `ids`, which come most frequent first and occur `counts` times."""
