"""A batch of rows: the columns that a model reads."""

from collections.abc import Callable, Sequence
from typing import Self

import numpy as np
import polars as pl

from embedgrid.text.documents import Documents
from embedgrid.text.tokenizer import Tokenizer


class Inputs:
    """Each column is read when it is first asked for, and each text column is tokenised once for each tokenizer."""

    def __init__(self, column: Callable[[str], pl.Series]) -> None:
        self.column = column
        # Sentence vectors that are known already: for each text column, by their encoder's key.
        self.encodings: dict[str, dict[str, np.ndarray]] = {}
        self._documents: dict[tuple[str, str], Documents] = {}

    @classmethod
    def of(cls, columns: pl.DataFrame | dict[str, pl.Series]) -> Self:
        return cls(columns.__getitem__)

    def documents(self, key: str, tokenizer: Tokenizer) -> Documents:
        if (key, repr(tokenizer)) not in self._documents:
            self.keep(key, tokenizer, Documents(self.column(key), tokenizer))
        return self._documents[key, repr(tokenizer)]

    def keep(self, key: str, tokenizer: Tokenizer | None, documents: Documents) -> None:
        """Use documents that were tokenised earlier."""
        documents.encodings = self.encodings.setdefault(key, {})
        self._documents[key, repr(tokenizer)] = documents

    def take(self, rows: np.ndarray | slice) -> "Inputs":
        taken = Inputs(lambda key: self.column(key)[rows])
        for key, known in self.encodings.items():
            taken.encodings[key] = {encoder: vectors[rows] for encoder, vectors in known.items()}
        return taken


def stacked(parts: Sequence[Inputs]) -> Inputs:
    """The rows of all the parts, in order."""
    whole = Inputs(lambda key: pl.concat([part.column(key) for part in parts]))
    for key, known in parts[0].encodings.items():
        whole.encodings[key] = {name: np.vstack([part.encodings[key][name] for part in parts]) for name in known}
    return whole
