"""A batch of texts, with the forms of it that features ask for, each computed once."""

from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from scipy.sparse import csr_array

from embedgrid.text.blocks import sparse_rows
from embedgrid.text.counting import count_columns
from embedgrid.text.tokens import Tokens

if TYPE_CHECKING:
    import polars as pl

_COUNT_PARTS = ("data", "indices", "indptr")


class Documents:
    def __init__(self, texts: "pl.Series", tokenizer: Callable[["pl.Series"], Tokens]) -> None:
        self.texts = texts
        self._tokenizer = tokenizer
        self.encodings: dict[str, np.ndarray] = {}  # Sentence vectors that are known already, by their encoder's key.

    def __len__(self) -> int:
        return len(self.texts)

    @cached_property
    def tokens(self) -> Tokens:
        return self._tokenizer(self.texts)

    @cached_property
    def counts(self) -> csr_array:
        return count_words(self.tokens)


class StoredDocuments(Documents):
    """Documents that earlier stages tokenised and counted. Each form is read only if it is asked for.

    The folders hold a table's text columns one after another, and `rows` is this column's part.
    """

    def __init__(self, read_texts: Callable[[], "pl.Series"], tokens: Path, counts: Path, rows: slice) -> None:
        self._read_texts, self._counts_folder, self._rows = read_texts, counts, rows
        self.tokens = Tokens.load(tokens).of_rows(rows)
        self.encodings = {}

    @cached_property
    def texts(self) -> "pl.Series":  # type: ignore[override]
        return self._read_texts()

    @cached_property
    def counts(self) -> csr_array:
        data, columns, offsets = (np.load(self._counts_folder / f"{part}.npy") for part in _COUNT_PARTS)
        offsets = offsets[self._rows.start : self._rows.stop + 1]
        span = slice(offsets[0], offsets[-1])
        return sparse_rows(data[span], columns[span], offsets - offsets[0], len(self.tokens.words))


def count_words(tokens: Tokens) -> csr_array:
    """How often each text has each of `tokens.words`."""
    return count_columns(tokens.offsets, len(tokens.words), lambda span, _: [tokens.ids[span]])


def save_counts(counts: csr_array, folder: Path) -> None:
    for part in _COUNT_PARTS:
        np.save(folder / f"{part}.npy", getattr(counts, part))
