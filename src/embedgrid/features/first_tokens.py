"""The CBOW classifier's input: each text's first tokens, within a vocabulary of the most frequent."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from embedgrid.features.base import Features, Rows
from embedgrid.features.frequencies import term_frequencies
from embedgrid.features.word_table import WordTable
from embedgrid.runtime.settings import require_count
from embedgrid.storage.components import learned
from embedgrid.text.blocks import reciprocal, sparse_rows
from embedgrid.text.counting import count_columns
from embedgrid.text.documents import Documents
from embedgrid.text.vocabulary import Vocabulary
from embedgrid.vectors.table import WordVectors

UNKNOWN = "<unk>"


@dataclass(eq=False)
class FirstTokens(Features):
    """Each word's share of the text's first `max_tokens`, so that a product with a table is the mean embedding."""

    max_words: int = 10_000
    max_tokens: int = 256
    vectors: WordTable | WordVectors | None = None
    vocabulary_: Vocabulary = learned()

    def __post_init__(self) -> None:
        require_count("max_words", self.max_words, 2)
        require_count("max_tokens", self.max_tokens)

    def encode(self, documents: Documents) -> Documents:
        return documents

    def fit_transform(self, encoded: Documents, rows: Rows = None) -> csr_array:
        frequencies = term_frequencies(encoded.counts, rows)
        common = np.argsort(-frequencies, kind="stable")[: min(self.max_words - 1, np.count_nonzero(frequencies))]
        self.vocabulary_ = Vocabulary([UNKNOWN, *(encoded.tokens.words[word] for word in common)])
        return self.transform(encoded, rows)

    def transform(self, encoded: Documents, rows: Rows = None) -> csr_array:
        tokens = encoded.tokens
        columns = self.vocabulary_.ids(tokens.words).clip(0)

        def first_columns(span: slice, offsets: np.ndarray) -> list[np.ndarray]:
            place = np.arange(offsets[-1]) - offsets[:-1].repeat(np.diff(offsets))
            return [np.where(place < self.max_tokens, columns[tokens.ids[span]], -1)]

        counts = count_columns(tokens.offsets, len(self.vocabulary_), first_columns)
        per_token = reciprocal(np.diff(tokens.offsets).clip(max=self.max_tokens)).repeat(np.diff(counts.indptr))
        shares = sparse_rows(counts.data * per_token, counts.indices, counts.indptr, counts.shape[1])
        return shares if rows is None else shares[rows]
