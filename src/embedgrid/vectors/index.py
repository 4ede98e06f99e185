"""Finding a word's row without a dictionary, which takes seconds to build for millions of words."""

from collections.abc import Sequence

import numpy as np
from xxhash import xxh3_64_intdigest

ABSENT = -1


def build_index(words: Sequence[str]) -> np.ndarray:
    """Sorted 64-bit hashes above their rows. A lower-case form that the table lacks leads to its first cased row."""
    hashes = np.concatenate([_hashes(words), _hashes([word.lower() for word in words])])
    distinct, first = np.unique(hashes, return_index=True)
    return np.stack([distinct, first % max(len(words), 1)])


def find_rows(index: np.ndarray, words: Sequence[str]) -> np.ndarray:
    """The row of each word as typed, or else in another case, or else ABSENT."""
    rows = _find_exactly(index, words)
    cased = [place for place in (rows == ABSENT).nonzero()[0].tolist() if not words[place].islower()]
    if cased:
        rows[cased] = _find_exactly(index, [words[place].lower() for place in cased])
    return rows


def _find_exactly(index: np.ndarray, words: Sequence[str]) -> np.ndarray:
    if not index.size:
        return np.full(len(words), ABSENT)
    hashes = _hashes(words)
    known, rows = index.take(index[0].searchsorted(hashes), axis=1, mode="clip")
    return np.where(known == hashes, rows, ABSENT)


def _hashes(words: Sequence[str]) -> np.ndarray:
    hashes = [xxh3_64_intdigest(word.encode("utf-8", "surrogatepass")) for word in words]
    return np.array(hashes, dtype=np.uint64).view(np.int64)
