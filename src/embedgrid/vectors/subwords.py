"""fastText's vectors for any word, as the mean of hashed character n-gram rows."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

MAX_NGRAM_LENGTH = 32

_FNV_OFFSET = 2166136261
_FNV_PRIME = np.uint32(16777619)


@dataclass(frozen=True)
class Subwords:
    buckets: np.ndarray
    shortest: int
    longest: int

    def sums(self, words: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        """For each word, the sum of its n-grams' rows, and how many n-grams it has."""
        from scipy.sparse import csr_array

        owners, hashes = self._hash_ngrams(words)
        counts = np.bincount(owners, minlength=len(words))
        rows = hashes[owners.argsort(kind="stable")] % len(self.buckets)
        entries = np.ones(len(rows), np.float32), rows, np.append(0, counts.cumsum())
        return csr_array(entries, shape=(len(words), len(self.buckets))) @ self.buckets, counts

    def _hash_ngrams(self, words: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        """Each n-gram's word and FNV-1a hash. All n-grams grow together, a byte at a time."""
        marked = [f"<{word}>".encode("utf-8", "replace") for word in words]
        sizes = np.array([len(word) for word in marked], dtype=np.int64)
        text = np.frombuffer(b"".join(marked) + b"\0", np.int8)  # fastText sign-extends its bytes.
        starts_character = text >= -64
        position = starts_character[:-1].nonzero()[0]
        owner = np.repeat(np.arange(len(words)), sizes)[position]
        stops = sizes.cumsum()
        at_edge = (position == (stops - sizes)[owner]) | (position == stops[owner] - 1)
        state = np.full(len(position), _FNV_OFFSET, np.uint32)
        length = np.zeros(len(position), np.int64)
        owners, hashes = [owner[:0]], [state[:0]]
        while len(position):
            state = (state ^ text[position].astype(np.uint32)) * _FNV_PRIME
            position = position + 1
            length = length + starts_character[position]
            # The brackets alone are no n-grams.
            whole = starts_character[position] & (length >= self.shortest) & ~(at_edge & (length == 1))
            owners.append(owner[whole])
            hashes.append(state[whole])
            growing = (length < self.longest) & (position < stops[owner])
            position, owner, at_edge = position[growing], owner[growing], at_edge[growing]
            state, length = state[growing], length[growing]
        return np.concatenate(owners), np.concatenate(hashes)
