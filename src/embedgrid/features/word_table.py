"""Word vectors in the form that a saved model stores."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from embedgrid.runtime.stored import Stored
from embedgrid.vectors.table import WordVectors


@dataclass(eq=False)
class WordTable(Stored):
    words: list[str]
    matrix: np.ndarray

    def lookup(self, words: list[str]) -> tuple[np.ndarray, np.ndarray]:
        return self.vectors.lookup(words)

    @cached_property
    def vectors(self) -> WordVectors:
        return WordVectors(self.words, self.matrix)
