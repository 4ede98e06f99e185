"""Find pairs of similar texts in linear time, by one-permutation MinHash of their words and word pairs."""

import numpy as np

from embedgrid.corpora.keys import scramble

SLOTS = 64
_EMPTY = np.iinfo(np.uint32).max
_BLOCK_CELLS = 250_000
_BLOCK_ROWS = _BLOCK_CELLS // SLOTS
_MIN_VOTES = 2
_MIN_SHARED_SLOTS = 5  # Three or four words.
_FULL_RARITY = 5.5  # One text in 250.
_RARE_COUNT = 5  # Lower counts weigh the same as this, so that a few copies do not discount their own words.


def sketch(texts: list[bytes]) -> tuple[np.ndarray, np.ndarray]:
    """A row of `SLOTS` hashes for each text of `plain_words`, and its number of words.

    Every word and every pair of neighbouring words falls into one slot, which keeps the smallest hash that it gets.
    """
    word_starts, words = _hash_words(b" ".join(texts))
    text_ends = np.cumsum([len(text) + 1 for text in texts])
    word_counts = np.diff(np.searchsorted(word_starts, text_ends), prepend=0)
    rows = np.repeat(np.arange(len(texts)), word_counts)
    in_one_text = rows[1:] == rows[:-1]
    pairs = scramble(words[:-1] * 3 + words[1:])[in_one_text]
    sketches = np.full(len(texts) * SLOTS, _EMPTY, np.uint32)
    for owners, hashes in ((rows, words), (rows[1:][in_one_text], pairs)):
        slots = (hashes & (SLOTS - 1)).view(np.int64)
        np.minimum.at(sketches, owners * SLOTS + slots, (hashes >> 32).astype(np.uint32))
    return sketches.reshape(-1, SLOTS), word_counts


class SimilarityIndex:
    """The sketches of distinct texts, shortest first. `candidates` are the pairs of them that are worth comparing."""

    def __init__(self, sketches: np.ndarray) -> None:
        self.sketches = sketches
        self.weights = np.empty(sketches.shape, np.uint8)
        first, previous = np.empty((2, SLOTS, len(sketches)), np.int32)
        step = max(_BLOCK_CELLS // len(sketches), 1)
        for start in range(0, SLOTS, step):
            slots = slice(start, start + step)
            counts, first[slots], previous[slots] = _sharers(sketches[:, slots].T)
            # Inverse document frequency, squared as in a TF-IDF cosine: a stock phrase or a footer says little.
            rarity = np.log((len(sketches) + _RARE_COUNT) / np.maximum(counts, _RARE_COUNT))
            self.weights[:, slots] = np.ceil(255 * np.minimum(rarity / _FULL_RARITY, 1) ** 2).T
        pairs = np.sort(np.concatenate([_most_named(first), _most_named(previous)]))
        self.candidates = np.divmod(pairs[np.diff(pairs, prepend=-1) != 0], len(sketches))

    def overlap(self, left: np.ndarray, right: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For pairs of texts, the share of the smaller that is in the larger, and the other way round."""
        shares = np.zeros((2, len(left)), np.float32)
        for start in range(0, len(left), _BLOCK_ROWS):
            block = slice(start, start + _BLOCK_ROWS)
            ours, theirs = self.sketches[left[block]], self.sketches[right[block]]
            our_weights, their_weights = self.weights[left[block]], self.weights[right[block]]
            # The smaller hash in a slot is a random draw from the union of both texts.
            in_both = (ours == theirs) & (ours != _EMPTY)
            shared = (our_weights * in_both).sum(axis=1, dtype=np.uint16)
            only_ours = (our_weights * (ours < theirs)).sum(axis=1, dtype=np.uint16)
            only_theirs = (their_weights * (theirs < ours)).sum(axis=1, dtype=np.uint16)
            totals = shared + np.stack([np.minimum(only_ours, only_theirs), np.maximum(only_ours, only_theirs)])
            is_enough = in_both.sum(axis=1, dtype=np.uint8) >= _MIN_SHARED_SLOTS
            np.divide(shared, totals, out=shares[:, block], where=is_enough)
        return shares[0], shares[1]


def _hash_words(text: bytes) -> tuple[np.ndarray, np.ndarray]:
    """Where each word starts, and a hash of its first and last eight bytes, which are all of most words."""
    padded = b" " * 8 + text + b" " * 8
    is_letter = np.frombuffer(padded, np.uint8) != ord(" ")
    edges = np.flatnonzero(is_letter[1:] != is_letter[:-1]) + 1
    starts, ends = edges[::2], edges[1::2]
    eight_bytes_from = np.ndarray(len(padded) - 7, "<u8", padded, strides=(1,))
    surplus_bits = (8 * np.maximum(8 - (ends - starts), 0)).view(np.uint64)
    heads, tails = eight_bytes_from[starts] << surplus_bits, eight_bytes_from[ends - 8] >> surplus_bits
    return starts - 8, scramble(heads * 3 + tails)


def _sharers(hashes: np.ndarray) -> np.ndarray:
    """For each slot and text: how many texts have the same hash, the first of them, and the one before this (or -1)."""
    slots, texts = hashes.shape
    entries = np.sort((hashes.astype(np.uint64, order="C") << 32) | np.arange(texts, dtype=np.uint64), axis=1).ravel()
    filled = np.flatnonzero(entries >> 32 != _EMPTY)
    slot, value, text = filled // texts, entries[filled] >> 32, entries[filled].astype(np.int32)
    is_first = np.ones(len(text), bool)
    is_first[1:] = (value[1:] != value[:-1]) | (slot[1:] != slot[:-1])
    starts = np.flatnonzero(is_first)
    sizes = np.diff(starts, append=len(text))
    found = np.full((3, slots * texts), -1, np.int32)
    cells = slot * texts + text
    found[0, cells] = np.repeat(sizes, sizes)
    found[1, cells] = np.where(is_first, -1, np.repeat(text[starts], sizes))
    found[2, cells] = np.where(is_first, -1, np.roll(text, 1))
    return found.reshape(3, slots, texts)


def _most_named(others: np.ndarray) -> np.ndarray:
    """Each text, paired with the others that several of its slots name, as text * number of texts + other."""
    texts, pairs = others.shape[1], []
    for start in range(0, texts, _BLOCK_ROWS):
        named = np.sort(others[:, start : start + _BLOCK_ROWS].T.copy(), axis=1)
        is_run = (named[:, _MIN_VOTES - 1 :] == named[:, : 1 - _MIN_VOTES]) & (named[:, : 1 - _MIN_VOTES] >= 0)
        is_run[:, 1:] &= named[:, 1 : 1 - _MIN_VOTES] != named[:, :-_MIN_VOTES]
        text, position = np.nonzero(is_run)
        pairs.append((start + text) * texts + named[text, position])
    return np.concatenate(pairs)
