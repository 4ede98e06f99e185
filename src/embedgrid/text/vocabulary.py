"""The words that a fitted component knows."""

from dataclasses import dataclass
from functools import cached_property
from itertools import repeat

import numpy as np

from embedgrid.storage.components import Stored


@dataclass(eq=False)
class Vocabulary(Stored):
    words: list[str]

    def __len__(self) -> int:
        return len(self.words)

    def ids(self, words: list[str]) -> np.ndarray:
        """Each word's position, or -1."""
        if words is self.words:
            return np.arange(len(words), dtype=np.int32)
        return np.fromiter(map(self._positions.get, words, repeat(-1)), np.int32, len(words))

    @cached_property
    def _positions(self) -> dict[str, int]:
        return dict(zip(self.words, range(len(self.words)), strict=True))
