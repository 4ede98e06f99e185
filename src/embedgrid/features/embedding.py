"""Document vectors: a weighted average of each text's word vectors."""

from copy import copy
from dataclasses import dataclass
from itertools import compress
from typing import ClassVar, NamedTuple, Self

import numpy as np
from scipy.sparse import csr_array

from embedgrid.features.base import Features, Rows, map_blocks
from embedgrid.features.frequencies import row_count
from embedgrid.features.weightings import Mean
from embedgrid.features.word_table import WordTable
from embedgrid.storage.components import learned
from embedgrid.text.blocks import stack_dense
from embedgrid.text.documents import Documents, count_words
from embedgrid.text.unspaced import joined_words
from embedgrid.text.vocabulary import Vocabulary
from embedgrid.vectors.table import WordVectors

_BLOCK_ENTRIES = 100_000
_CACHED_ROWS = 256


class CountsAndVectors(NamedTuple):
    counts: csr_array
    words: list[str]
    table: np.ndarray
    table_rows: np.ndarray  # For each word, or -1.
    pooled: np.ndarray | None = None  # Every text's vector, where it is the same in all folds.


@dataclass(eq=False)
class PooledVectors(Features):
    signed: ClassVar[bool] = True

    vectors: WordTable | WordVectors
    weighting: Mean
    join_characters: bool = True  # Into the table's words, in scripts that are tokenised by character.
    vocabulary_: Vocabulary = learned()
    weights_: np.ndarray = learned()
    directions_: np.ndarray = learned()

    def index(self, documents: Documents) -> CountsAndVectors:
        encoded = self.encode(documents)
        if self.weighting.learns:
            return encoded
        return encoded._replace(pooled=self._pooled(encoded, None, np.ones(len(encoded.words), np.float32)))

    def encode(self, documents: Documents) -> CountsAndVectors:
        tokens = joined_words(documents.tokens, self.vectors.holds) if self.join_characters else documents.tokens
        counts = documents.counts if tokens is documents.tokens else count_words(tokens)
        table, table_rows = self.vectors.locate(tokens.words)
        return CountsAndVectors(counts, tokens.words, table, table_rows.astype(np.int32))

    def fit_transform(self, encoded: CountsAndVectors, rows: Rows = None) -> np.ndarray:
        self.vocabulary_ = Vocabulary(encoded.words)
        self.weights_ = self.weighting.word_weights(encoded.counts, rows).astype(np.float32)
        pooled = self._pooled(encoded, rows, self.weights_)
        self.directions_ = self.weighting.common_directions(pooled)
        return self._without_common_directions(pooled)

    def transform(self, encoded: CountsAndVectors, rows: Rows = None) -> np.ndarray:
        weights = self.weights_[self.vocabulary_.ids(encoded.words)]
        return self._without_common_directions(self._pooled(encoded, rows, weights))

    def compacted(self) -> Self:
        # A word needs no entry if it has no vector, or if it weighs as much as one that training never saw.
        has_vector = self.vectors.locate(self.vocabulary_.words)[1] >= 0
        is_kept = has_vector & (self.weights_[:-1] != self.weights_[-1])
        compact = copy(self)
        compact.vocabulary_ = Vocabulary(list(compress(self.vocabulary_.words, is_kept.tolist())))
        compact.weights_ = self.weights_[np.append(is_kept, True)]
        return compact

    def _pooled(self, encoded: CountsAndVectors, rows: Rows, weights: np.ndarray) -> np.ndarray:
        if encoded.pooled is not None:
            return encoded.pooled if rows is None else encoded.pooled[rows]

        def pool(block: csr_array) -> np.ndarray:
            return self.weighting.pool(block, weights, encoded.table, encoded.table_rows)

        return stack_dense(map_blocks(pool, encoded.counts, rows, _BLOCK_ENTRIES), row_count(encoded.counts, rows))

    def _without_common_directions(self, pooled: np.ndarray) -> np.ndarray:
        for direction in self.directions_:
            # Unlike BLAS, einsum rounds a row the same way in any batch, and a tree's split can turn on the last bit.
            for start in range(0, len(pooled), _CACHED_ROWS):
                block = pooled[start : start + _CACHED_ROWS]
                block -= np.einsum("ij,j->i", block, direction)[:, None] * direction
        return pooled
