"""Counts and TF-IDF of word or character n-grams."""

from copy import copy
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from embedgrid.features.base import Features, Rows, map_blocks
from embedgrid.features.frequencies import document_frequencies, inverse_document_frequencies, row_count
from embedgrid.runtime.errors import InputError
from embedgrid.runtime.settings import require_choice, require_count
from embedgrid.storage.components import learned
from embedgrid.text.blocks import reciprocal, row_sums, sparse_rows, stack_rows
from embedgrid.text.documents import Documents
from embedgrid.text.ngrams import NgramIndex, characters
from embedgrid.text.vocabulary import Vocabulary

_BLOCK_ENTRIES = 500_000
_LONGEST = 10


@dataclass(eq=False)
class Ngrams(Features):
    analyzer: str = "word"
    ngram_range: tuple[int, int] = (1, 1)
    weighting: str = "tfidf"
    sublinear_tf: bool = False
    min_df: int = 1
    max_features: int | None = None
    alphabetical: bool = False
    index_: NgramIndex = learned()
    positions_: np.ndarray = learned()  # For each column of the index: its column in the features, or -1.
    idf_: np.ndarray = learned()

    def __post_init__(self) -> None:
        require_choice("analyzer", self.analyzer, ("word", "char_wb"))
        require_choice("weighting", self.weighting, ("counts", "binary", "tfidf"))
        require_choice("sublinear_tf", self.sublinear_tf, (True, False))
        require_count("min_df", self.min_df)
        if self.max_features is not None:
            require_count("max_features", self.max_features)
        lengths = self.ngram_range if isinstance(self.ngram_range, list | tuple) else ()
        if len(lengths) != 2 or not all(n in range(1, _LONGEST + 1) for n in lengths) or lengths[0] > lengths[1]:
            raise InputError(f"ngram_range is {self.ngram_range!r}; use [shortest, longest], from 1 to {_LONGEST}")

    def index(self, documents: Documents) -> csr_array:
        tokens = documents.tokens
        shortest, longest = map(int, self.ngram_range)
        if self.analyzer == "char_wb":
            self.index_ = NgramIndex.build(characters(tokens.words), shortest, longest, 1)
        elif longest == 1:
            self.index_ = NgramIndex(Vocabulary(tokens.words), [], 1)
            return documents.counts
        else:
            # An n-gram that is too rare in the whole training split is too rare in every fold of it.
            self.index_ = NgramIndex.build(tokens, shortest, longest, self.min_df)
        return self.encode(documents)

    def encode(self, documents: Documents) -> csr_array:
        if self.analyzer == "word":
            return self.index_.count(documents.tokens)
        by_word = self.index_.count(characters(documents.tokens.words))
        return stack_rows(map_blocks(lambda block: block @ by_word, documents.counts, None, _BLOCK_ENTRIES // 10))

    def fit_transform(self, encoded: csr_array, rows: Rows = None) -> csr_array:
        frequencies = document_frequencies(encoded, rows)
        columns = np.flatnonzero(frequencies >= self._least_frequency(frequencies))
        if self.alphabetical:
            columns = columns[self._alphabetical_order(columns)]
        self.positions_ = np.full(encoded.shape[1], -1, np.int32)
        self.positions_[columns] = np.arange(len(columns))
        self.idf_ = inverse_document_frequencies(frequencies[columns], row_count(encoded, rows))
        return self.transform(encoded, rows)

    def transform(self, encoded: csr_array, rows: Rows = None) -> csr_array:
        return stack_rows(map_blocks(self._weighted, encoded, rows, _BLOCK_ENTRIES))

    def compacted(self) -> Self:
        compact = copy(self)
        compact.index_, columns = self.index_.restricted(self.positions_ >= 0)
        compact.positions_ = self.positions_[columns]
        return compact

    def names(self) -> list[str]:
        kept = np.flatnonzero(self.positions_ >= 0)
        in_index = np.empty_like(kept)
        in_index[self.positions_[kept]] = kept
        return self.index_.names(in_index, " " if self.analyzer == "word" else "")

    def _least_frequency(self, frequencies: np.ndarray) -> int:
        if self.max_features is None or len(frequencies) <= self.max_features:
            return self.min_df
        # Terms that tie at the limit all go, as there is no reason to prefer one.
        first_out = -self.max_features - 1
        return max(self.min_df, int(np.partition(frequencies, first_out)[first_out]) + 1)

    def _alphabetical_order(self, columns: np.ndarray) -> np.ndarray:
        # Word ids are alphabetical already.
        spelled = self.index_.spelled(columns)
        rank = np.zeros(len(columns), np.int64)
        for place, words in enumerate(spelled.T):
            if place > 1:
                rank = np.unique(rank, return_inverse=True)[1]
            rank = rank * (len(self.index_.vocabulary) + 1) + words + 1
        return rank.argsort()

    def _weighted(self, counts: csr_array) -> csr_array:
        columns = self.positions_.take(counts.indices)
        kept = (columns >= 0).nonzero()[0]
        columns, offsets = columns.take(kept), kept.searchsorted(counts.indptr)
        values = np.ones(len(kept), np.float32) if self.weighting == "binary" else counts.data.take(kept)
        if self.sublinear_tf:
            values = 1 + np.log(values)
        if self.weighting == "tfidf":
            values *= self.idf_.take(columns)
            values *= reciprocal(np.sqrt(row_sums(values * values, offsets))).repeat(offsets[1:] - offsets[:-1])
        return sparse_rows(values, columns, offsets, len(self.idf_))
