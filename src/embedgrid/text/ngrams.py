"""N-grams as pairs of numbers: a shorter n-gram's id and a word's id. No n-gram is ever a string until it is shown."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from embedgrid.runtime.stored import Stored
from embedgrid.text.blocks import offsets_of
from embedgrid.text.counting import count_columns
from embedgrid.text.tokens import Tokens
from embedgrid.text.vocabulary import Vocabulary


@dataclass(eq=False)
class NgramIndex(Stored):
    """A column for each known n-gram: the words first, then the pairs, and so on."""

    vocabulary: Vocabulary
    keys: list[np.ndarray]  # For each length from 2: prefix id x words + last word's id.
    shortest: int

    @classmethod
    def build(cls, tokens: Tokens, shortest: int, longest: int, min_count: int) -> tuple[Self, csr_array]:
        """Index the n-grams that occur at least `min_count` times, and count them."""
        kept, word_ids = _frequent(tokens.ids, len(tokens.words), min_count)
        index = cls(Vocabulary([tokens.words[word] for word in kept]), [], shortest)

        def number(_: int, keys: np.ndarray) -> np.ndarray:
            codes, distinct = pd.factorize(keys, size_hint=min(len(keys) // 3, 1 << 22))
            kept, ids = _frequent(codes, len(distinct), min_count)
            index.keys.append(distinct[kept])
            return ids

        ids = index._ngram_ids(word_ids, tokens.offsets, longest, number)
        counts = count_columns(
            tokens.offsets, index.width, lambda span, _: index._columns([each[span] for each in ids])
        )
        return index, counts

    @property
    def width(self) -> int:
        return int(self._first_columns[-1])

    def count(self, tokens: Tokens) -> csr_array:
        word_ids, tables = self.vocabulary.ids(tokens.words), self._tables

        def columns_of(span: slice, offsets: np.ndarray) -> list[np.ndarray]:
            def look_up(step: int, keys: np.ndarray) -> np.ndarray:
                return tables[step].get_indexer(pd.Index(keys, copy=False))

            return self._columns(self._ngram_ids(word_ids[tokens.ids[span]], offsets, len(tables) + 1, look_up))

        return count_columns(tokens.offsets, self.width, columns_of)

    def spelled(self, columns: np.ndarray) -> np.ndarray:
        """The word ids of each column's n-gram, a row each, padded on the right with -1."""
        last = np.searchsorted(self._first_columns, columns, side="right") - 1
        ids = columns - self._first_columns[last]
        spelled = np.full((len(columns), len(self.keys) + 1), -1, np.int32)
        for place in range(len(self.keys), 0, -1):
            reaches = last >= place
            ids[reaches], spelled[reaches, place] = np.divmod(self.keys[place - 1][ids[reaches]], len(self.vocabulary))
        spelled[:, 0] = ids
        return spelled

    def names(self, columns: np.ndarray, separator: str) -> list[str]:
        words = self.vocabulary.words
        return [separator.join([words[word] for word in row if word >= 0]) for row in self.spelled(columns).tolist()]

    def _ngram_ids(
        self, word_ids: np.ndarray, offsets: np.ndarray, longest: int, number: Callable[[int, np.ndarray], np.ndarray]
    ) -> list[np.ndarray]:
        """For each length, the id of the n-gram that ends at each token, or -1."""
        continues = word_ids >= 0
        continues[offsets[offsets < len(word_ids)]] = False
        ids = [word_ids]
        for step in range(longest - 1):
            prefixes = ids[-1][:-1]
            extends = continues[1:] & (prefixes >= 0)
            keys = prefixes[extends].astype(np.int64)
            keys *= len(self.vocabulary)
            keys += word_ids[1:][extends]
            ids.append(np.full(len(word_ids), -1, np.int32))
            ids[-1][1:][extends] = number(step, keys)
        return ids

    def _columns(self, ids: list[np.ndarray]) -> list[np.ndarray]:
        # The shift turns -1 into all ones, and any other id into zeros, so -1 stays -1.
        shifted = zip(ids, self._first_columns.tolist(), strict=False)
        return [(each + first) | (each >> 31) for each, first in list(shifted)[self.shortest - 1 :]]

    @cached_property
    def _first_columns(self) -> np.ndarray:
        return offsets_of(np.array([len(self.vocabulary), *map(len, self.keys)]))

    @cached_property
    def _tables(self) -> list[pd.Index]:
        tables = [pd.Index(keys) for keys in self.keys]
        for table in tables:
            table.get_indexer(pd.Index([0]))  # pandas builds its hash table on first use, which threads must not race.
        return tables

    def __getstate__(self) -> dict[str, object]:
        return {name: value for name, value in vars(self).items() if name != "_tables"}


def characters(words: list[str]) -> Tokens:
    """Each word, with a space on either side, as a text whose tokens are characters."""
    padded = f" {'  '.join(words)} " if words else ""
    ids, code_points = pd.factorize(np.frombuffer(padded.encode("utf-32-le"), np.uint32), sort=True)
    lengths = np.fromiter(map(len, words), np.int64, len(words)) + 2
    return Tokens(ids.astype(np.int32), offsets_of(lengths), [chr(point) for point in code_points])


def _frequent(ids: np.ndarray, distinct: int, min_count: int) -> tuple[np.ndarray, np.ndarray]:
    """The ids that occur often enough, and `ids` renumbered to those, with -1 for the rest."""
    if min_count == 1:
        return np.arange(distinct), ids
    kept = np.flatnonzero(np.bincount(ids, minlength=distinct) >= min_count)
    new_ids = np.full(distinct, -1, np.int32)
    new_ids[kept] = np.arange(len(kept))
    return kept, new_ids[ids]
