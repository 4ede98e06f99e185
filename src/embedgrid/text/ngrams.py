"""N-grams as pairs of numbers: a shorter n-gram's id and a word's id. No n-gram is ever a string until it is shown."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from embedgrid.storage.components import Stored
from embedgrid.text.blocks import offsets_of
from embedgrid.text.counting import count_columns, map_spans
from embedgrid.text.key_table import KeyTable
from embedgrid.text.tokens import Tokens
from embedgrid.text.vocabulary import Vocabulary


@dataclass(eq=False)
class NgramIndex(Stored):
    """A column for each known n-gram: the words first, then the pairs, and so on."""

    vocabulary: Vocabulary
    keys: list[np.ndarray]  # For each length from 2, sorted: prefix id x words + last word's id.
    shortest: int

    @classmethod
    def build(cls, tokens: Tokens, shortest: int, longest: int, min_count: int) -> Self:
        """Index the n-grams that occur at least `min_count` times."""
        counts = np.zeros(len(tokens.words), np.int64)
        np.add.at(counts, tokens.ids, 1)  # Unlike bincount, this makes no 64-bit copy of the ids.
        index = cls(
            Vocabulary([tokens.words[word] for word in np.flatnonzero(counts >= min_count).tolist()]), [], shortest
        )
        for _ in range(longest - 1):
            index = replace(index, keys=[*index.keys, index._frequent_extensions(tokens, min_count)])
        return index

    @property
    def width(self) -> int:
        return int(self._first_columns[-1])

    def count(self, tokens: Tokens) -> csr_array:
        word_ids, tables = self.vocabulary.ids(tokens.words), self._tables

        def columns_of(span: slice, offsets: np.ndarray) -> list[np.ndarray]:
            ids = self._ngram_ids(word_ids.take(tokens.ids[span]), offsets, tables)
            # The shift turns -1 into all ones, and any other id into zeros, so -1 stays -1.
            columns = [
                (each + first) | (each >> 31) for each, first in zip(ids, self._first_columns.tolist(), strict=False)
            ]
            return columns[self.shortest - 1 :]

        return count_columns(tokens.offsets, self.width, columns_of)

    def restricted(self, is_wanted: np.ndarray) -> tuple[Self, np.ndarray]:
        """An index of the wanted columns and the shorter n-grams that they are made of, and its columns in this one."""
        kept = np.split(is_wanted.copy(), self._first_columns[1:-1])
        parts = [np.divmod(keys, len(self.vocabulary)) for keys in self.keys]
        for length in range(len(self.keys), 0, -1):
            prefixes, last_words = parts[length - 1]
            kept[length - 1][prefixes[kept[length]]] = True
            kept[0][last_words[kept[length]]] = True
        new_ids = [np.cumsum(each) - 1 for each in kept]
        words = list(compress(self.vocabulary.words, kept[0].tolist()))
        keys = [
            prefix_ids[prefixes[is_kept]] * len(words) + new_ids[0][last_words[is_kept]]
            for (prefixes, last_words), prefix_ids, is_kept in zip(parts, new_ids, kept[1:], strict=False)
        ]
        return replace(self, vocabulary=Vocabulary(words), keys=keys), np.flatnonzero(np.concatenate(kept))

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

    def _frequent_extensions(self, tokens: Tokens, min_count: int) -> np.ndarray:
        """The sorted keys of the n-grams, one word longer than the longest so far, that occur often enough."""
        word_ids, tables = self.vocabulary.ids(tokens.words), self._tables
        keys = np.full(len(tokens.ids), -1, np.int64)

        def fill(span: slice, offsets: np.ndarray) -> None:
            ids = self._ngram_ids(word_ids.take(tokens.ids[span]), offsets, tables)
            extends, found = self._extensions(ids, offsets)
            keys[span][extends] = found

        list(map_spans(fill, tokens.offsets))
        keys.sort()
        keys = keys[keys.searchsorted(0) :]
        # A key is frequent if it is still the same `min_count` - 1 places further on.
        starts = keys[: max(len(keys) - min_count + 1, 0)]
        wanted = starts == keys[min_count - 1 :]
        wanted[1:] &= starts[1:] != starts[:-1]
        return starts[wanted]

    def _ngram_ids(self, word_ids: np.ndarray, offsets: np.ndarray, tables: list[KeyTable]) -> list[np.ndarray]:
        """For each length, the id of the n-gram that ends at each token, or -1."""
        ids = [word_ids]
        for table in tables:
            extends, keys = self._extensions(ids, offsets)
            ids.append(np.full(len(word_ids), -1, np.int32))
            ids[-1][extends] = table.find(keys)
        return ids

    def _extensions(self, ids: list[np.ndarray], offsets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The known words that follow one of the longest known n-grams in their text, and the keys that they make."""
        words, prefixes = ids[0], ids[-1]
        extends = np.zeros(len(words) + 1, bool)
        extends[1:-1] = (words[1:] | prefixes[:-1]) >= 0
        extends[offsets] = False
        places = extends.nonzero()[0]
        return places, prefixes.take(places - 1) * np.int64(len(self.vocabulary)) + words.take(places)

    @cached_property
    def _first_columns(self) -> np.ndarray:
        return offsets_of(np.array([len(self.vocabulary), *map(len, self.keys)]))

    @cached_property
    def _tables(self) -> list[KeyTable]:
        return [KeyTable(keys) for keys in self.keys]


def characters(words: list[str]) -> Tokens:
    """Each word, with a space on either side, as a text whose tokens are characters."""
    padded = f" {'  '.join(words)} " if words else ""
    points = np.frombuffer(padded.encode("utf-32-le"), np.uint32)
    code_points = np.unique(points)
    ids = code_points.searchsorted(points)
    lengths = np.fromiter(map(len, words), np.int64, len(words)) + 2
    return Tokens(ids.astype(np.int32), offsets_of(lengths), [chr(point) for point in code_points])
