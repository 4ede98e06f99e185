"""Word vectors in the form that a saved model stores."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from embedgrid.storage.components import Stored
from embedgrid.vectors.subwords import Subwords
from embedgrid.vectors.table import WordVectors


@dataclass(eq=False)
class WordTable(Stored):
    words: list[str]
    matrix: np.ndarray
    subwords: dict[str, Any] | None = None

    @classmethod
    def of(cls, vectors: WordVectors) -> Self:
        return cls(vectors.words, vectors.matrix, vars(vectors.subwords) if vectors.subwords else None)

    def holds(self, words: list[str]) -> np.ndarray:
        return self.vectors.holds(words)

    def lookup(self, words: list[str]) -> tuple[np.ndarray, np.ndarray]:
        return self.vectors.lookup(words)

    def locate(self, words: list[str]) -> tuple[np.ndarray, np.ndarray]:
        return self.vectors.locate(words)

    @cached_property
    def vectors(self) -> WordVectors:
        return WordVectors(self.words, self.matrix, Subwords(**self.subwords) if self.subwords else None)
