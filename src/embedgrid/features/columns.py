"""Features belong to a column of the user's table, and own their tokenizer."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.sparse import csr_array, hstack

from embedgrid.features.base import Features, Matrix
from embedgrid.storage.components import Stored
from embedgrid.text.inputs import Inputs
from embedgrid.text.tokenizer import Tokenizer


@dataclass(eq=False)
class ColumnFeatures(Stored):
    key: str
    features: Features
    tokenizer: Tokenizer | None = None  # None for a column that is not text.
    weight: float = 1.0

    def read(self, inputs: Inputs) -> Any:
        return inputs.column(self.key) if self.tokenizer is None else inputs.documents(self.key, self.tokenizer)

    def prepare(self, inputs: Inputs) -> None:
        """Tokenise now, so that threads need not."""
        if self.tokenizer:
            _ = self.read(inputs).tokens


def joined(columns: Sequence[ColumnFeatures], blocks: Sequence[Matrix]) -> Matrix:
    """The columns' features side by side, each times its weight. They are dense if the first column's are."""
    if len(blocks) == 1:
        return blocks[0]
    weighted = [block * np.float32(column.weight) for column, block in zip(columns, blocks, strict=True)]
    if isinstance(blocks[0], np.ndarray):
        return np.hstack([block if isinstance(block, np.ndarray) else block.toarray() for block in weighted])
    return csr_array(hstack(weighted, "csr"))
